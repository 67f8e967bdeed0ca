#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The mean of log(cosh(y_pred - y_true)) over the last axis.
struct LogCosh {
  /// Computes the loss. The arguments must have the same shape.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "LogCosh"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/log_cosh-inl.hpp"
#endif
