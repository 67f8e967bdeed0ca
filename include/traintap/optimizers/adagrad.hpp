#pragma once

#include <optional>

#include "traintap/optimizers/optimizer.hpp"

namespace traintap {

/// The options of `Adagrad`. Set at most one of the three clipping limits.
struct AdagradOptions {
  /// The step size. It must not be negative.
  double learning_rate = 0.001;
  /// The value at which each sum of squared gradients starts. It must not be negative.
  double initial_accumulator_value = 0.1;
  /// Added under the square root to avoid a division by zero.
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

/// Divides each element's step by the square root of the sum of all its squared gradients so far.
/// It has Keras's formula and defaults. For a weight w with gradient g:
///
/// - a = a + g², where a starts at `initial_accumulator_value`
/// - w = w - learning_rate · g / √(a + epsilon)
template <class T = float>
class Adagrad final : public Optimizer<T> {
 public:
  /// Uses the default options.
  Adagrad();
  /// Throws if an option is outside its range.
  explicit Adagrad(const AdagradOptions& options);

 private:
  bool never_throws() const override { return true; }
  void apply(const Update<T>& update) override;

  double epsilon_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/optimizers/adagrad-inl.hpp"
#endif
