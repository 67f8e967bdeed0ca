#pragma once

#include <filesystem>
#include <type_traits>

#include "traintap/core/array.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/formats/element_type.hpp"
#include "traintap/detail/formats/npy_element.hpp"

namespace traintap {
namespace detail {
/// `contiguous` points to the array's numbers if they can be written as they are, and else is null.
void write_erased_npy(const std::filesystem::path& path, const Array& array, ElementType type,
                      const void* contiguous);
}  // namespace detail

/// Reads the array in a file from `numpy.save`, and converts it to `T`: `float`, `double` or
/// `Index`.
///
/// The file may hold booleans, integers of 8 to 64 bits, float16, float32, float64 or this
/// machine's long double. It may have either byte order, C or Fortran layout, and the format
/// version 1, 2 or 3. A number that `Index` cannot hold exactly is an error.
///
/// So are a damaged file, complex numbers, text, objects, records, more than 8 axes and an .npz
/// archive. To train on a file that is larger than memory, use `stream_npy`.
template <class T = float>
Tensor<T> read_npy(const std::filesystem::path& path);

/// Saves any array for `numpy.load`, in its own element type and in C layout. A long double is
/// written as float64. If this fails, a file that was at `path` stays as it was.
template <class A>
  requires std::is_convertible_v<const A&, Array>
void write_npy(const std::filesystem::path& path, const A& values) {
  using Number = decltype(detail::saved_element<A>());
  const Array array(values);
  detail::write_erased_npy(path, array, detail::ElementType::of<Number>(),
                           array.contiguous<Number>());
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/io/npy-inl.hpp"
#endif
