#pragma once

namespace traintap {

/// The options of `BinaryCrossentropy` and `CategoricalCrossentropy`.
struct CrossentropyOptions {
  /// Whether y_pred holds logits rather than probabilities. Setting this for the output of a
  /// softmax or a sigmoid is an error.
  bool from_logits = false;
  /// The fraction of each target, from 0 to 1, that is spread evenly over the classes.
  double label_smoothing = 0;
};

}  // namespace traintap
