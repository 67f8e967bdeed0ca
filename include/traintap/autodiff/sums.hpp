#pragma once

#include "traintap/autodiff/axis.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/axis_list.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

/// Returns the sum of all elements, as a scalar.
template <class T>
Var<T> sum(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the sum along one axis or several, as in `sum(x, -1)`, `sum(x, -1, keepdims)` or
/// `sum(x, {1, 2})`. An axis that is listed twice is an error.
template <class T>
Var<T> sum(const Var<T>& x, const detail::AxisList& axes, KeepDims keep = KeepDims::no,
           detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the mean of all elements, as a scalar. An empty `x` is an error.
template <class T>
Var<T> mean(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the mean along one axis or several, which are given as for `sum`. An empty axis is an
/// error.
template <class T>
Var<T> mean(const Var<T>& x, const detail::AxisList& axes, KeepDims keep = KeepDims::no,
            detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/sums-inl.hpp"
#endif
