#pragma once

#include "traintap/autodiff/axis.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

/// Returns the largest of all elements as a scalar, or NaN if any is NaN. Tied elements split the
/// gradient equally. An empty `x` is an error.
template <class T>
Var<T> max(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the largest elements along `axis`, and treats ties and NaN as `max(x)` does. For the
/// larger of two values, see `maximum`.
template <class T>
Var<T> max(const Var<T>& x, Count axis, KeepDims keep = KeepDims::no,
           detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the smallest of all elements as a scalar, or NaN if any is NaN. Tied elements split the
/// gradient equally. An empty `x` is an error.
template <class T>
Var<T> min(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the smallest elements along `axis`, and treats ties and NaN as `min(x)` does. For the
/// smaller of two values, see `minimum`.
template <class T>
Var<T> min(const Var<T>& x, Count axis, KeepDims keep = KeepDims::no,
           detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the position of the first largest element along `axis`. As in NumPy, a NaN counts as the
/// largest. No gradient passes.
template <class T>
Var<T> argmax(const Var<T>& x, Count axis, KeepDims keep = KeepDims::no,
              detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/extremes-inl.hpp"
#endif
