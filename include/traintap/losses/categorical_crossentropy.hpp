#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/losses/crossentropy.hpp"

namespace traintap {

/// The loss for one-hot or soft class targets: -Σ y_true · log(y_pred) over the last axis. End the
/// model with a softmax, or set `from_logits`. For class indices, use
/// `SparseCategoricalCrossentropy`.
///
/// If y_pred comes straight from a softmax, the loss computes from the logits behind it, so that a
/// confident wrong answer keeps its true loss and gradient. Other probabilities are clipped to
/// [1e-7, 1 - 1e-7], as in Keras.
class CategoricalCrossentropy {
 public:
  /// Throws if `label_smoothing` is outside 0 to 1.
  explicit CategoricalCrossentropy(const CrossentropyOptions& options = {});

  /// Computes the loss. The arguments must have the same shape, with at least two classes on the
  /// last axis.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  static constexpr const char* name = "CategoricalCrossentropy";

  CrossentropyOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/categorical_crossentropy-inl.hpp"
#endif
