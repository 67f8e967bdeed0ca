#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "traintap/analysis/prediction_kind.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/index_math.hpp"

// Reads one row's target and prediction as classes.
namespace traintap::detail {

using Numbers = std::span<const double>;

inline bool all_finite(Numbers numbers) {
  return find_non_finite(numbers.data(), std::ssize(numbers)) < 0;
}

inline Index argmax(Numbers numbers) {
  return std::max_element(numbers.begin(), numbers.end()) - numbers.begin();
}

/// Whether the numbers can be probabilities: each from 0 to 1 and, if several, summing to 1.
inline bool is_distribution(Numbers numbers) {
  double sum = 0;
  for (const double number : numbers) {
    if (number < 0 || number > 1) return false;
    sum += number;
  }
  return numbers.size() == 1 || std::abs(sum - 1) < 1e-3;
}

/// The class that a finite target names, for a prediction of `width` numbers: as an index, or as
/// the largest entry of a distribution. A single number is the prediction for class 1 of two.
inline std::optional<Index> label_of(Numbers target, Index width) {
  if (target.size() == 1) {
    const auto classes = static_cast<double>(std::max<Index>(width, 2));
    if (target[0] < 0 || target[0] >= classes || target[0] != std::trunc(target[0])) return {};
    return static_cast<Index>(target[0]);
  }
  if (std::ssize(target) != width || !is_distribution(target)) return {};
  return argmax(target);
}

inline Index predicted_class(Numbers prediction, PredictionKind kind) {
  if (prediction.size() > 1) return argmax(prediction);
  return prediction[0] > (kind == PredictionKind::logits ? 0 : 0.5) ? 1 : 0;
}

/// How well one prediction fits one label.
struct LabelFit {
  double log_probability = 0;
  /// The label's log-probability minus that of the best other class.
  double margin = 0;
};

inline LabelFit label_fit(Numbers prediction, Index label, PredictionKind kind) {
  const bool logits = kind == PredictionKind::logits;
  if (prediction.size() == 1) {
    const std::array both{logits ? 0 : 1 - prediction[0], prediction[0]};
    return label_fit(both, label, kind);
  }
  const double own = prediction[to_size(label)];
  double other = std::numeric_limits<double>::lowest();
  for (Index i = 0; i < std::ssize(prediction); ++i) {
    if (i != label) other = std::max(other, prediction[to_size(i)]);
  }
  if (!logits) {
    // A probability that has underflowed to 0 must not decide a row's mean alone.
    const auto log = [](double p) {
      return std::log(std::max<double>(p, std::numeric_limits<float>::min()));
    };
    return {log(own), log(own) - log(other)};
  }
  const double top = std::max(own, other);
  double sum = 0;
  for (const double logit : prediction) sum += std::exp(logit - top);
  return {own - top - std::log(sum), own - other};
}

/// The mean squared error. A single target is compared with each number of the prediction.
inline double squared_error(Numbers target, Numbers prediction) {
  double sum = 0;
  for (std::size_t i = 0; i < prediction.size(); ++i) {
    const double error = prediction[i] - target[target.size() == 1 ? 0 : i];
    sum += error * error;
  }
  return sum / static_cast<double>(prediction.size());
}

/// A substitute for the loss of one time step: the cross-entropy if the target is the index of one
/// of several classes, and otherwise the mean squared error.
inline double step_loss(Numbers target, Numbers prediction) {
  const bool is_index = target.size() == 1 && prediction.size() > 1;
  const std::optional<Index> label =
      is_index ? label_of(target, std::ssize(prediction)) : std::nullopt;
  if (!label) return squared_error(target, prediction);
  const PredictionKind kind =
      is_distribution(prediction) ? PredictionKind::probabilities : PredictionKind::logits;
  return -label_fit(prediction, *label, kind).log_probability;
}

}  // namespace traintap::detail
