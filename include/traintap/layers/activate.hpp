#pragma once

#include <string>

#include "traintap/autodiff/activations.hpp"
#include "traintap/layers/activation.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// Applies an activation and keeps the shape. This is Keras's `Activation` layer; here that name
/// belongs to the enumeration.
template <class T = float>
class Activate : public Layer<T> {
 public:
  /// Takes the function to apply, as in `Activate(Activation::relu)`.
  explicit Activate(Activation activation, const LayerOptions& options = {});

  /// Applies the activation.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the name of the activation.
  std::string settings() const override;
  /// Saves the activation.
  void save_config(State& config) const override;

 private:
  Activation activation_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/activate-inl.hpp"
#endif
