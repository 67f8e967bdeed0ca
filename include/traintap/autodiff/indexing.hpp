#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_take_along_axis(const Operand<T>& x, const Operand<T>& indices, Index axis);
}  // namespace detail

/// Adds a last axis of length `classes` that holds 1 at each label and 0 elsewhere. A label that is
/// not a whole number from 0 to `classes` - 1 is an error. No gradient passes.
template <class T>
Var<T> one_hot(const Var<T>& labels, Count classes,
               detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the elements of `x` at `indices` along `axis`. One of the two may be a constant. An
/// index that is not a whole number from 0 to the axis's length - 1 is an error.
///
/// As in NumPy, `x` and `indices` have equal rank and broadcast on the other axes. If `axis` is the
/// last one, the indices may also lack it: shapes (N, K) and (N) give (N).
template <class X, class Indices, class T = detail::ScalarOf<X, Indices>>
Var<T> take_along_axis(const X& x, const Indices& indices, Count axis,
                       detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_take_along_axis<T>({x, where}, {indices, where}, axis);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/indexing-inl.hpp"
#endif
