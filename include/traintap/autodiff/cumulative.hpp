#pragma once

#include "traintap/autodiff/axis.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

namespace traintap {

/// Returns the running sums along `axis`: element i is the sum of elements 0 to i.
template <detail::AnyVar V>
V cumsum(const V& x, Count axis, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the product of all elements, as a scalar. The gradient is correct even if some are 0.
template <detail::AnyVar V>
V prod(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the product along one axis, as in `prod(x, -1)` or `prod(x, -1, keepdims)`.
template <detail::AnyVar V>
V prod(const V& x, Count axis, KeepDims keep = KeepDims::no,
       detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/cumulative-inl.hpp"
#endif
