#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "traintap/detail/capture/column.hpp"
#include "traintap/detail/capture/pages.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/owners.hpp"

namespace traintap::detail {

/// A column in chunks that never move. Each new chunk is a small fraction of what is held, so a
/// small store stays small and a large one gets huge pages. Released chunks are reused at the end.
class MemoryColumn final : public Column {
 public:
  explicit MemoryColumn(Index start = 0) : begin_(start), end_(start), limit_(start) {}

  std::unique_ptr<Column> copy() const override {
    std::unique_ptr<Column> result = make_as<Column, MemoryColumn>(begin_);
    result->reserve(end_ - begin_);
    append_to(static_cast<MemoryColumn&>(*result), begin_, end_ - begin_);
    return result;
  }

  void append_to(MemoryColumn& other, Index offset, Index bytes) const {
    visit(offset, bytes, [&](std::byte* piece, Index, Index size) { other.append(piece, size); });
  }

  /// Whether the column's content at `offset` equals these `bytes`.
  bool holds_at(Index offset, const void* data, Index bytes) const {
    if (offset + bytes > end_) return false;
    bool same = true;
    visit(offset, bytes, [&](const std::byte* piece, Index done, Index size) {
      same = same &&
             std::memcmp(piece, static_cast<const std::byte*>(data) + done, to_size(size)) == 0;
    });
    return same;
  }

  Index end() const override { return end_; }

  void read(Index offset, Index bytes, void* out) const override {
    visit(offset, bytes, [&](const std::byte* piece, Index done, Index size) {
      std::memcpy(static_cast<std::byte*>(out) + done, piece, to_size(size));
    });
  }

  void append(const void* data, Index bytes) override {
    grow(bytes);
    visit(end_, bytes, [&](std::byte* piece, Index done, Index size) {
      std::memcpy(piece, static_cast<const std::byte*>(data) + done, to_size(size));
    });
    end_ += bytes;
  }

  void rewind(Index end) noexcept override { end_ = end; }

  Index memory_with(Index bytes) const override {
    const Index missing = end_ + bytes - limit_;
    if (missing <= 0) return memory_;
    const Index size = chunk_size(bytes);
    return memory_ + divide_up(missing, size) * (size + chunk_overhead);
  }

  void reserve(Index bytes) override {
    usual_request_ = bytes;
    grow(bytes);
  }

  void release_before(Index offset) override {
    begin_ = offset;
    while (!chunks_.empty() && chunks_.front().start + chunks_.front().size <= offset) {
      const Index size = chunks_.front().size;
      std::rotate(chunks_.begin(), chunks_.begin() + 1, chunks_.end());
      if (limit_ - end_ <= usual_request_ + size && 2 * size >= chunk_size(0)) {
        chunks_.back().start = std::exchange(limit_, limit_ + size);
      } else {
        chunks_.pop_back();
        memory_ -= size + chunk_overhead;
      }
    }
  }

 private:
  struct Chunk {
    Index start;
    Index size;
    Pages bytes;
  };

  /// The bytes of a chunk's entry in `chunks_`, and of the allocator's header for it.
  static constexpr Index chunk_overhead = sizeof(Chunk) + 16;

  Index chunk_size(Index more) const {
    const auto fraction = static_cast<Index>(std::bit_floor(to_size(end_ - begin_ + more) / 16));
    return std::clamp<Index>(fraction, 128, 8 * huge_page);
  }

  void grow(Index bytes) {
    if (end_ + bytes <= limit_) return;
    for (const Index size = chunk_size(bytes); limit_ < end_ + bytes; limit_ += size) {
      chunks_.push_back({limit_, size, allocate_pages(size)});
      memory_ += size + chunk_overhead;
    }
  }

  /// Calls `action(piece, bytes before it, its size)` for each chunk's part of a range.
  template <class Action>
  void visit(Index offset, Index bytes, Action action) const {
    auto chunk = std::partition_point(chunks_.begin(), chunks_.end(),
                                      [&](const Chunk& c) { return c.start + c.size <= offset; });
    for (Index done = 0; done < bytes; ++chunk) {
      const Index skipped = offset + done - chunk->start;
      const Index size = std::min(bytes - done, chunk->size - skipped);
      action(chunk->bytes.get() + skipped, done, size);
      done += size;
    }
  }

  /// The chunks cover the offsets up to `limit_` without gaps.
  std::vector<Chunk> chunks_;
  Index begin_;
  Index end_;
  Index limit_;
  Index memory_ = 0;
  /// The latest size passed to `reserve`, which decides how much spare room is worth keeping.
  Index usual_request_ = 0;
};

}  // namespace traintap::detail
