#pragma once

#include "traintap/autodiff/selection.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>

#include "traintap/detail/autodiff/broadcast.hpp"
#include "traintap/detail/autodiff/elementwise_operation.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/to_vars.hpp"
#include "traintap/detail/support/finite.hpp"

namespace traintap {

namespace detail {

/// The larger of `a` and `b` if `Beats` is `std::greater`, the smaller if it is `std::less`, and
/// NaN if either is NaN. At a tie, `a` gets the fraction `at_tie` of the gradient and `b` the rest.
template <class Beats, class T>
Var<T> elementwise_extreme(const char* name, const Operand<T>& a, const Operand<T>& b, T at_tie) {
  return binary(
      name, a, b, [](T x, T y) { return is_nan(x) || (!is_nan(y) && Beats()(x, y)) ? x : y; },
      [at_tie](T x, T y, T) { return x == y ? at_tie : T(Beats()(y, x) ? 0 : 1); },
      [at_tie](T x, T y, T) { return x == y ? 1 - at_tie : T(Beats()(x, y) ? 0 : 1); });
}

template <class T>
Var<T> record_clip_to_numbers(const Var<T>& x, T low, T high, SourceLocation where) {
  if (low > high) {
    fail("clip", where, ": the lower limit ", low, " is above the upper limit ", high,
         ". The order is clip(x, low, high).");
  }
  return unary(
      "clip", where, x, [low, high](T in) { return is_nan(in) ? in : std::clamp(in, low, high); },
      [](T in, T out) { return in == out ? T(1) : T(0); });
}

/// Whether `where` ignored element `place` of that input. It gives false for a branch whose shape
/// is not the condition's.
template <class T>
bool is_not_taken(const TapeNode<T>& where, std::size_t input, Index place) {
  const TapeNode<T>& condition = *where.inputs.front();
  return input > 0 && where.inputs[input]->shape == condition.shape &&
         (condition.tensor()[place] != 0) != (input == 1);
}

template <class T>
Var<T> record_maximum(const Operand<T>& a, const Operand<T>& b) {
  return elementwise_extreme<std::greater<T>, T>("maximum", a, b, 0.5);
}

template <class T>
Var<T> record_minimum(const Operand<T>& a, const Operand<T>& b) {
  return elementwise_extreme<std::less<T>, T>("minimum", a, b, 0.5);
}

template <class T>
Var<T> record_clip(const Operand<T>& x, const Operand<T>& low, const Operand<T>& high) {
  const Var<T> raised = elementwise_extreme<std::greater<T>, T>("clip", x, low, 1);
  return elementwise_extreme<std::less<T>, T>("clip", {raised, x.where()}, high, 1);
}

template <class T>
Var<T> record_where(const Operand<T>& condition, const Operand<T>& then,
                    const Operand<T>& otherwise) {
  const auto [mask, first, second] = to_vars(condition, then, otherwise);
  Operation<T> op("where", condition.where(), mask, first, second);
  T* out = broadcast_output(op, 3);
  const T* masks = broadcast_input(op, 0);
  const T* firsts = broadcast_input(op, 1);
  const T* seconds = broadcast_input(op, 2);
  compute_elements(op.result().size(), out,
                   [=](Index i) { return masks[i] != 0 ? firsts[i] : seconds[i]; });
  op.mask(is_not_taken<T>);
  return op.finish([masks](Backward<T>& back) {
    for (const Index side : {1, 2}) {
      pass_terms(back, side, [masks, side, gradient = back.gradient()](Index i) {
        return (masks[i] != 0) == (side == 1) ? gradient[i] : T(0);
      });
    }
  });
}

}  // namespace detail

}  // namespace traintap
