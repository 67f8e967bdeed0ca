#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/capture/batch_info.hpp"
#include "traintap/hooks/phase.hpp"

namespace traintap {

/// The captured values of one batch, by name: `snapshot["y_pred"]`. A `Store` and `rewind` return
/// these. A snapshot owns its tensors, so it outlives its store and its run.
template <class T = float>
class Snapshot {
 public:
  /// Only the library makes snapshots. Take them from a `Store` or in a collector's `sink`.
  Snapshot(const detail::BatchInfo& info, Batch<T> contents);

  /// Whether the batch was one of training, validation, `evaluate` or `predict`.
  Phase phase() const { return info_.phase; }
  /// The number of epochs that had finished before the batch.
  Index epoch() const { return info_.epoch; }
  /// The number of training steps that had finished before the batch.
  Index step() const { return info_.step; }
  /// The batch's position in its epoch and phase.
  Index batch() const { return info_.batch; }
  /// Whether the step completed, was skipped or failed.
  Outcome outcome() const { return info_.outcome; }

  /// The number of rows in the batch.
  Index size() const { return contents_.size(); }
  /// The id of each row, in shape (rows).
  Tensor<Index> row_ids() const { return contents_.row_ids; }

  /// The batch's own loss, which is kept whatever names were collected. For a batch of `predict`
  /// this is an error.
  double loss() const;

  /// The tensor that was collected under `name`. An unknown name is an error that lists similar
  /// ones.
  Tensor<T> operator[](std::string_view name) const;
  /// Whether the batch has a tensor of that name.
  bool contains(std::string_view name) const { return contents_.contains(name); }
  /// The names of the batch's tensors.
  std::vector<std::string> names() const { return contents_.names(); }

  /// Prints one line for the batch, and one with the shape of each tensor.
  friend std::ostream& operator<<(std::ostream& out, const Snapshot& snapshot) {
    return snapshot.print(out);
  }

 private:
  std::ostream& print(std::ostream& out) const;

  detail::BatchInfo info_;
  Batch<T> contents_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/capture/snapshot-inl.hpp"
#endif
