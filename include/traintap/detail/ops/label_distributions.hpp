#pragma once

#include <algorithm>
#include <optional>

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/positions.hpp"
#include "traintap/detail/ops/masks.hpp"

namespace traintap::detail {

/// Turns class indices into smoothed one-hot targets of the predictions' `shape`. A label equal to
/// `ignored` becomes all zeros, and the other targets are scaled up so that the mean over all
/// real labels equals the mean over those that count. Where `real`, which may be null, is 0, the
/// label is padding and may be any number. No gradient passes. The caller checks the shapes.
template <class T>
Var<T> label_distributions(const char* loss, const Var<T>& y_true, const Shape& shape,
                           double smoothing, const std::optional<Count>& ignored,
                           const TapeNode<T>* real) {
  Operation<T> op(loss, {}, y_true);
  const TapeNode<T>& labels = op.input(0);
  const Index classes = shape[-1];
  const Index count = labels.size();
  const auto is_used = [&](Index i) {
    return (real == nullptr || real->data[i] != 0) &&
           (!ignored || labels.data[i] != static_cast<T>(*ignored));
  };
  Index used = 0;
  for (Index i = 0; i < count; ++i) used += is_used(i) ? 1 : 0;
  const Index all = real != nullptr ? std::max<Index>(count_real(*real), 1) : count;
  const double scale = static_cast<double>(all) / static_cast<double>(std::max<Index>(used, 1));
  const auto for_each_class = static_cast<T>(scale * smoothing) / static_cast<T>(classes);
  const auto for_label = static_cast<T>(scale * (1 - smoothing));

  T* out = op.output(shape, labels.row_axes);
  std::fill_n(out, count * classes, T(0));
  for (Index i = 0; i < count; ++i, out += classes) {
    if (!is_used(i)) continue;
    if (for_each_class != 0) std::fill_n(out, classes, for_each_class);
    out[checked_position(op, "label", labels, i, classes)] += for_label;
  }
  Var<T> targets = op.finish();
  node_of(targets).notes.scale = scale;
  return targets;
}

}  // namespace traintap::detail
