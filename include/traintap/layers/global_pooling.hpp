#pragma once

#include "traintap/detail/layers/global_pooling_base.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// Takes the largest value of each channel over all steps. A row of shape (steps, channels) becomes
/// (channels), so the number of steps may differ between batches, but must not be 0. Steps that a
/// mask marks as padding are left out, and a row that is all padding gives zeros.
template <class T = float>
class GlobalMaxPooling1D : public detail::GlobalPoolingBase<T, detail::Pooled::maximum> {
 public:
  /// The layer has no weights.
  explicit GlobalMaxPooling1D(const LayerOptions& options = {});
};

/// Takes the largest value of each channel over a whole image. A row of shape (height, width,
/// channels) becomes (channels). It treats sizes and masks as `GlobalMaxPooling1D` does.
template <class T = float>
class GlobalMaxPooling2D : public detail::GlobalPoolingBase<T, detail::Pooled::maximum> {
 public:
  /// The layer has no weights.
  explicit GlobalMaxPooling2D(const LayerOptions& options = {});
};

/// Takes the mean of each channel over all steps. A row of shape (steps, channels) becomes
/// (channels), so the number of steps may differ between batches, but must not be 0. Steps that a
/// mask marks as padding are left out. A row that is all padding gives zeros, where Keras gives
/// NaN.
template <class T = float>
class GlobalAveragePooling1D : public detail::GlobalPoolingBase<T, detail::Pooled::average> {
 public:
  /// The layer has no weights.
  explicit GlobalAveragePooling1D(const LayerOptions& options = {});
};

/// Takes the mean of each channel over a whole image. A row of shape (height, width, channels)
/// becomes (channels). It treats sizes and masks as `GlobalAveragePooling1D` does.
template <class T = float>
class GlobalAveragePooling2D : public detail::GlobalPoolingBase<T, detail::Pooled::average> {
 public:
  /// The layer has no weights.
  explicit GlobalAveragePooling2D(const LayerOptions& options = {});
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/global_pooling-inl.hpp"
#endif
