#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/losses/binary_crossentropy.hpp"
#include "traintap/losses/categorical_crossentropy.hpp"

namespace traintap {

/// The options of `BinaryFocalCrossentropy`.
struct BinaryFocalOptions {
  /// Whether to weigh class 1 by `alpha` and class 0 by 1 - `alpha`.
  bool apply_class_balancing = false;
  /// The weight of class 1, from 0 to 1. It counts only with `apply_class_balancing`.
  double alpha = 0.25;
  /// The focusing exponent, at least 0. The larger it is, the less an easy row counts.
  double gamma = 2;
  /// Whether y_pred holds logits rather than probabilities, as in `CrossentropyOptions`.
  bool from_logits = false;
  /// The fraction of each target, from 0 to 1, that is spread evenly over the two classes.
  double label_smoothing = 0;
};

/// A binary cross-entropy that gives less weight to easy rows (Lin et al., 2017). It is the mean
/// over the last axis of the cross-entropy times (1 - p)^gamma, where p is the probability that
/// y_pred gives to the right class. The gradient stays finite for a perfect prediction.
class BinaryFocalCrossentropy {
 public:
  /// Throws if an option is outside its range.
  explicit BinaryFocalCrossentropy(const BinaryFocalOptions& options = {});

  /// Computes the loss. It takes the same arguments as `BinaryCrossentropy`.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  static constexpr const char* name = "BinaryFocalCrossentropy";

  BinaryFocalOptions options_;
};

/// The options of `CategoricalFocalCrossentropy`.
struct CategoricalFocalOptions {
  /// A positive factor for the whole loss.
  double alpha = 0.25;
  /// The focusing exponent, at least 0. The larger it is, the less an easy row counts.
  double gamma = 2;
  /// Whether y_pred holds logits rather than probabilities, as in `CrossentropyOptions`.
  bool from_logits = false;
  /// The fraction of each target, from 0 to 1, that is spread evenly over the classes.
  double label_smoothing = 0;
};

/// A categorical cross-entropy that gives less weight to easy rows: -Σ alpha · (1 - y_pred)^gamma ·
/// y_true · log(y_pred) over the last axis. The gradient stays finite for a perfect prediction.
class CategoricalFocalCrossentropy {
 public:
  /// Throws if an option is outside its range.
  explicit CategoricalFocalCrossentropy(const CategoricalFocalOptions& options = {});

  /// Computes the loss. It takes the same arguments as `CategoricalCrossentropy`.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  static constexpr const char* name = "CategoricalFocalCrossentropy";

  CategoricalFocalOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/focal_crossentropy-inl.hpp"
#endif
