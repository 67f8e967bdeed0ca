#pragma once

#include <string>

#include "traintap/detail/layers/pooling_base.hpp"
#include "traintap/layers/window.hpp"

namespace traintap {

/// The options of the pooling layers that have a window.
struct PoolingOptions {
  /// How far the window moves between outputs. By default this is the pool's size.
  PerAxis strides{};
  /// `Padding::valid` or `Padding::same`. The added positions are left out of each maximum or mean.
  Padding padding = Padding::valid;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Takes the largest value of each window, for each channel. A row of shape (steps, channels)
/// becomes (steps', channels), where `Padding` explains steps'. A window with a NaN gives NaN. A
/// mask on the input is dropped, with a warning.
template <class T = float>
class MaxPooling1D : public detail::PoolingBase<T, detail::Pooled::maximum> {
 public:
  /// `pool_size` is the number of steps that the window covers.
  explicit MaxPooling1D(Count pool_size = 2, const PoolingOptions& options = {});
};

/// Takes the largest value of each window of an image. A row of shape (height, width, channels)
/// becomes (height', width', channels). It treats NaN and masks as `MaxPooling1D` does.
template <class T = float>
class MaxPooling2D : public detail::PoolingBase<T, detail::Pooled::maximum> {
 public:
  /// `pool_size` is one number for a square window, or `{height, width}`.
  explicit MaxPooling2D(PerAxis pool_size = 2, const PoolingOptions& options = {});
};

/// Takes the mean of each window, for each channel. A row of shape (steps, channels) becomes
/// (steps', channels), where `Padding` explains steps'. With `Padding::same`, the mean is over the
/// positions inside the input. A mask on the input is dropped, with a warning.
template <class T = float>
class AveragePooling1D : public detail::PoolingBase<T, detail::Pooled::average> {
 public:
  /// `pool_size` is the number of steps that the window covers.
  explicit AveragePooling1D(Count pool_size = 2, const PoolingOptions& options = {});
};

/// Takes the mean of each window of an image. A row of shape (height, width, channels) becomes
/// (height', width', channels). It treats padding and masks as `AveragePooling1D` does.
template <class T = float>
class AveragePooling2D : public detail::PoolingBase<T, detail::Pooled::average> {
 public:
  /// `pool_size` is one number for a square window, or `{height, width}`.
  explicit AveragePooling2D(PerAxis pool_size = 2, const PoolingOptions& options = {});
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/pooling-inl.hpp"
#endif
