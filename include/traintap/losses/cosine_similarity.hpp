#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// Minus the cosine of the angle between y_true and y_pred along the last axis, so -1 is best.
class CosineSimilarity {
 public:
  /// Computes the loss. The arguments must have the same shape. A zero vector gives 0 and a finite
  /// gradient.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "CosineSimilarity"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/cosine_similarity-inl.hpp"
#endif
