#pragma once

#include <optional>

#include "traintap/optimizers/optimizer.hpp"

namespace traintap {

/// The options of `SGD`. Set at most one of the three clipping limits.
struct SGDOptions {
  /// The step size. It must not be negative.
  double learning_rate = 0.01;
  /// The fraction of the previous step that carries over, at least 0 and below 1.
  double momentum = 0;
  /// Whether to use Nesterov's momentum.
  bool nesterov = false;
  /// Scales each weight's gradient down so that its norm is at most this.
  std::optional<double> clipnorm{};
  /// Clips each element of a gradient to between minus and plus this.
  std::optional<double> clipvalue{};
  /// Scales all gradients down by one factor so that their joint norm is at most this.
  std::optional<double> global_clipnorm{};
  /// The number of batches whose gradients are averaged into one update.
  Count gradient_accumulation_steps = 1;
};

/// Stochastic gradient descent, with momentum if that is set. It has Keras's formula and defaults.
/// For a weight w with gradient g:
///
/// - m = momentum · m - learning_rate · g
/// - w = w + m or, with `nesterov`, w = w + momentum · m - learning_rate · g
template <class T = float>
class SGD final : public Optimizer<T> {
 public:
  /// Uses the default options.
  SGD();
  /// Throws if an option is outside its range.
  explicit SGD(const SGDOptions& options);

 private:
  bool never_throws() const override { return true; }
  void apply(const Update<T>& update) override;

  SGDOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/optimizers/sgd-inl.hpp"
#endif
