#pragma once

#include <array>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "traintap/core/shape.hpp"
#include "traintap/detail/support/array_readers.hpp"
#include "traintap/detail/support/shape_math.hpp"

namespace traintap {

/// Specialise this to let traintap read another array type `A`. The specialisations for numbers,
/// tensors, Eigen, xtensor and standard containers are built in.
///
/// A specialisation has these static members:
///
/// - `constexpr bool owns_data` says whether moving an `A` carries its numbers along.
/// - `Array view(const A&)` returns the numbers, and may point into its argument.
/// - `Array evaluate(const A&)` returns a copy that owns them. It is needed only if `owns_data` is
///   false.
/// - `Shape shape(const A&)` is optional, for a type whose view is costly to make.
///
/// ```cpp
/// struct Image {
///   tt::Shape shape;
///   std::vector<float> pixels;
/// };
///
/// template <>
/// struct tt::ArrayTraits<Image> {
///   static constexpr bool owns_data = true;
///   static Array view(const Image& image) {
///     return {image.pixels.data(), image.shape, Array::row_major(image.shape)};
///   }
/// };
/// ```
template <class A>
struct ArrayTraits;

/// A type for which `ArrayTraits` is specialised.
template <class A>
concept ArrayLike = requires { ArrayTraits<std::remove_cvref_t<A>>::owns_data; };

/// The parameter type of every function that takes an array. You rarely name it, because any of
/// these converts to it, with elements of any arithmetic type:
///
/// - an Eigen matrix, array or expression, in either storage order;
/// - an xtensor array, view or expression;
/// - a `Tensor`, a standard container of numbers, or a single number;
/// - a vector of arrays, each of which is one row.
///
/// It borrows a named array, which must outlive it, and owns a temporary. `ArrayTraits` adds other
/// types.
class Array {
 public:
  /// The distance between neighbours along each axis, in elements.
  using Strides = std::array<Index, Shape::max_rank>;

  /// Borrows a named array, which must outlive this object. Takes ownership of a temporary, and
  /// evaluates an expression.
  template <ArrayLike A>
  Array(A&& source) : Array(from(std::forward<A>(source))) {}

  /// Refers to strided memory. It is kept alive by `owner` if there is one, and else borrowed.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Array(const Number* data, const Shape& shape, const Strides& strides,
        std::shared_ptr<const void> owner = {})
      : data_(data),
        shape_(shape),
        strides_(strides),
        readers_(detail::readers_of(data)),
        owner_(std::move(owner)) {
    detail::checked_elements(shape, "array");
  }

  /// The strides of row-major memory without gaps.
  static Strides row_major(const Shape& shape);

  /// The lengths of the axes.
  Shape shape() const { return shape_; }

  /// Whether the elements are of type `Number`.
  template <class Number>
  bool holds() const {
    return readers_ == detail::readers_of(static_cast<const Number*>(nullptr));
  }

  /// A pointer to the numbers if they have the type `T` and lie in row-major order without gaps.
  /// Otherwise it is null.
  template <class T>
  const T* contiguous() const {
    return holds<T>() && is_row_major() ? static_cast<const T*>(data_) : nullptr;
  }

  /// Writes every element to `out` in row-major order. `T` is `float`, `double` or `Index`. With
  /// `Index`, a number that is not whole is an error.
  template <detail::TensorElement T>
  void copy_to(T* out) const;

 private:
  template <class A>
  static Array from(A&& source) {
    using Source = std::remove_cvref_t<A>;
    using Traits = ArrayTraits<Source>;
    if constexpr (std::is_lvalue_reference_v<A>) {
      return Traits::view(source);
    } else if constexpr (Traits::owns_data) {
      auto kept = std::make_shared<const Source>(std::forward<A>(source));
      Array array = Traits::view(*kept);
      if (!array.owner_) array.owner_ = std::move(kept);
      return array;
    } else {
      return Traits::evaluate(source);
    }
  }

  Index stride(Index axis) const { return strides_[detail::to_size(axis)]; }

  bool is_row_major() const;

  const void* data_;
  Shape shape_;
  Strides strides_;
  const detail::ArrayReaders* readers_;
  std::shared_ptr<const void> owner_;
};

/// An array under the name by which hooks will read it: `{"x/age", ages}`.
struct NamedArray {
  /// Such as "x", "y_true" or "extra/group".
  std::string name;
  /// The numbers, rows first.
  Array array;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/array-inl.hpp"
#endif
