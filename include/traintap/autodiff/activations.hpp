#pragma once

#include "traintap/autodiff/softmax.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

/// Returns max(x, 0) for each element. The derivative at 0 is 0.
template <class T>
Var<T> relu(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns the hyperbolic tangent of each element.
template <class T>
Var<T> tanh(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns 1 / (1 + exp(-x)) for each element. A cross-entropy loss that receives the result
/// computes from `x` itself, which is more accurate.
template <class T>
Var<T> sigmoid(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns log(1 + exp(x)) for each element, without overflow.
template <class T>
Var<T> softplus(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/activations-inl.hpp"
#endif
