#pragma once

#include <algorithm>
#include <cmath>

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/axes.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/positions.hpp"
#include "traintap/detail/kernels/kernels.hpp"
#include "traintap/detail/ops/above_zero.hpp"

namespace traintap::detail {

/// The backward pass of `label_crossentropy`.
template <class T>
struct LabelCrossentropyBackward {
  Index count;
  Index classes;
  /// For each label, the position of its probability.
  const Index* places;

  void operator()(Backward<T>& back) const {
    const T* gradient = back.gradient();
    const T* p = back.input(2).data;
    if (const auto to = back.target(1); to.data != nullptr) {
      TRAINTAP_KERNEL(scale_rows(gradient, p, count, classes, to.data, to.accumulate));
      for (Index i = 0; i < count; ++i) to.data[places[i]] -= gradient[i];
    }
    if (T* to = back.bypassed_accumulator(2)) {
      Lanes{count, classes}.each_element([&](Index i, Index at) {
        to[at] += chain<T>(gradient[i], at == places[i] ? 1 - 1 / above_zero(p[at]) : 1);
      });
    }
  }
};

/// -log of each label's probability, where `probabilities` is the softmax of `logits`. It is
/// `softmax_crossentropy` without the one-hot targets, which would take longer than all the rest.
template <class T>
Var<T> label_crossentropy(const char* loss, const Var<T>& labels, const Var<T>& logits,
                          const Var<T>& probabilities) {
  Operation<T> op(loss, {}, labels, logits);
  const TapeNode<T>& z = op.input(1);
  const T* p = op.input(op.bypass(probabilities)).data;
  const Index count = op.input(0).size();
  const Index classes = z.shape[-1];
  auto* places = op.template scratch<Index>(count);
  for (Index i = 0; i < count; ++i)
    places[i] = i * classes + checked_position(op, "label", op.input(0), i, classes);

  T* out = op.output(z.shape.without(-1), without_axis(z.row_axes, z.shape.rank() - 1));
  for (Index i = 0; i < count; ++i) out[i] = p[places[i]];
  TRAINTAP_KERNEL(log(out, count, out));
  for (Index i = 0; i < count; ++i) {
    out[i] = 0 - out[i];
    if (p[places[i]] > T(1e-30)) continue;
    // The probability may have rounded to 0, but its ratio to the largest one is in the logits.
    const Index top = std::max_element(p + i * classes, p + (i + 1) * classes) - p;
    out[i] = z.data[top] - z.data[places[i]] - std::log(p[top]);
  }
  return op.finish(LabelCrossentropyBackward<T>{count, classes, places});
}

}  // namespace traintap::detail
