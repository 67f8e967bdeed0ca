#pragma once

#include <optional>

#include "traintap/detail/optimizers/adam_base.hpp"
#include "traintap/optimizers/optimizer.hpp"

namespace traintap {

/// The options of `Adam`. Set at most one of the three clipping limits.
struct AdamOptions {
  /// The step size. It must not be negative.
  double learning_rate = 0.001;
  /// The decay of the moving average of gradients, at least 0 and below 1.
  double beta_1 = 0.9;
  /// The decay of the moving average of squared gradients, at least 0 and below 1.
  double beta_2 = 0.999;
  /// Added to the divisor to avoid a division by zero. As in Keras, it is added before the bias
  /// correction.
  double epsilon = 1e-7;
  /// Scales each weight's gradient down so that its norm is at most this.
  std::optional<double> clipnorm{};
  /// Clips each element of a gradient to between minus and plus this.
  std::optional<double> clipvalue{};
  /// Scales all gradients down by one factor so that their joint norm is at most this.
  std::optional<double> global_clipnorm{};
  /// The number of batches whose gradients are averaged into one update.
  Count gradient_accumulation_steps = 1;
};

/// Steps along a moving average of the gradient, divided by the root of a moving average of its
/// square. It has Keras's formula and defaults. For a weight w with gradient g, in update number t:
///
/// - m = beta_1 · m + (1 - beta_1) · g
/// - v = beta_2 · v + (1 - beta_2) · g²
/// - w = w - learning_rate · √(1 - beta_2^t) / (1 - beta_1^t) · m / (√v + epsilon)
template <class T = float>
class Adam final : public detail::AdamBase<T> {
 public:
  /// Uses the default options.
  Adam();
  /// Throws if an option is outside its range.
  explicit Adam(const AdamOptions& options);
};

/// The options of `AdamW`. Set at most one of the three clipping limits.
struct AdamWOptions {
  /// The step size. It must not be negative.
  double learning_rate = 0.001;
  /// Each step multiplies the weights by 1 - learning_rate · weight_decay. It must not be negative.
  double weight_decay = 0.004;
  /// The decay of the moving average of gradients, at least 0 and below 1.
  double beta_1 = 0.9;
  /// The decay of the moving average of squared gradients, at least 0 and below 1.
  double beta_2 = 0.999;
  /// Added to the divisor to avoid a division by zero, as in `AdamOptions`.
  double epsilon = 1e-7;
  /// Scales each weight's gradient down so that its norm is at most this.
  std::optional<double> clipnorm{};
  /// Clips each element of a gradient to between minus and plus this.
  std::optional<double> clipvalue{};
  /// Scales all gradients down by one factor so that their joint norm is at most this.
  std::optional<double> global_clipnorm{};
  /// The number of batches whose gradients are averaged into one update.
  Count gradient_accumulation_steps = 1;
};

/// `Adam` with decoupled weight decay. Before each Adam step it multiplies every trainable weight,
/// including the biases, by 1 - learning_rate · weight_decay. It has Keras's defaults.
template <class T = float>
class AdamW final : public detail::AdamBase<T> {
 public:
  /// Uses the default options.
  AdamW();
  /// Throws if an option is outside its range.
  explicit AdamW(const AdamWOptions& options);
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/optimizers/adam-inl.hpp"
#endif
