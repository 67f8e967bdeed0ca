#pragma once

#include "traintap/detail/layers/convolution_base.hpp"
#include "traintap/layers/convolution_options.hpp"
#include "traintap/layers/window.hpp"

namespace traintap {

/// A convolution over sequences. A row of shape (steps, channels) becomes (steps', filters), where
/// `Padding` explains steps'.
///
/// ```cpp
/// model.add(tt::Conv1D(16, 5, {.padding = tt::Padding::causal}));
/// ```
///
/// The weights are "kernel", of shape (kernel_size, channels, filters), and "bias", of shape
/// (filters). There is no dilation and there are no groups. A mask on the input is dropped, with a
/// warning.
template <class T = float>
class Conv1D : public detail::ConvolutionBase<T> {
 public:
  /// `filters` is the number of output channels, and `kernel_size` the number of steps that the
  /// window covers. Both must be at least 1.
  Conv1D(Count filters, Count kernel_size, const ConvolutionOptions& options = {});
};

/// A convolution over images, with the channels last. A row of shape (height, width, channels)
/// becomes (height', width', filters), where `Padding` explains the new lengths.
///
/// ```cpp
/// model.add(tt::Conv2D(32, 3, {.activation = tt::Activation::relu}));
/// model.add(tt::Conv2D(8, {3, 2}, {.strides = 2, .padding = tt::Padding::same}));
/// ```
///
/// The weights are "kernel", of shape (kernel height, kernel width, channels, filters), and "bias",
/// of shape (filters). There is no dilation and there are no groups. A mask on the input is
/// dropped, with a warning.
template <class T = float>
class Conv2D : public detail::ConvolutionBase<T> {
 public:
  /// `filters` is the number of output channels. `kernel_size` is one number for a square window,
  /// or `{height, width}`. All must be at least 1.
  Conv2D(Count filters, PerAxis kernel_size, const ConvolutionOptions& options = {});
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/convolution-inl.hpp"
#endif
