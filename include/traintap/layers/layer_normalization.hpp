#pragma once

#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `LayerNormalization`.
struct LayerNormalizationOptions {
  /// Added to the variance to avoid a division by zero. It must be positive.
  double epsilon = 1e-3;
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Normalizes each vector along the last axis: gamma · (x - mean) / √(variance + epsilon) + beta.
/// The shape is unchanged, and a mask is passed on. Rows do not affect each other, and the layer
/// acts the same in and outside training.
template <class T = float>
class LayerNormalization : public Layer<T> {
 public:
  /// The options are checked when the layer is added to a model.
  explicit LayerNormalization(const LayerNormalizationOptions& options = {});

  /// Makes "gamma" and "beta", each of shape (features).
  Shape build(Build<T>& build) override;
  /// Normalizes one batch.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the epsilon as text.
  std::string settings() const override;
  /// Saves the epsilon.
  void save_config(State& config) const override;

 private:
  double epsilon_;
  const Weight<T>* gamma_ = nullptr;
  const Weight<T>* beta_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/layer_normalization-inl.hpp"
#endif
