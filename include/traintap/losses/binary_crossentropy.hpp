#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/losses/crossentropy.hpp"

namespace traintap {

/// The loss for yes-or-no targets: the mean of -y_true · log(y_pred) - (1 - y_true) · log(1 -
/// y_pred) over the last axis. End the model with a sigmoid, or set `from_logits`.
///
/// If y_pred comes straight from a sigmoid, the loss computes from the logits behind it, so that a
/// confident wrong answer keeps its true loss and gradient. Other probabilities are clipped to
/// [1e-7, 1 - 1e-7], as in Keras.
class BinaryCrossentropy {
 public:
  /// Throws if `label_smoothing` is outside 0 to 1.
  explicit BinaryCrossentropy(const CrossentropyOptions& options = {});

  /// Computes the loss. The arguments must have the same shape. A target outside 0 to 1 throws an
  /// error that names its row.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  static constexpr const char* name = "BinaryCrossentropy";

  CrossentropyOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/binary_crossentropy-inl.hpp"
#endif
