#pragma once

#include <string>

#include "traintap/layers/activate.hpp"
#include "traintap/layers/activation.hpp"
#include "traintap/layers/initializers.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `Dense`.
struct DenseOptions {
  /// The function that is applied to the output.
  Activation activation = Activation::linear;
  /// Whether the layer has a bias.
  bool use_bias = true;
  /// Makes the kernel's initial value.
  Initializer kernel_initializer = GlorotUniform();
  /// Makes the bias's initial value.
  Initializer bias_initializer = Zeros();
  /// The kernel's penalty in the loss.
  Regularizer kernel_regularizer{};
  /// The bias's penalty in the loss.
  Regularizer bias_regularizer{};
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// A fully connected layer, which computes activation(x · kernel + bias). It acts on the last axis
/// of an input of any rank, so a row of shape (..., features) becomes (..., units).
///
/// ```cpp
/// model.add(tt::Dense(64, {.activation = tt::Activation::relu, .name = "hidden"}));
/// ```
///
/// The weights are "kernel", of shape (features, units), and "bias", of shape (units). A mask is
/// passed on.
template <class T = float>
class Dense : public Layer<T> {
 public:
  /// `units` is the length of the output's last axis, and must be at least 1.
  explicit Dense(Count units, const DenseOptions& options = {});

  /// Makes the kernel and the bias.
  Shape build(Build<T>& build) override;
  /// Computes the output for one batch.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the name of the activation.
  std::string settings() const override;
  /// Saves the units, the activation and whether there is a bias.
  void save_config(State& config) const override;

 private:
  Index units_;
  DenseOptions options_;
  const Weight<T>* kernel_ = nullptr;
  const Weight<T>* bias_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/dense-inl.hpp"
#endif
