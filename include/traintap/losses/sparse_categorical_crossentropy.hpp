#pragma once

#include <optional>
#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"

namespace traintap {

/// The options of `SparseCategoricalCrossentropy`.
struct SparseCrossentropyOptions {
  /// Whether y_pred holds logits rather than probabilities, as in `CrossentropyOptions`.
  bool from_logits = false;
  /// The fraction of each target, from 0 to 1, that is spread evenly over the classes.
  double label_smoothing = 0;
  /// A label that adds nothing to the loss, such as that of padding. The losses of the other labels
  /// are scaled up, so that the batch's loss is their mean, and `sample_loss` shows them scaled.
  /// Metrics and rankings of rows leave these positions out too.
  std::optional<Count> ignore_class{};
};

/// The loss for targets that are class indices: -log(y_pred[label]). End the model with a softmax,
/// or set `from_logits`. It treats probabilities as `CategoricalCrossentropy` does.
class SparseCategoricalCrossentropy {
 public:
  /// Throws if `label_smoothing` is outside 0 to 1.
  explicit SparseCategoricalCrossentropy(const SparseCrossentropyOptions& options = {});

  /// Computes the loss. For predictions of shape (N, K) the labels have shape (N) or (N, 1), and
  /// for (N, T, K) they have (N, T) or (N, T, 1). K must be at least 2. A label must be the
  /// `ignore_class`, or a whole number from 0 to K - 1 that is below 2²⁴ in `float`. Any other
  /// throws an error that names its row.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name and the options of this loss, as text.
  std::string settings() const;

 private:
  static constexpr const char* name = "SparseCategoricalCrossentropy";

  SparseCrossentropyOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/sparse_categorical_crossentropy-inl.hpp"
#endif
