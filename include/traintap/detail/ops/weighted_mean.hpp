#pragma once

#include <algorithm>

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/ops/masks.hpp"
#include "traintap/detail/support/shape_math.hpp"

namespace traintap::detail {

/// How many of the `values` each of the `weights` is for.
template <class T>
Index checked_run(const Operation<T>& op, const Shape& weights, const Shape& values) {
  const Index run = values_per_weight(weights, values);
  if (run > 0) return run;
  op.fail("the weights have shape ", weights, " but the loss returned ", values,
          ". Give one weight for each row, or for each step of a loss that keeps the steps.");
}

/// The factors with which `weighted_mean` of `values` is a mean over only the steps that `mask`
/// keeps. `weights` may be null.
template <class T>
Var<T> weights_of_real_steps(const Var<T>& values, const TapeNode<T>* weights,
                             const TapeNode<T>& mask) {
  Operation<T> op(value_name::sample_weight.data(), {}, values);
  if (weights != nullptr) checked_run(op, weights->shape, op.input(0).shape);
  const Shape& shape =
      weights != nullptr && weights->size() > mask.size() ? weights->shape : mask.shape;
  const Index count = shape.elements();
  const T scale =
      static_cast<T>(mask.size()) / static_cast<T>(std::max<Index>(count_real(mask), 1));
  T* out = op.output(shape, rows_first);
  mask_weights(weights, &mask, count, out);
  for (Index i = 0; i < count; ++i) out[i] *= scale;
  return op.finish();
}

/// Σ weight · value / count, as in Keras. A value whose weight is zero is left out, whatever it is.
template <class T>
Var<T> weighted_mean(const Var<T>& values, const Var<T>* weights) {
  Operation<T> op(value_name::sample_weight.data(), {}, values);
  const TapeNode<T>& in = op.input(0);
  const Index count = in.size();
  Index run = count;
  const T* factors = nullptr;
  if (weights != nullptr) {
    const TapeNode<T>& given = op.input(op.add_input(*weights));
    factors = given.data;
    run = checked_run(op, given.shape, in.shape);
    op.mask([](const TapeNode<T>& mean, std::size_t input, Index place) {
      const TapeNode<T>& mask = *mean.inputs[1];
      return input == 0 && mask.data[place / (mean.inputs[0]->size() / mask.size())] == 0;
    });
  }
  double total = 0;
  for (Index i = 0, at = 0; at < count; ++i, at += run) {
    double sum = 0;
    for (Index j = at; j < at + run; ++j) sum += in.data[j];
    total += factors != nullptr ? chain<double>(factors[i], sum) : sum;
  }
  *op.output({}, no_rows) = static_cast<T>(total / static_cast<double>(count));
  return op.finish([count, run, factors](Backward<T>& back) {
    const auto to = back.target(0);
    const T each = *back.gradient() / static_cast<T>(count);
    for (Index i = 0, at = 0; to.data != nullptr && at < count; ++i, at += run) {
      const T gradient = factors != nullptr ? each * factors[i] : each;
      for (Index j = at; j < at + run; ++j)
        to.data[j] = (to.accumulate ? to.data[j] : 0) + gradient;
    }
  });
}

}  // namespace traintap::detail
