#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "traintap/detail/diagnosis/score.hpp"
#include "traintap/detail/support/sorted_order.hpp"

namespace traintap::detail::diagnosis {

/// How alike the targets of rows `lag` apart in `order` are: 1 if they are equal, and 0 by chance.
template <class T>
double neighbour_likeness(const Answers<T>& answers, const std::vector<std::size_t>& order,
                          Index lag) {
  double squares = 0;
  for (Index i = lag; i < answers.lines; ++i) {
    for (Index unit = 0; unit < answers.width; ++unit) {
      squares += std::pow(answers.target(order[i], unit) - answers.target(order[i - lag], unit), 2);
    }
  }
  Answers unweighted = answers;
  unweighted.weights.assign(answers.lines, 1);
  const double variance =
      spread_of(unweighted, answers.targets).targets / static_cast<double>(answers.lines);
  return variance > 0 ? 1 - squares / static_cast<double>(answers.lines - lag) / (2 * variance) : 0;
}

/// Whether neighbouring rows of the source have similar targets, as in a time series or in sorted
/// rows.
template <class Run>
bool source_is_ordered(const Run& run, const Answers<double>& answers) {
  const Tensor<Index>& ids = run.rows.row_ids;
  if (answers.lines != ids.size() || ids.size() < 8) return false;
  const auto by_id = sorted_order(ids.size(), [&](auto a, auto b) { return ids[a] < ids[b]; });
  return neighbour_likeness(answers, by_id, 1) > 0.6;
}

}  // namespace traintap::detail::diagnosis
