#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "traintap/detail/diagnosis/answers.hpp"

// How much better than a constant the predictions are. It is measured apart from the loss, whose
// floor and whose value for a constant are not known in general.
namespace traintap::detail::diagnosis {

/// The predictions with the activation that a loss on logits applies to them.
template <class T>
std::vector<double> activated(const Answers<T>& answers, LossExpects expects) {
  std::vector<double> values = answers.predictions;
  if (expects == LossExpects::binary_logits) {
    for (double& value : values) value = 1 / (1 + std::exp(-value));
  }
  if (expects != LossExpects::class_logits) return values;
  for (auto line = values.begin(); line != values.end(); line += answers.width) {
    const auto end = line + answers.width;
    const double largest = *std::max_element(line, end);
    double sum = 0;
    for (auto value = line; value != end; ++value) sum += * value = std::exp(*value - largest);
    for (auto value = line; value != end; ++value) *value /= sum;
  }
  return values;
}

/// Weighted sums over all lines and units, of distances from each unit's mean.
struct Spread {
  double targets = 0;
  double predictions = 0;
  double products = 0;
  double squared_error = 0;
  double absolute_targets = 0;
  double absolute_error = 0;
};

template <class T>
Spread spread_of(const Answers<T>& answers, const std::vector<double>& predictions) {
  const auto each_counted = [&](auto visit) {
    for (Index line = 0; line < answers.lines; ++line) {
      for (Index unit = 0; unit < answers.width && answers.counts(line); ++unit) {
        visit(unit, answers.weights[line], answers.target(line, unit),
              predictions[line * answers.width + unit]);
      }
    }
  };
  double total = 0;
  for (const double weight : answers.weights) total += weight;
  std::vector<double> mean_target(answers.width);
  std::vector<double> mean_prediction(answers.width);
  each_counted([&](Index unit, double weight, double y, double p) {
    mean_target[unit] += y * weight / total;
    mean_prediction[unit] += p * weight / total;
  });
  Spread sums;
  each_counted([&](Index unit, double weight, double y, double p) {
    const double dy = y - mean_target[unit];
    const double dp = p - mean_prediction[unit];
    sums.targets += weight * dy * dy;
    sums.predictions += weight * dp * dp;
    sums.products += weight * dy * dp;
    sums.squared_error += weight * (y - p) * (y - p);
    sums.absolute_targets += weight * std::abs(dy);
    sums.absolute_error += weight * std::abs(y - p);
  });
  return sums;
}

/// Whether the loss has its minimum where the activated predictions equal the targets.
inline bool aims_at_targets(const OutputDescription& output) {
  const std::string& loss = output.loss;
  return loss == "MeanSquaredError" || loss == "MeanAbsoluteError" || loss == "Huber" ||
         loss == "LogCosh" || loss == "KLDivergence" ||
         (loss.ends_with("Crossentropy") && !loss.ends_with("FocalCrossentropy"));
}

/// See `RunSummary::score`. A loss may have its minimum elsewhere than at the targets, as a
/// quantile loss or one with a link function does. The score is then the squared correlation of
/// predictions and targets, with its sign.
template <class T>
std::optional<double> score_of(const Answers<T>& answers, const OutputDescription& output,
                               bool by_correlation = false) {
  const auto is_negative = [](double weight) { return weight < 0; };
  if (answers.lines < 2 ||
      std::any_of(answers.weights.begin(), answers.weights.end(), is_negative)) {
    return std::nullopt;
  }
  const Spread sums = spread_of(answers, activated(answers, output.expects));
  if (!is_finite(sums.squared_error) || !(sums.targets > 1e-12 * sums.absolute_targets)) {
    return std::nullopt;
  }
  if (by_correlation || !aims_at_targets(output)) {
    if (sums.predictions == 0) return 0;
    return sums.products / sums.targets * std::abs(sums.products) / sums.predictions;
  }
  const double squared = 1 - sums.squared_error / sums.targets;
  const bool ignores_outliers =
      output.expects == LossExpects::numbers && output.loss != "MeanSquaredError";
  if (answers.binary || !ignores_outliers) return squared;
  return std::max(squared, 1 - sums.absolute_error / sums.absolute_targets);
}

/// Whether some rows weigh more than others, as with class weights. The best predictions then
/// differ from those for unweighted rows, such as the validation rows.
template <class T>
bool is_weighted(const Batch<T>& rows) {
  const auto is_uneven = [](T weight) { return weight != 0 && weight != 1; };
  return std::any_of(rows.fields.begin(), rows.fields.end(), [&](const auto& field) {
    return is_within(field.name, value_name::sample_weight) &&
           std::any_of(field.values.begin(), field.values.end(), is_uneven);
  });
}

/// The best score among the outputs.
template <class T>
std::optional<double> score_of(const Batch<T>& rows, const std::vector<OutputDescription>& outputs,
                               bool by_correlation = false) {
  std::optional<double> best;
  for (const OutputDescription& output : outputs) {
    const std::optional<double> score = score_of(Answers<T>(rows, output), output, by_correlation);
    if (score && (!best || *score > *best)) best = score;
  }
  return best;
}

}  // namespace traintap::detail::diagnosis
