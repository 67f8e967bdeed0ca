#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "traintap/core/random.hpp"
#include "traintap/detail/loss_checks/batches.hpp"
#include "traintap/detail/support/sorted_order.hpp"

// Sorts the user's sample into a canonical order, so that no result depends on the order it came
// in.
namespace traintap::detail {

/// Real rows. The first `kinds` of them are the most unusual, such as an empty mask or a censored
/// time, so that even a few rows drawn from the start hold every kind.
struct Sample {
  Fields rows{};
  Index kinds = 0;
};

/// Whether row `a` comes before row `b` if their bits are read as text, which also orders NaNs.
template <class = void>
bool row_precedes(const Fields& rows, Index a, Index b) {
  for (const auto& field : rows.fields) {
    const Index width = field.values.shape().elements(1);
    for (Index i = 0; i < width; ++i) {
      const auto left = std::bit_cast<std::uint64_t>(field.values.data()[a * width + i]);
      const auto right = std::bit_cast<std::uint64_t>(field.values.data()[b * width + i]);
      if (left != right) return left < right;
    }
  }
  return false;
}

/// Adds the rows with the least and the greatest sum of the elements from `first` to `end`. A NaN
/// counts as the greatest.
template <class = void>
void add_extreme_rows(const Tensor<double>& values, Index first, Index end,
                      std::vector<Index>& places) {
  const Tensor<double> sums = tabulate({values.shape()[0]}, [&](Index row) {
    double sum = 0;
    for (Index i = first; i < end; ++i) sum += values.data()[row * values.shape().elements(1) + i];
    return sum;
  });
  const auto below = [](double a, double b) { return !is_nan(a) && (is_nan(b) || a < b); };
  for (const double* found : {std::min_element(sums.begin(), sums.end(), below),
                              std::max_element(sums.begin(), sums.end(), below)}) {
    const Index place = found - sums.begin();
    if (std::find(places.begin(), places.end(), place) == places.end()) places.push_back(place);
  }
}

template <class = void>
Sample ordered_sample(const Fields& given) {
  const Index count = rows_of(given);
  if (count == 0) return {};
  const auto sorted = sorted_order(to_size(count), [&](std::size_t a, std::size_t b) {
    return row_precedes(given, static_cast<Index>(a), static_cast<Index>(b));
  });
  std::vector<Index> places = Random().permutation(count);
  for (Index& place : places) place = static_cast<Index>(sorted[to_size(place)]);
  const Fields shuffled = picked_rows(given, places);

  places.clear();
  for (const auto& field : shuffled.fields) {
    const Index width = field.values.shape().elements(1);
    add_extreme_rows(field.values, 0, width, places);
    if (width < 2) continue;
    for (const Index i : spread_positions(width)) add_extreme_rows(field.values, i, i + 1, places);
  }
  const Index kinds = std::ssize(places);
  for (Index row = 0; row < count; ++row) {
    if (std::count(places.begin(), places.begin() + kinds, row) == 0) places.push_back(row);
  }
  return {picked_rows(shuffled, places), kinds};
}

}  // namespace traintap::detail
