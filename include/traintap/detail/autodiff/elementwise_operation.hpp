#pragma once

#include <cstring>
#include <type_traits>

#include "traintap/detail/autodiff/broadcast.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/to_vars.hpp"

// An elementwise operation is defined by its value and its derivatives at one element. `unary` and
// `binary` apply those to whole arrays and record the backward pass.
namespace traintap::detail {

/// Given instead of a derivative, for an operation that no gradient passes through.
struct NoGradient {};

/// Sets `out[i] = element(i)`. It works in blocks of a fixed length that nothing else can point to,
/// because GCC vectorizes no other loop at -O2.
template <class T, class Element>
void compute_elements(Index count, T* out, const Element element) {
  constexpr Index length = 8;
  Index i = 0;
  for (; i + length <= count; i += length) {
    T block[length];
    for (Index j = 0; j < length; ++j) block[j] = static_cast<T>(element(i + j));
    std::memcpy(out + i, block, sizeof block);
  }
  for (; i < count; ++i) out[i] = static_cast<T>(element(i));
}

/// Gives an `input` its gradient, to which element `i` of the result contributes `term(i)`.
template <class T, class Term>
void pass_terms(Backward<T>& back, Index input, const Term term) {
  const auto to = back.target(input);
  if (to.data == nullptr) return;
  const Index count = back.result().size();
  const bool is_direct = !to.accumulate && back.input(input).size() == count;
  T* terms = is_direct ? to.data : back.scratch(count);
  compute_elements(count, terms, term);
  if (!is_direct) sum_gradient_terms(back, input, terms, to);
}

/// One term of a gradient. Adding zero turns -0 into 0.
template <class T>
T gradient_term(T gradient, std::type_identity_t<T> derivative) {
  return chain(gradient, derivative) + 0;
}

/// `value` is `T(T x)`, or a kernel `void(const T* in, Index count, T* out)`. `derivative` is
/// `T(T x, T y)`, where y is the value at x.
template <class T, class Value, class Derivative>
Var<T> unary(const char* name, SourceLocation where, const Var<T>& x, Value value,
             Derivative derivative) {
  Operation<T> op(name, where, x);
  const TapeNode<T>& in = op.input(0);
  T* out = op.output(in.shape, in.row_axes);
  if constexpr (std::is_invocable_v<Value, T>) {
    compute_elements(in.size(), out, [xs = in.data, value](Index i) { return value(xs[i]); });
  } else {
    value(in.data, in.size(), out);
  }
  if constexpr (std::is_same_v<Derivative, NoGradient>) {
    return op.finish();
  } else {
    return op.finish([derivative](Backward<T>& back) {
      const T* xs = back.input(0).data;
      const T* ys = back.result().data;
      const T* dy = back.gradient();
      pass_terms(back, 0, [=](Index i) { return gradient_term(dy[i], derivative(xs[i], ys[i])); });
    });
  }
}

/// `value` is `T(T a, T b)`. `left` and `right` are the derivatives for a and for b, each
/// `T(T a, T b, T y)`, where y is the value. Without them no gradient passes.
template <class T, class Value, class Left = NoGradient, class Right = NoGradient>
Var<T> binary(const char* name, const Operand<T>& first, const Operand<T>& second, Value value,
              Left left = {}, Right right = {}) {
  const auto [a, b] = to_vars(first, second);
  Operation<T> op(name, second.where(), a, b);
  T* out = broadcast_output(op, 2);
  const T* as = broadcast_input(op, 0);
  const T* bs = broadcast_input(op, 1);
  compute_elements(op.result().size(), out, [=](Index i) { return value(as[i], bs[i]); });
  if constexpr (std::is_same_v<Left, NoGradient>) {
    return op.finish();
  } else {
    return op.finish([=](Backward<T>& back) {
      const T* dy = back.gradient();
      pass_terms(back, 0,
                 [=](Index i) { return gradient_term(dy[i], left(as[i], bs[i], out[i])); });
      pass_terms(back, 1,
                 [=](Index i) { return gradient_term(dy[i], right(as[i], bs[i], out[i])); });
    });
  }
}

}  // namespace traintap::detail
