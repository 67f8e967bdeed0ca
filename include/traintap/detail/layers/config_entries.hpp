#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "traintap/core/shape.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/detail/support/tensor_access.hpp"

// Stores shapes and enumerators as entries of a `State`. An entry that is read may come from a
// damaged file.
namespace traintap::detail {

inline Tensor<Index> lengths_of(const Shape& shape) {
  Tensor<Index> lengths;
  std::copy(shape.begin(), shape.end(), overwrite(lengths, {shape.rank()}));
  return lengths;
}

/// Reads a shape, whose lengths may be `any`.
inline Shape read_shape(const State& state, std::string_view name) {
  Shape shape;
  Shape smallest;
  for (const Index length : state.tensor<Index>(name)) {
    shape.push_back(length);
    smallest.push_back(length == any ? 1 : length);
  }
  checked_elements(smallest, name);
  return shape;
}

/// The enumerator whose position among `names` is that of the entry's text.
template <class Enum, class Names>
Enum read_choice(const State& state, std::string_view name, const Names& names) {
  const std::string text = state.text(name);
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) fail("there is no ", name, " \"", text, "\". Use a newer traintap.");
  return static_cast<Enum>(found - names.begin());
}

}  // namespace traintap::detail
