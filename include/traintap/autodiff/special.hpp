#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/ops/any_var.hpp"

// Elementwise functions that likelihoods and masks need.

namespace traintap {

/// Returns exp(x) - 1 for each element. It stays accurate for small x.
template <detail::AnyVar V>
V expm1(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the error function of each element.
template <detail::AnyVar V>
V erf(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the logarithm of the absolute value of the gamma function for each element, so that
/// `lgamma(n + 1)` is log(n!).
template <detail::AnyVar V>
V lgamma(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns 1 where x is NaN, and 0 elsewhere. No gradient passes.
template <detail::AnyVar V>
V isnan(const V& x, detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/special-inl.hpp"
#endif
