#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "traintap/core/random.hpp"
#include "traintap/detail/diagnosis/score.hpp"
#include "traintap/detail/value_names.hpp"

// A model that has learned nothing may have had nothing to learn. These functions test the data for
// a relation between inputs and targets.
namespace traintap::detail::diagnosis {

/// The other row of `x` that is nearest to `row`. Repeats of the row itself are passed over.
template <class T>
Index nearest_row(const Tensor<T>& x, Index row) {
  const Index width = x.shape().elements(1);
  Index nearest = row;
  double least = std::numeric_limits<double>::max();
  for (Index other = 0; other < x.shape()[0]; ++other) {
    double distance = 0;
    for (Index i = 0; i < width && distance < least; ++i) {
      const double gap = x.data()[row * width + i] - x.data()[other * width + i];
      distance += gap * gap;
    }
    if (distance > 0 && distance < least) {
      least = distance;
      nearest = other;
    }
  }
  return nearest;
}

/// Whether rows with similar inputs have similar targets. `absent` is weak evidence, because
/// distances mean little if many inputs are irrelevant.
enum class Signal { absent, unclear, present };

template <class Run>
Signal signal_in(const Run& run) {
  const Tensor<double>* x = run.rows.find(value_name::x);
  if (x == nullptr || run.outputs.size() != 1 || run.rows.size() < 200) return Signal::unclear;
  const Answers answers(run.rows, run.outputs[0]);
  if (answers.lines != run.rows.size()) return Signal::unclear;
  const auto distance = [&](Index a, Index b) {
    double sum = 0;
    for (Index unit = 0; unit < answers.width; ++unit) {
      sum += std::abs(answers.target(a, unit) - answers.target(b, unit));
    }
    return sum;
  };
  // A paired test: each row's distance to a random row's targets, less that to its neighbour's.
  const Index count = std::min<Index>(answers.lines, 400);
  double sum = 0;
  double squares = 0;
  for (Index i = 0; i < count; ++i) {
    const Index row = i * answers.lines / count;
    const Index neighbour = nearest_row(*x, row);
    const double gain = distance(row, Random().below(answers.lines, i)) - distance(row, neighbour);
    sum += gain;
    squares += gain * gain;
  }
  const double score = sum / std::sqrt(squares);
  if (score > 3.5) return Signal::present;
  return score < 2 ? Signal::absent : Signal::unclear;
}

}  // namespace traintap::detail::diagnosis
