#pragma once

#include <algorithm>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap::detail {

/// Tells which numbers of a value are padding. None is if the mask is null or does not fit.
template <class T>
class PaddedSteps {
 public:
  /// `mask` must outlive this object.
  PaddedSteps(const Tensor<T>* mask, const Shape& value)
      : mask_(mask), width_(mask != nullptr ? values_per_weight(mask->shape(), value) : 0) {}

  bool has_mask() const { return width_ > 0; }

  /// `place` is a row-major position in the value.
  bool contains(Index place) const { return has_mask() && (*mask_)[place / width_] == 0; }

  void fill(Tensor<T>& value, T filler) const {
    for (Index step = 0; has_mask() && step < mask_->size(); ++step) {
      if ((*mask_)[step] == 0) std::fill_n(modify(value) + step * width_, width_, filler);
    }
  }

 private:
  const Tensor<T>* mask_;
  Index width_;
};

}  // namespace traintap::detail
