#pragma once

#include <concepts>

#include "traintap/core/count.hpp"

// How the window of a convolution or a pooling layer moves over its input.

namespace traintap {

/// How a convolution or a pooling layer extends its input at the edges. A convolution pads with
/// zeros. Pooling leaves the padding out of its maximum or mean.
enum class Padding {
  /// No padding, so the window stays inside the input. An axis of length n becomes ⌊(n - window) /
  /// stride⌋ + 1.
  valid,
  /// Enough padding for an axis of length n to become ⌈n / stride⌉. If the padding cannot be split
  /// evenly, the end gets more.
  same,
  /// As `same`, but window - 1 zeros go in front, so that no output depends on a later step. Only
  /// `Conv1D` accepts this.
  causal
};

/// A window's size or strides: one number for every axis, or `{down, across}`. It only carries an
/// argument, so only its constructors are part of the stable API.
struct PerAxis {
  /// The number for an image's height.
  Index down = 0;
  /// The number for an image's width, or for the steps of a sequence.
  Index across = 0;
  /// How many numbers were given.
  Index rank = 0;

  /// No number. As the strides of a pooling layer, it stands for the pool's size.
  PerAxis() = default;
  /// The same number for every axis.
  template <std::integral Integer>
  PerAxis(Integer each) : PerAxis(Count(each)) {}
  /// The same number for every axis.
  PerAxis(Count each) : down(each), across(each), rank(1) {}
  /// One number for an image's height and one for its width.
  PerAxis(Count vertical, Count horizontal) : down(vertical), across(horizontal), rank(2) {}
};

}  // namespace traintap
