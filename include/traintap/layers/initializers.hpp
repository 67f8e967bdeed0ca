#pragma once

#include <functional>

#include "traintap/core/random.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/core/tensor.hpp"

namespace traintap {

/// A function that returns a weight's initial value, which must have the given shape. Any function
/// of this form is an initializer. Each weight gets random numbers of its own, which the model's
/// seed determines. They have the distributions of Keras's, but other values.
///
/// ```cpp
/// model.add(tt::Dense(64, {.kernel_initializer = tt::HeNormal()}));
/// model.add(tt::Dense(10, {.kernel_initializer = tt::RandomNormal{.stddev = 0.01}}));
/// ```
///
/// Some initializers depend on a kernel's fan in and fan out. A kernel's shape ends in (inputs,
/// units), and any axes before those are its window. The fan in is the window's size times the
/// inputs, and the fan out is the window's size times the units.
using Initializer = std::function<Tensor<double>(const Shape&, const Random&)>;

/// Starts a weight as zeros. This is the default for biases.
struct Zeros {
  /// Makes a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Starts a weight as ones.
struct Ones {
  /// Makes a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a uniform distribution. This is the default for embeddings.
struct RandomUniform {
  /// The lower bound.
  double minval = -0.05;
  /// The upper bound, which is excluded.
  double maxval = 0.05;

  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a normal distribution.
struct RandomNormal {
  /// The distribution's mean.
  double mean = 0;
  /// The distribution's standard deviation.
  double stddev = 0.05;

  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a uniform distribution with variance 2 / (fan in + fan out). This is the
/// default for kernels.
struct GlorotUniform {
  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a truncated normal distribution with variance 2 / (fan in + fan out).
struct GlorotNormal {
  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a uniform distribution with variance 2 / fan in.
struct HeUniform {
  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a weight from a truncated normal distribution with variance 2 / fan in.
struct HeNormal {
  /// Draws a value of this shape.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

/// Draws a matrix whose rows or columns, whichever are fewer, are orthonormal. The last axis gives
/// the columns, and all other axes together the rows. This is the default for recurrent kernels.
struct Orthogonal {
  /// A factor for the whole matrix.
  double gain = 1;

  /// Draws a value of this shape. Throws if it has fewer than two axes.
  Tensor<double> operator()(const Shape& shape, const Random& random) const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/initializers-inl.hpp"
#endif
