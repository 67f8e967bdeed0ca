#pragma once

#include <algorithm>
#include <vector>

#include "traintap/detail/capture/record.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// Finds a batch's entries in checksums.npy: its own checksum, and then one for each tensor. It
/// grows only when a batch has another number of tensors than the one before it.
class ChecksumIndex {
 public:
  /// True for an archive without checksums.
  bool empty() const { return positions_.empty(); }

  /// Notes that the batch's entries begin at `first`. Batches must be given in order.
  void add(Index position, const Record& record, Index first) {
    const Index offset = first - position * (1 + record.slots);
    if (!empty() && offset == offsets_[positions_.size() - 1]) return;
    offsets_.resize(positions_.size() + 1);
    offsets_.back() = offset;
    positions_.push_back(position);
  }

  Index first_of(Index position, const Record& record) const {
    const auto next = std::upper_bound(positions_.begin(), positions_.end(), position);
    return offsets_[to_size(next - positions_.begin() - 1)] + position * (1 + record.slots);
  }

 private:
  /// Where each run of batches with equally many tensors begins, and the offset that `first_of`
  /// adds within that run.
  std::vector<Index> positions_;
  std::vector<Index> offsets_;
};

}  // namespace traintap::detail
