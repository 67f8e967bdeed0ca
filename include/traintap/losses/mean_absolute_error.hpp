#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The mean of |y_true - y_pred| over the last axis. The metric of the same value is `MAE`.
struct MeanAbsoluteError {
  /// Computes the loss. The arguments must have the same shape.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "MeanAbsoluteError"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/mean_absolute_error-inl.hpp"
#endif
