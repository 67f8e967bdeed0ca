#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "traintap/detail/support/finite.hpp"

namespace traintap::detail {

/// Makes a NaN or any infinity count as the highest of all losses.
template <class T>
double or_infinity(T value) {
  return is_finite(value) ? value : std::numeric_limits<double>::infinity();
}

/// The quantile of `values` at `fraction`. They must not be empty or hold a NaN.
template <class T>
T quantile(std::vector<T> values, double fraction) {
  const auto place = static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), values.begin() + place, values.end());
  return values.begin()[place];
}

}  // namespace traintap::detail
