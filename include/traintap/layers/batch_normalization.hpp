#pragma once

#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `BatchNormalization`.
struct BatchNormalizationOptions {
  /// How slowly the moving statistics change, from 0 to 1. Each step sets one to momentum · its old
  /// value + (1 - momentum) · the batch's statistic.
  double momentum = 0.99;
  /// Added to the variance to avoid a division by zero. It must be positive.
  double epsilon = 1e-3;
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Normalizes each feature of the last axis over the batch: gamma · (x - mean) / √(variance +
/// epsilon) + beta. The shape is unchanged.
///
/// While the layer trains, it uses the batch's mean and variance, so the rows of a batch affect
/// each other. Outside training, or when it is frozen, it uses their moving averages. If the input
/// has a mask, the statistics come from the real steps only, and the mask is passed on.
///
/// The variance is computed from the centered values. Keras on torch uses E[x²] - mean², which
/// loses digits in `float`.
template <class T = float>
class BatchNormalization : public Layer<T> {
 public:
  /// The options are checked when the layer is added to a model.
  explicit BatchNormalization(const BatchNormalizationOptions& options = {});

  /// Makes "gamma", "beta", "moving_mean" and "moving_variance", each of shape (features).
  Shape build(Build<T>& build) override;
  /// Normalizes one batch. The moving averages change with the optimizer's update, so a step that
  /// is skipped or fails leaves them unchanged.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the momentum and the epsilon as text.
  std::string settings() const override;
  /// Saves the momentum and the epsilon.
  void save_config(State& config) const override;

 private:
  BatchNormalizationOptions options_;
  const Weight<T>* gamma_ = nullptr;
  const Weight<T>* beta_ = nullptr;
  const Weight<T>* mean_ = nullptr;
  const Weight<T>* variance_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/batch_normalization-inl.hpp"
#endif
