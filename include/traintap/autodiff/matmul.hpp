#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_matmul(const Operand<T>& a, const Operand<T>& b);
}  // namespace detail

/// Returns the matrix product over the last two axes: (..., M, K) and (..., K, P) give (..., M, P).
/// The leading axes must be equal, unless one side has none. One side may be a constant.
template <class A, class B, class T = detail::ScalarOf<A, B>>
Var<T> matmul(const A& a, const B& b,
              detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_matmul<T>({a, where}, {b, where});
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/matmul-inl.hpp"
#endif
