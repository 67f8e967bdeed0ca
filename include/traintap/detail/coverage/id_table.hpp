#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "traintap/detail/coverage/id_ranges.hpp"
#include "traintap/detail/support/growing_tensor.hpp"

namespace traintap::detail {

/// What has happened to the ids of one block in the open pass.
struct OpenBlock {
  Index place = 0;
  IdBits seen = 0;
  IdBits repeated = 0;
  IdBits skipped = 0;
};

/// The ids that have arrived. Those of the open pass are kept apart from those of earlier passes,
/// which are called known. The work for each pass is proportional to the ids of that pass.
template <class = void>
class IdTable {
 public:
  const std::vector<OpenBlock>& open_blocks() const { return open_; }
  Index known_count() const { return known_count_; }

  /// The blocks of the ids in the order in which they became known, as for `ranges_of`. A block may
  /// come again with other bits. This list only grows, apart from a rare compaction.
  const Tensor<Index>& known_blocks() const { return log_.tensor(); }

  /// Adds arrivals to the open pass, and returns whether one of the ids has never arrived before.
  bool add(const OpenBlock& arrivals) {
    Slot& slot = slot_of(arrivals.place);
    if (slot.open >= open_.size() || open_[slot.open].place != slot.place) {
      slot.open = open_.size();
      open_.push_back({slot.place});
    }
    OpenBlock& block = open_[slot.open];
    const bool is_new = (arrivals.seen & ~(slot.known | block.seen)) != 0;
    block.repeated |= arrivals.repeated | (block.seen & arrivals.seen);
    block.seen |= arrivals.seen;
    block.skipped |= arrivals.skipped;
    return is_new;
  }

  void add_known(Index place, IdBits bits) {
    Slot& slot = slot_of(place);
    const IdBits fresh = bits & ~slot.known;
    if (fresh == 0) return;
    slot.known |= fresh;
    known_count_ += std::popcount(fresh);
    log_.push_back(slot.place);
    log_.push_back(static_cast<Index>(fresh));
  }

  /// Makes the ids of the open pass known.
  void settle() {
    for (const OpenBlock& block : open_) add_known(block.place, block.seen);
  }

  void clear_open_pass() { open_.clear(); }

  /// Short passes over shuffled rows bring a block's ids one at a time. So that such ids do not
  /// take 16 bytes each, the list starts again with each block once when it has become much longer.
  void compact(Index passes) {
    if (log_.size() / 2 <= 4 * (used_ + passes)) return;
    const std::vector<Index> blocks = each_known_block();
    log_ = {};
    log_.append(blocks.data(), std::ssize(blocks));
    lowest_ = {};
    in_lowest_ = 0;
  }

  IdRanges open_ranges(IdBits OpenBlock::*bits) const {
    std::vector<Index> blocks;
    for (const OpenBlock& block : open_) {
      if (block.*bits == 0) continue;
      blocks.push_back(block.place);
      blocks.push_back(static_cast<Index>(block.*bits));
    }
    return ranges_of(blocks);
  }

  /// This takes time for all known ids, so do not call it in every pass.
  IdRanges known_ranges() const { return ranges_of(each_known_block()); }

  IdRanges lowest_known_ranges(std::size_t count) {
    for (; in_lowest_ < log_.size(); in_lowest_ += 2) {
      for (const auto& range : ranges_of({log_.tensor().data() + in_lowest_, 2}))
        lowest_.add(range);
    }
    return lowest_.lowest(count);
  }

 private:
  /// No block begins at this id.
  static constexpr Index vacant = 1;

  struct Slot {
    Index place = vacant;
    IdBits known = 0;
    /// The block's position in `open_`. It is valid only if the block at that position has this
    /// `place`.
    std::size_t open = 0;
  };

  std::vector<Index> each_known_block() const {
    std::vector<Index> blocks;
    for (const Slot& slot : slots_) {
      if (slot.known == 0) continue;
      blocks.push_back(slot.place);
      blocks.push_back(static_cast<Index>(slot.known));
    }
    return blocks;
  }

  /// The slot that holds `place`, or else the vacant one where it belongs.
  Slot& search(Index place) {
    const IdBits mixed = (static_cast<IdBits>(place) >> 6) * 0x9e3779b97f4a7c15;
    const IdBits hash = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93;
    auto at = static_cast<std::size_t>(hash >> (64 - std::countr_zero(slots_.size())));
    while (slots_[at].place != place && slots_[at].place != vacant) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }

  Slot& slot_of(Index id) {
    if (4 * used_ >= 3 * std::ssize(slots_)) grow();
    Slot& slot = search(block_of(id));
    if (slot.place == vacant) ++used_;
    slot.place = block_of(id);
    return slot;
  }

  void grow() {
    const std::size_t size = std::max<std::size_t>(2 * slots_.size(), 16);
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.place != vacant) search(slot.place) = slot;
    }
  }

  /// A hash table with linear probing, whose size is a power of two. For scattered ids it misses
  /// the cache once a row, where `std::unordered_map` would several times.
  std::vector<Slot> slots_;
  Index used_ = 0;
  std::vector<OpenBlock> open_;
  Index known_count_ = 0;
  GrowingTensor<Index> log_;
  /// The first `in_lowest_` numbers of `log_`. It is filled only if a pass lacks known ids.
  LowestRanges<> lowest_;
  Index in_lowest_ = 0;
};

}  // namespace traintap::detail
