#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "traintap/detail/capture/column.hpp"
#include "traintap/detail/capture/memory_column.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// A column in memory that keeps a row of data once, however many epochs repeat it. Most of the
/// cost of a growing store is the first touch of each new page, and most of its bytes are such
/// rows.
///
/// A row is shared only after its bytes have been compared, so what is read is always what was
/// appended. Nothing can be released, since a new batch may refer to the oldest; `Recorder` turns
/// the column into a plain one before it needs to.
class SharingColumn final : public Column {
 public:
  explicit SharingColumn(Index start) : begin_(start), end_(start) {}

  /// The bytes that a plain column would hold.
  Index size() const { return end_ - begin_; }

  /// Appends a row that is likely to equal the last one appended under this `key`.
  void append_row(const void* row, Index bytes, Index key) {
    if (8 * known_rows_ >= 3 * std::ssize(last_seen_)) grow_table();
    Index* entry = entry_for(key);
    if (entry[1] >= 0 && distinct_.holds_at(entry[1], row, bytes)) {
      return refer_to(entry[1], bytes);
    }
    known_rows_ += entry[1] < 0 ? 1 : 0;
    const Index offset = distinct_.end();
    append(row, bytes);
    entry[0] = key;
    entry[1] = offset;
  }

  [[gnu::cold]] std::unique_ptr<Column> plain_copy() const {
    auto result = std::make_unique<MemoryColumn>(begin_);
    result->reserve(size());
    each_piece(begin_, size(), [&](Index offset, Index, Index bytes) {
      distinct_.append_to(*result, offset, bytes);
    });
    return result;
  }

  [[gnu::cold]] std::unique_ptr<Column> copy() const override {
    auto* result = new SharingColumn(begin_);
    std::unique_ptr<Column> owner(result);
    distinct_.append_to(result->distinct_, 0, distinct_.end());
    result->end_ = end_;
    result->starts_ = starts_;
    result->sources_ = sources_;
    return owner;
  }

  Index end() const override { return end_; }

  void read(Index offset, Index bytes, void* out) const override {
    each_piece(offset, bytes, [&](Index source, Index done, Index size) {
      distinct_.read(source, size, static_cast<std::byte*>(out) + done);
    });
  }

  void append(const void* data, Index bytes) override {
    distinct_.append(data, bytes);
    refer_to(distinct_.end() - bytes, bytes);
  }

  /// The discarded rows stay in memory, since a resumed run will append them again.
  void rewind(Index end) noexcept override {
    end_ = end;
    while (!starts_.empty() && starts_.back() >= end) starts_.pop_back();
    while (sources_.size() > starts_.size()) sources_.pop_back();
  }

  Index memory_with(Index bytes) const override {
    const std::size_t numbers = starts_.capacity() + sources_.capacity() + last_seen_.capacity();
    return distinct_.memory_with(bytes) + static_cast<Index>(numbers * sizeof(Index));
  }

  void reserve(Index bytes) override { distinct_.reserve(bytes); }

 private:
  void refer_to(Index source, Index bytes) {
    if (bytes == 0) return;
    if (starts_.empty() || sources_.back() + end_ - starts_.back() != source) {
      sources_.push_back(source);
      starts_.push_back(end_);
    }
    end_ += bytes;
  }

  /// Calls `action(offset in distinct_, bytes before it, its size)` for each piece of a range.
  template <class Action>
  void each_piece(Index offset, Index bytes, Action action) const {
    auto piece =
        to_size(std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin());
    for (Index done = 0; done < bytes; ++piece) {
      const Index stop = piece < starts_.size() ? starts_[piece] : end_;
      const Index size = std::min(bytes - done, stop - offset - done);
      action(sources_[piece - 1] + offset + done - starts_[piece - 1], done, size);
      done += size;
    }
  }

  /// The pair that holds `key`, or else the empty one where it belongs.
  Index* entry_for(Index key) {
    const std::uint64_t mixed = static_cast<std::uint64_t>(key) * 0x9e3779b97f4a7c15;
    for (std::size_t pair = (mixed >> 32) ^ (mixed >> 48);; ++pair) {
      Index* entry = &last_seen_[2 * pair & (last_seen_.size() - 1)];
      if (entry[1] < 0 || entry[0] == key) return entry;
    }
  }

  [[gnu::cold]] void grow_table() {
    std::vector<Index> old(std::max<std::size_t>(2 * last_seen_.size(), 16), -1);
    old.swap(last_seen_);
    for (std::size_t i = 0; i < old.size(); i += 2) {
      if (old[i + 1] >= 0) std::copy_n(&old[i], 2, entry_for(old[i]));
    }
  }

  /// Every byte that was not shared, in the order in which it came.
  MemoryColumn distinct_;
  Index begin_;
  Index end_;
  /// The column is a series of pieces. These say where each begins here, and where in `distinct_`.
  std::vector<Index> starts_;
  std::vector<Index> sources_;
  /// A hash table, at most three quarters full: pairs of a key and the offset of its row in
  /// `distinct_`, which is -1 in an empty pair.
  std::vector<Index> last_seen_;
  Index known_rows_ = 0;
};

}  // namespace traintap::detail
