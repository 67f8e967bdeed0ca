#pragma once

#include <string>

#include "traintap/autodiff/weight.hpp"
#include "traintap/layers/activation.hpp"
#include "traintap/layers/initializers.hpp"
#include "traintap/layers/window.hpp"

namespace traintap {

/// The options of `Conv1D` and `Conv2D`.
struct ConvolutionOptions {
  /// The function that is applied to the output.
  Activation activation = Activation::linear;
  /// How far the window moves between outputs: one number, or `{down, across}` for an image.
  PerAxis strides = 1;
  /// How the input is extended at its edges.
  Padding padding = Padding::valid;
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

}  // namespace traintap
