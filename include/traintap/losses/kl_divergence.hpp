#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The Kullback-Leibler divergence: Σ y_true · log(y_true / y_pred) over the last axis.
struct KLDivergence {
  /// Computes the loss. The arguments must have the same shape. Both are clipped to [1e-7, 1].
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "KLDivergence"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/kl_divergence-inl.hpp"
#endif
