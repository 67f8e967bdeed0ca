#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_pow(const Operand<T>& base, const Operand<T>& exponent);
}  // namespace detail

/// Returns the absolute value of each element. The derivative at 0 is 0.
template <class T>
Var<T> abs(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the square of each element.
template <class T>
Var<T> square(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the square root of each element. The derivative at 0 is infinite, so `sqrt(relu(x))` has
/// a NaN gradient for negative `x`. Write `where(x > 0, sqrt(x), 0)` instead.
template <class T>
Var<T> sqrt(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns e to the power of each element.
template <class T>
Var<T> exp(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the natural logarithm of each element.
template <class T>
Var<T> log(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns log(1 + x) for each element. It stays accurate for small x.
template <class T>
Var<T> log1p(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns `base` to the power of `exponent`, with broadcasting. One of the two may be a constant
/// or a number.
template <class Base, class Exponent, class T = detail::ScalarOf<Base, Exponent>>
Var<T> pow(const Base& base, const Exponent& exponent,
           detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_pow<T>({base, where}, {exponent, where});
}

/// Rounds each element to the nearest whole number, and halves to the even one. No gradient passes.
template <class T>
Var<T> round(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns -1, 0 or 1 for each element. No gradient passes.
template <class T>
Var<T> sign(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/math-inl.hpp"
#endif
