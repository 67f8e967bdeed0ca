#pragma once

#include <optional>

#include "traintap/optimizers/optimizer.hpp"

namespace traintap {

/// The options of `RMSprop`. Set at most one of the three clipping limits.
struct RMSpropOptions {
  /// The step size. It must not be negative.
  double learning_rate = 0.001;
  /// The decay of the moving average of squared gradients, at least 0 and below 1.
  double rho = 0.9;
  /// The fraction of the previous step that carries over, at least 0 and below 1.
  double momentum = 0;
  /// Added under the square root to avoid a division by zero.
  double epsilon = 1e-7;
  /// Whether to divide by the gradient's moving standard deviation rather than its root mean
  /// square.
  bool centered = false;
  /// Scales each weight's gradient down so that its norm is at most this.
  std::optional<double> clipnorm{};
  /// Clips each element of a gradient to between minus and plus this.
  std::optional<double> clipvalue{};
  /// Scales all gradients down by one factor so that their joint norm is at most this.
  std::optional<double> global_clipnorm{};
  /// The number of batches whose gradients are averaged into one update.
  Count gradient_accumulation_steps = 1;
};

/// Divides each element's step by the root of a moving average of its squared gradients. It has
/// Keras's formula and defaults. For a weight w with gradient g:
///
/// - v = rho · v + (1 - rho) · g²
/// - s = momentum · s + learning_rate · g / √(v + epsilon)
/// - w = w - s
///
/// With `centered`, the square of the moving average of g is subtracted from v under the root.
template <class T = float>
class RMSprop final : public Optimizer<T> {
 public:
  /// Uses the default options.
  RMSprop();
  /// Throws if an option is outside its range.
  explicit RMSprop(const RMSpropOptions& options);

 private:
  bool never_throws() const override { return true; }
  void apply(const Update<T>& update) override;

  RMSpropOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/optimizers/rmsprop-inl.hpp"
#endif
