#pragma once

namespace traintap {

/// The function that a layer applies to its output. For any other, add a `Lambda` after the layer.
enum class Activation {
  /// x itself, with no activation.
  linear,
  /// max(x, 0).
  relu,
  /// 1 / (1 + exp(-x)).
  sigmoid,
  /// The hyperbolic tangent.
  tanh,
  /// exp(x) divided by its sum over the last axis, which gives probabilities.
  softmax,
  /// log(1 + exp(x)).
  softplus,
  /// x · Φ(x), where Φ is the standard normal distribution function. It is not the tanh
  /// approximation.
  gelu,
  /// x · sigmoid(x), also known as swish.
  silu,
  /// x if that is above 0, and otherwise 0.2 · x.
  leaky_relu,
  /// x if that is above 0, and otherwise exp(x) - 1.
  elu
};

}  // namespace traintap
