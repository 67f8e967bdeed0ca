#pragma once

#include <initializer_list>
#include <utility>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/autodiff/custom_backward.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_custom(const char* name, std::initializer_list<Var<T>> inputs, const Array& value,
                     CustomBackward<T> backward, SourceLocation where);
}  // namespace detail

/// Returns the same numbers, which are treated as data, so that no gradient passes.
template <class T>
Var<T> stop_gradient(const Var<T>& x,
                     detail::SourceLocation where = detail::SourceLocation::here());

/// Adds an operation with a gradient of your own. You compute `value` from the `value()` of the
/// inputs. `name` appears in error messages, and must be a string literal.
///
/// `backward(gradient, i)` receives the loss's gradient with respect to `value`, as a `Tensor<T>`.
/// It returns the gradient for input `i`, as any array of that input's shape. It runs after your
/// function has returned, and may run more than once, so capture by value. Such an operation
/// allocates memory on every step.
template <class T, class Pass>
Var<T> custom_operation(const char* name, std::initializer_list<Var<T>> inputs, const Array& value,
                        Pass backward,
                        detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_custom(name, inputs, value,
                               detail::CustomBackward<T>::of(std::move(backward)), where);
}

/// Adds an operation that has one input and a gradient of your own. The function is called as
/// `backward(gradient)`. This one rounds, and lets the gradient through as if it had not:
///
/// ```cpp
/// const auto straight_through = [](const tt::Var<>& input) {
///   return tt::custom_operation("straight_through", input, tt::round(input).value(),
///                               [](const tt::Tensor<>& gradient) { return gradient; });
/// };
/// ```
template <class T, class Pass>
Var<T> custom_operation(const char* name, const Var<T>& input, const Array& value, Pass backward,
                        detail::SourceLocation where = detail::SourceLocation::here()) {
  const auto numbered = [pass = std::move(backward)](const Tensor<T>& gradient, Index) {
    return Tensor<T>(pass(gradient));
  };
  return custom_operation(name, std::initializer_list<Var<T>>{input}, value, numbered, where);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/custom_gradient-inl.hpp"
#endif
