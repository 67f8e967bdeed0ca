#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The loss for counts and their predicted rates: the mean of y_pred - y_true · log(y_pred + 1e-7)
/// over the last axis.
struct Poisson {
  /// Computes the loss. The arguments must have the same shape. A negative rate gives NaN, so end
  /// the model with a softplus.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "Poisson"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/poisson-inl.hpp"
#endif
