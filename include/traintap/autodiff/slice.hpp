#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

namespace traintap {

/// Returns the positions of `axis` from `begin` up to, but not including, `end`. Negative positions
/// count from the end. The result keeps the axis. A range that reaches outside the axis is an
/// error.
template <class T>
Var<T> slice(const Var<T>& x, Count axis, Count begin, Count end,
             detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the positions from `begin` to the end of `axis`.
template <class T>
Var<T> slice(const Var<T>& x, Count axis, Count begin,
             detail::SourceLocation where = detail::SourceLocation::here());

/// Joins one or more parts end to end along `axis`. Their other axes must be equal.
template <class T>
Var<T> concat(std::span<const Var<T>> parts, Count axis,
              detail::SourceLocation where = detail::SourceLocation::here());

/// Joins parts that are listed in braces, as in `concat({a, b}, -1)`.
template <class T>
Var<T> concat(std::initializer_list<Var<T>> parts, Count axis,
              detail::SourceLocation where = detail::SourceLocation::here());

/// Joins a vector of parts along `axis`.
template <class T>
Var<T> concat(const std::vector<Var<T>>& parts, Count axis,
              detail::SourceLocation where = detail::SourceLocation::here());

/// Joins one or more parts of equal shape along a new axis, which is axis `axis` of the result:
/// `stack({a, b}, -1)`.
template <detail::AnyVar V>
V stack(std::initializer_list<V> parts, Count axis = 0,
        detail::SourceLocation where = detail::SourceLocation::here());

/// Joins a vector of parts along a new axis.
template <detail::AnyVar V>
V stack(const std::vector<V>& parts, Count axis = 0,
        detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/slice-inl.hpp"
#endif
