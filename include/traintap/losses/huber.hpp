#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The options of `Huber`.
struct HuberOptions {
  /// The size of error at which the loss changes from quadratic to linear.
  double delta = 1;
};

/// A regression loss that outliers affect less than they do the squared error. It is the mean over
/// the last axis of error² / 2 where |error| is at most delta, and of delta · (|error| - delta / 2)
/// elsewhere.
class Huber {
 public:
  /// Throws unless `delta` is positive.
  explicit Huber(const HuberOptions& options = {});

  /// Computes the loss. The arguments must have the same shape.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  double delta_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/huber-inl.hpp"
#endif
