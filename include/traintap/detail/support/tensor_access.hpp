#pragma once

#include <utility>

#include "traintap/core/shape.hpp"
#include "traintap/detail/support/buffer.hpp"
#include "traintap/fwd.hpp"

namespace traintap::detail {

/// The shape of an empty tensor. Copying it is faster than building it.
inline constexpr Shape no_elements{0};

/// The library's access to the buffer behind a `Tensor`.
struct TensorAccess {
  template <class T>
  static Tensor<T> make(Buffer buffer, const Shape& shape) {
    return {std::move(buffer), shape};
  }
  template <class T>
  static const Buffer& buffer(const Tensor<T>& tensor) {
    return tensor.buffer_;
  }
  template <class T>
  static T* overwrite(Tensor<T>& tensor, const Shape& shape) {
    T* data = tensor.buffer_.template overwrite<T>(shape.elements());
    tensor.shape_ = shape;
    return data;
  }
  template <class T>
  static void clear(Tensor<T>& tensor) {
    tensor.buffer_.reset();
    tensor.shape_ = no_elements;
  }
  template <class T>
  static T* modify(Tensor<T>& tensor) {
    return tensor.buffer_.template modify<T>(tensor.size());
  }
};

/// Gives `tensor` the `shape` and returns its memory, to be filled. No other handle sees the
/// writes. Nothing is allocated if there is no other handle and the memory is large enough.
template <class T>
T* overwrite(Tensor<T>& tensor, const Shape& shape) {
  return TensorAccess::overwrite(tensor, shape);
}

/// The numbers of `tensor`, to be changed in place. Other handles keep the old numbers.
template <class T>
T* modify(Tensor<T>& tensor) {
  return TensorAccess::modify(tensor);
}

}  // namespace traintap::detail
