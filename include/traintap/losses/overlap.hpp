#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/shape.hpp"

namespace traintap {

/// The options of `Dice`.
struct DiceOptions {
  /// The axes to sum over. For images, `{1, 2, 3}` gives each a loss of its own. Without any, the
  /// whole batch has one loss, and sample weights cannot be used.
  Shape axis{};
};

/// A segmentation loss for targets of zeros and ones, and predicted probabilities: 1 - 2 · Σ y_true
/// · y_pred / (Σ y_true + Σ y_pred + 1e-7).
///
/// As in Keras, a target with no ones has the loss 1 whatever is predicted, and gives no gradient.
/// The Dice loss in examples/custom_losses.hpp learns from such targets too.
class Dice {
 public:
  /// The axes are checked when the loss is called.
  explicit Dice(const DiceOptions& options = {});

  /// Computes the loss. The arguments must have the same shape.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  Shape axis_;
};

/// The options of `Tversky`. With their defaults it equals `Dice`.
struct TverskyOptions {
  /// The weight of the false negatives, Σ y_true · (1 - y_pred).
  double alpha = 0.5;
  /// The weight of the false positives, Σ (1 - y_true) · y_pred.
  double beta = 0.5;
  /// The axes to sum over. For images, `{1, 2, 3}` gives each a loss of its own. Without any, the
  /// whole batch has one loss, and sample weights cannot be used.
  Shape axis{};
};

/// A form of `Dice` that weighs the two kinds of error differently: 1 - TP / (TP + alpha · FN +
/// beta · FP + 1e-7). TP is Σ y_true · y_pred, and FN and FP are the false negatives and false
/// positives of `TverskyOptions`. A target with no ones has the loss 1, and gives no gradient.
class Tversky {
 public:
  /// Throws if `alpha` or `beta` is negative.
  explicit Tversky(const TverskyOptions& options = {});

  /// Computes the loss. The arguments must have the same shape.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  double alpha_;
  double beta_;
  Shape axis_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/overlap-inl.hpp"
#endif
