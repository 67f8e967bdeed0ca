#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_atan2(const Operand<T>& y, const Operand<T>& x);
}  // namespace detail

/// Returns the sine of each element, which is an angle in radians.
template <detail::AnyVar V>
V sin(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the cosine of each element, which is an angle in radians.
template <detail::AnyVar V>
V cos(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the arc tangent of each element, from -π/2 to π/2.
template <detail::AnyVar V>
V atan(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the arc cosine of each element, from 0 to π. The derivative at -1 and 1 is infinite.
template <detail::AnyVar V>
V acos(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the angle of the point (x, y), from -π to π, with broadcasting. One of the two may be a
/// constant or a number. Both derivatives at (0, 0) are 0.
template <class Y, class X, class T = detail::ScalarOf<Y, X>>
Var<T> atan2(const Y& y, const X& x,
             detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_atan2<T>({y, where}, {x, where});
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/trigonometry-inl.hpp"
#endif
