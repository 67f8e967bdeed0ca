#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The mean over the last axis of 100 · |y_true - y_pred| / |y_true|.
struct MeanAbsolutePercentageError {
  /// Computes the loss. The arguments must have the same shape. The divisor is at least 1e-7.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "MeanAbsolutePercentageError"; }
};

/// The mean over the last axis of (log(1 + y_true) - log(1 + y_pred))².
struct MeanSquaredLogarithmicError {
  /// Computes the loss. The arguments must have the same shape. Both are raised to at least 1e-7,
  /// so a negative prediction has no gradient.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "MeanSquaredLogarithmicError"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/relative_errors-inl.hpp"
#endif
