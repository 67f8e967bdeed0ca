#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <ostream>
#include <string>
#include <utility>

#include "traintap/core/array.hpp"
#include "traintap/core/print.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/detail/support/array_traits.hpp"
#include "traintap/detail/support/buffer.hpp"
#include "traintap/detail/support/tensor_access.hpp"
#include "traintap/detail/support/xtensor.hpp"
#include "traintap/fwd.hpp"

namespace traintap {

/// A read-only array of numbers in row-major order. Hooks, snapshots and batches return their
/// values as tensors.
///
/// A tensor is a cheap handle to shared memory. It never dangles and never changes, because the
/// library reuses a buffer only while nobody else holds it. So you may keep one for as long as you
/// like, on any thread. To compute with it, use `matrix()` or `xarray()`.
///
/// ```cpp
/// const tt::Tensor<> t({2, 3}, {1, 2, 3, 4, 5, 6});
/// std::cout << t.shape() << ' ' << t(1, 0) << '\n';  // (2, 3) 4
/// std::cout << t.matrix().rowwise().sum() << '\n';  // 6 and 15
/// ```
///
/// `T` is `float`, which is the default, `double` or `Index`. A tensor has at most 8 axes.
template <class T>
class Tensor {
 public:
  /// The type of an element.
  using value_type = T;
  /// The Eigen type that `matrix()` maps.
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  /// An empty tensor, of shape (0,).
  Tensor() = default;

  /// A copy refers to the same numbers.
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;

  /// A move leaves `other` empty, of shape (0,).
  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    shape_ = std::exchange(other.shape_, Shape{0});
    return *this;
  }

  ~Tensor() = default;

  /// Copies any array, and converts its numbers to `T`.
  explicit Tensor(const Array& array);

  /// From numbers in row-major order, which must fill `shape`: `Tensor<>({2, 2}, {1, 2, 3, 4})`.
  Tensor(const Shape& shape, std::initializer_list<T> values);

  /// A tensor whose elements all equal `value`.
  static Tensor full(const Shape& shape, double value);

  /// The lengths of the axes.
  const Shape& shape() const& { return shape_; }
  /// The lengths of a temporary tensor's axes, as a copy that cannot dangle.
  Shape shape() const&& { return shape_; }

  /// The number of elements.
  Index size() const { return shape_.elements(); }

  /// The numbers in row-major order. The pointer is valid while any tensor holds them.
  const T* data() const { return buffer_.data<T>(); }
  /// The first number, so that a loop can go over all of them.
  const T* begin() const { return data(); }
  /// The position after the last number.
  const T* end() const { return data() + size(); }

  /// The element at a row-major position. A position outside the tensor is an error.
  T operator[](Count flat) const {
    if (flat < 0 || flat >= size()) throw_bad_position(flat);
    return buffer_.at<T>(flat);
  }

  /// The element at one index for each axis. An index outside its axis is an error.
  template <std::convertible_to<Count>... Indices>
  T operator()(Indices... indices) const {
    return element(Shape{Count(indices)...});
  }

  /// The same numbers, without a copy, under another shape. It must have as many elements.
  Tensor reshaped(const Shape& shape) const;

  /// An Eigen view with the first axis as its rows and all other axes as its columns.
  ///
  /// The view is valid only while some tensor holds these numbers. So to use it after a hook has
  /// returned, keep the tensor: `auto m = e.x().matrix()` dangles once the step ends.
  [[gnu::always_inline]] Eigen::Map<const Matrix> matrix() const {
    return {data(), shape_.elements(0, 1), shape_.elements(1)};
  }

  /// A copy as an xtensor array, to compute on.
  [[gnu::always_inline]] xt::xarray<T> xarray() const {
    return detail::result_array<T>(
        [&](auto allocate) { std::copy(begin(), end(), allocate(shape_)); });
  }

  /// Returns the text that `<<` prints, with other options. `to_string(tt::in_full)` shows every
  /// element.
  std::string to_string(const PrintOptions& options = {}) const;

  /// Whether the shapes and all numbers are equal.
  friend bool operator==(const Tensor& a, const Tensor& b) {
    return a.shape_ == b.shape_ && std::equal(a.begin(), a.end(), b.begin());
  }

  /// Prints as NumPy does. Above 1,000 elements, only the ends of each axis are shown.
  friend std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
    return out << tensor.to_string();
  }

 private:
  friend detail::TensorAccess;

  Tensor(detail::Buffer buffer, const Shape& shape) : buffer_(std::move(buffer)), shape_(shape) {}

  T element(const Shape& index) const {
    bool inside = index.rank() == shape_.rank();
    Index flat = 0;
    for (Index axis = 0; inside && axis < index.rank(); ++axis) {
      inside = index[axis] >= 0 && index[axis] < shape_[axis];
      if (inside) flat = flat * shape_[axis] + index[axis];
    }
    if (!inside) throw_bad_index(index);
    return buffer_.at<T>(flat);
  }

  [[noreturn, gnu::cold]] void throw_bad_position(Index flat) const;
  [[noreturn, gnu::cold]] void throw_bad_index(Shape index) const;

  detail::Buffer buffer_;
  Shape shape_{0};
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/tensor-inl.hpp"
#endif
