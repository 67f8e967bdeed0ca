#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

namespace traintap {

/// Returns the same numbers in the same order, in another shape with as many elements. One length
/// may be -1, and is then inferred, as in `reshape(x, {-1, 4})`. Use that for the rows, whose
/// number varies.
template <class T>
Var<T> reshape(const Var<T>& x, const Shape& shape,
               detail::SourceLocation where = detail::SourceLocation::here());

/// Adds an axis of length 1, which is axis `axis` of the result.
template <detail::AnyVar V>
V expand_dims(const V& x, Count axis,
              detail::SourceLocation where = detail::SourceLocation::here());

/// Removes `axis`, which must have length 1 and must not be the axis of the rows.
template <detail::AnyVar V>
V squeeze(const V& x, Count axis, detail::SourceLocation where = detail::SourceLocation::here());

/// Removes every axis of length 1 but the rows, so that a batch of one row keeps its rank.
template <detail::AnyVar V>
V squeeze(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Reorders the axes, so that axis i of the result is axis `order[i]` of `x`:
/// `transpose(x, {0, 2, 1})`. `order` must list each axis once.
template <class T>
Var<T> transpose(const Var<T>& x, const Shape& order,
                 detail::SourceLocation where = detail::SourceLocation::here());

/// Reverses the order of the axes.
template <class T>
Var<T> transpose(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/reshape-inl.hpp"
#endif
