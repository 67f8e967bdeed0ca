#pragma once

#include <algorithm>
#include <string_view>

#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/recording.hpp"

// "sample_loss" covers the steps that have weight 0 or an ignored label, so rows cannot be ranked
// by it. These functions compute the values under "sample_loss/counted", which leave those out, and
// padding too. No gradient passes.

namespace traintap::detail {

/// 1 for each step that counts, and otherwise 0. One of `weights` and `labels`, which is a
/// `label_mask`, may be null.
template <class T>
TapeNode<T>& counted_steps(const Var<T>& values, const TapeNode<T>* weights,
                           const TapeNode<T>* labels) {
  const bool by_label =
      weights == nullptr || (labels != nullptr && labels->size() > weights->size());
  const Shape& shape = (by_label ? labels : weights)->shape;
  const Index count = shape.elements();
  Operation<T> op(value_name::counted_mask.data(), {}, values);
  T* out = op.output(shape, rows_first);
  mask_weights(weights, labels, count, out);
  for (Index i = 0; i < count; ++i) out[i] = out[i] != 0;
  return node_of(op.finish());
}

/// The mean of each row's `values` that the `mask` keeps, divided by `scale`. It is 0 for a row
/// that has none. If the loss has already merged the steps, all of a row's values are kept.
template <class T>
TapeNode<T>& counted_means(const Var<T>& values, const TapeNode<T>& mask, double scale) {
  Operation<T> op(value_name::counted_loss.data(), {}, values);
  const TapeNode<T>& in = op.input(0);
  const Index width = in.shape.elements(1);
  const Index run = in.size() % mask.size() == 0 ? in.size() / mask.size() : 0;
  T* out = op.output({in.shape[0]}, rows_first);
  for (Index row = 0; row < in.shape[0]; ++row) {
    double sum = 0;
    double count = 0;
    for (Index i = row * width; i < (row + 1) * width; ++i) {
      if (run > 0 && mask.data[i / run] == 0) continue;
      sum += in.data[i];
      ++count;
    }
    out[row] = static_cast<T>(sum / (std::max(count, 1.0) * scale));
  }
  return node_of(op.finish());
}

/// Both are null where "sample_loss" and "sample_weight" already tell what counts.
template <class T>
struct CountedLoss {
  TapeNode<T>* mask = nullptr;
  /// Null, too, if the loss function returned a scalar.
  TapeNode<T>* means = nullptr;
};

/// What counts of the `values` that a loss function returned for `output`. Whether there is a
/// result depends on no number in the batch, so that all steps and all ranks have the same names.
template <class T>
CountedLoss<T> counted_loss(const Recording<T>& recording, const Var<T>& values,
                            const TapeNode<T>* weights, std::string_view output) {
  if (VarAccess::recording(values) != &recording) return {};  // its nodes could dangle
  const TapeNode<T>* labels = label_mask(recording, output);
  const Index rank = node_of(values).shape.rank();
  const bool weighs_parts =
      weights != nullptr && ((weights->shape.rank() > 1 && rank > 1) ||
                             weights != recording.values.find(Role::sample_weight));
  if (labels == nullptr && !weighs_parts) return {};
  TapeNode<T>& mask = counted_steps(values, weights, labels);
  if (rank == 0) return {&mask};
  const double scale = labels != nullptr ? ignore_scale(recording, node_of(values)) : 1;
  return {&mask, &counted_means(values, mask, scale)};
}

}  // namespace traintap::detail
