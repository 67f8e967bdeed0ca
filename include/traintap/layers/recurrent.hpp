#pragma once

#include <string>

#include "traintap/autodiff/weight.hpp"
#include "traintap/layers/initializers.hpp"

namespace traintap {

/// The options of `LSTM` and `GRU`.
struct RecurrentOptions {
  /// The dropout rate for the inputs, at least 0 and below 1. Each row drops the same features at
  /// all steps and for all gates. There is no recurrent dropout.
  double dropout = 0;
  /// True to return the output of every step, and false for only that of the last.
  bool return_sequences = false;
  /// Makes the initial value of the kernel, which multiplies the inputs.
  Initializer kernel_initializer = GlorotUniform();
  /// Makes the initial value of the recurrent kernel, which multiplies the previous output.
  Initializer recurrent_initializer = Orthogonal();
  /// The kernel's penalty in the loss.
  Regularizer kernel_regularizer{};
  /// The recurrent kernel's penalty in the loss.
  Regularizer recurrent_regularizer{};
  /// The bias's penalty in the loss.
  Regularizer bias_regularizer{};
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

}  // namespace traintap
