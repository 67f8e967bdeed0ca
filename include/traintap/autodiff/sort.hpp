#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

namespace traintap {

/// Sorts the elements in ascending order along `axis`. Equal elements keep their order, and a NaN
/// counts as larger than every number. Each gradient goes back to its element's original position.
template <detail::AnyVar V>
V sort(const V& x, Count axis = -1, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the positions that `sort` takes its elements from, for use with `take_along_axis`. No
/// gradient passes.
template <detail::AnyVar V>
V argsort(const V& x, Count axis = -1,
          detail::SourceLocation where = detail::SourceLocation::here());

/// The result of `top_k`: `auto [values, indices] = top_k(x, 3)`.
template <class T = float>
struct TopK {
  /// The largest elements, in descending order.
  Var<T> values{};
  /// Their positions. No gradient passes.
  Var<T> indices{};
};

/// Returns the `k` largest elements along `axis`, and their positions. Equal elements keep their
/// order, and a NaN counts as larger than every number. `k` must be from 1 to the axis's length.
template <detail::AnyVar V>
TopK<typename V::Scalar> top_k(const V& x, Count k, Count axis = -1,
                               detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/sort-inl.hpp"
#endif
