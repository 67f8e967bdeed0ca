#pragma once

#include <algorithm>
#include <limits>
#include <string_view>

#include "traintap/core/error.hpp"
#include "traintap/core/shape.hpp"

namespace traintap::detail {

/// `shape.elements()` for a shape that comes from the user or from a file. A negative length is an
/// error, and so is a product whose size in bytes would overflow.
inline Index checked_elements(const Shape& shape, std::string_view operation) {
  constexpr Index limit = std::numeric_limits<Index>::max() / 16;
  Index bound = 1;
  for (const Index length : shape) {
    if (length < 0)
      fail(operation, ": shape ", shape, " has a length that is negative or unknown.");
    if (length > limit / bound) fail(operation, ": shape ", shape, " has too many elements.");
    bound *= std::max<Index>(length, 1);
  }
  return shape.elements();
}

/// The index along each axis of the element at row-major position `flat`.
inline Shape unravel(Index flat, const Shape& shape) {
  Shape index;
  for (Index axis = 0; axis < shape.rank(); ++axis) {
    index.push_back(flat / shape.elements(axis + 1) % shape[axis]);
  }
  return index;
}

/// How many of `values` each of `weights` covers. The weights' shape, without any trailing ones,
/// must be a prefix of the values' shape. If it is not, this returns 0.
inline Index values_per_weight(Shape weights, const Shape& values) {
  while (weights.rank() > 1 && weights[-1] == 1) weights = weights.without(-1);
  const bool fits = weights.rank() >= 1 && weights.rank() <= values.rank() &&
                    std::equal(weights.begin(), weights.end(), values.begin());
  return fits ? values.elements(weights.rank()) : 0;
}

}  // namespace traintap::detail
