#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/best_answers.hpp"
#include "traintap/detail/value_names.hpp"

// Finds the constant prediction that minimizes a loss. That is what a model learns to predict for
// inputs that it cannot distinguish.
namespace traintap::detail {

/// With this many sorted targets, the quantile at level i / 200 is target i.
inline constexpr Index constant_rows = 201;

/// A batch in which row i has `targets[i]` in every element.
template <class = void>
Fields batch_of_targets(const LossSubject& subject, const Tensor<double>& targets) {
  const Fields rows = cycled_rows(subject.cases.draw(1, 0), 0, targets.size());
  const Shape shape = rows[value_name::y_true].shape();
  return with_field(rows, value_name::y_true,
                    tabulate(shape, [&, width = shape.elements(1)](Index i) {
                      return targets.data()[i / width];
                    }));
}

/// The best prediction for each element of a row, if all rows get the same one. For probabilities
/// it searches over their logits, and returns those. It is empty if the gradient at `start` gives
/// no direction.
template <class = void>
Tensor<double> best_constant(const LossSubject& subject, const Fields& batch, double start,
                             double step) {
  const Shape shape = batch[value_name::y_pred].shape();
  const Index width = shape.elements(1);
  const bool squash = subject.cases.gives_probabilities();
  const auto run = [&](const Tensor<double>& shared) {
    return subject.run(with_field(batch, value_name::y_pred, tabulate(shape, [&](Index i) {
                                    return squash ? 1 / (1 + std::exp(-shared.data()[i % width]))
                                                  : shared.data()[i % width];
                                  })));
  };
  const Tensor<double> first = Tensor<double>::full({width}, start);
  if (const LossOutcome outcome = run(first); !is_finite(outcome.loss) || is_flat(outcome))
    return {};
  return descend(first, step, std::abs(start) + 100 * step, [&](const Tensor<double>& shared) {
    const LossOutcome outcome = run(shared);
    return tabulate({width}, [&](Index column) {
      double sum = 0;
      for (Index row = 0; is_finite(outcome.loss) && row < shape[0]; ++row)
        sum += outcome.gradient.data()[row * width + column];
      return sum;
    });
  });
}

/// Inverts the link function: for each element of `best`, the target for which that is the best
/// prediction.
template <class = void>
Tensor<double> unlinked(const LossSubject& subject, const Fields& batch,
                        const Tensor<double>& best) {
  const Tensor<double> links = best_predictions(subject, batch);
  if (links.size() == 0) return {};
  const Tensor<double> targets = batch[value_name::y_true];
  return tabulate(best.shape(), [&, width = best.size()](Index column) {
    Index i = column;
    while (i + 2 * width < links.size() && links[i + width] < best[column]) i += width;
    const double share = (best[column] - links[i]) / (links[i + width] - links[i]);
    return targets[i] + share * (targets[i + width] - targets[i]);
  });
}

/// Skewed targets, whose mean lies well above their median, and the best constants for them.
template <class = void>
struct SkewedTrial {
  SkewedTrial(const LossSubject& subject, double low, double high, double power)
      : targets(tabulate({constant_rows},
                         [&](Index i) {
                           const double level = static_cast<double>(i) / (constant_rows - 1);
                           return low + (high - low) * (0.2 * level + 0.8 * std::pow(level, power));
                         })),
        median(targets[constant_rows / 2]),
        slack(2e-4 * (high - low)) {
    const Fields batch = batch_of_targets(subject, targets);
    best = subject.linked ? unlinked(subject, batch, best_constant(subject, batch, 0.1, 0.25))
                          : best_constant(subject, batch, median, (high - low) / 32);
    for (const double target : targets) mean += target / constant_rows;
  }

  bool is_mean(Index i) const { return std::abs(best[i] - mean) < slack; }
  bool is_inside(Index i) const {
    return best[i] > targets[0] && best[i] < targets[constant_rows - 1];
  }
  /// The place of the target that is nearest to the best constant.
  Index place(Index i) const {
    const auto nearer = [&](double a, double b) {
      return std::abs(a - best[i]) < std::abs(b - best[i]);
    };
    return std::min_element(targets.begin(), targets.end(), nearer) - targets.begin();
  }

  Tensor<double> targets;
  double median;
  double mean = 0;
  double slack;
  Tensor<double> best;
};

/// Whether moving all elements of the best constant together costs less. The search moves each by
/// its own derivative, and stalls at the tie if the loss picks some elements of a row, as top_k
/// does.
template <class = void>
bool has_stalled(const LossSubject& subject, const SkewedTrial<>& trial) {
  const Fields batch = batch_of_targets(subject, trial.targets);
  const auto cost = [&](double shift) {
    return subject.loss(batch, tabulate(batch[value_name::y_pred].shape(), [&](Index i) {
                          return trial.best[i % trial.best.size()] + shift;
                        }));
  };
  const double here = cost(0);
  const double beside = std::min(cost(50 * trial.slack), cost(-50 * trial.slack));
  return beside < here && subject.differ(beside, here);
}

/// Names the best constant, such as the mean or the median, if one name fits two sets of targets.
template <class = void>
std::string constant_name(const SkewedTrial<>& a, const SkewedTrial<>& b, Index i) {
  if (!a.is_inside(i) || !b.is_inside(i)) return "outside the range of the targets";
  if (a.is_mean(i) && b.is_mean(i)) return "the mean";
  if (a.place(i) == b.place(i) && std::abs(b.best[i] - b.targets[b.place(i)]) < b.slack) {
    if (a.place(i) == constant_rows / 2) return "the median";
    return str_cat("the ", static_cast<double>(a.place(i)) / (constant_rows - 1), " quantile");
  }
  return str_cat(b.best[i] < b.median ? "below the median"
                 : b.best[i] > b.mean ? "above the mean"
                                      : "between the median and the mean",
                 " of targets with a long upper tail");
}

template <class = void>
std::string regression_constant(const LossSubject& subject) {
  double low = 0.5;
  double high = 20;
  if (!subject.cases.makes_up_targets()) {
    const Tensor<double> given =
        subject.cases.answers(subject.cases.sample().rows[value_name::y_true]);
    low = *std::min_element(given.begin(), given.end());
    high = *std::max_element(given.begin(), given.end());
  }
  if (!is_finite(high - low) || high == low) return "";
  const SkewedTrial<> narrow(subject, low, low + (high - low) / 4, 2);
  const SkewedTrial<> wide(subject, low, high, 5);
  if (narrow.best.size() == 0 || wide.best.size() == 0) return "";
  std::vector<std::string> names;
  for (Index i = 0; i < wide.best.size(); ++i) names.push_back(constant_name(narrow, wide, i));
  const bool at_start = std::count(names.begin(), names.end(), "the median") > 0;
  if (at_start && !subject.linked && has_stalled(subject, wide)) return "";
  if (std::count(names.begin(), names.end(), names[0]) == std::ssize(names))
    return "The best constant answer is " + names[0] +
           (subject.linked ? ", through the link." : ".");
  return names.size() > 10 ? ""
                           : "For each element of a row in turn, the best constant answer is " +
                                 join(names) + ".";
}

template <class = void>
std::string binary_constant(const LossSubject& subject) {
  const Tensor<double> best = best_constant(
      subject, batch_of_targets(subject, Tensor<double>({5}, {0, 0, 1, 0, 0})), 0.1, 0.125);
  if (best.size() == 0) return "";
  const double chance = 1 / (1 + std::exp(-best[0]));
  if (std::abs(chance - 0.2) < 1e-3)
    return "The best constant answer is the mean of the targets, so it rewards calibrated "
           "probabilities.";
  return str_cat("If 0.2 of the targets are 1, the best constant answer is a probability of ",
                 roughly(std::round(1000 * chance) / 1000),
                 ", so it does not reward calibrated probabilities.");
}

template <class = void>
std::string describe_constant(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  if (!cases.has_answers() || cases.is_categorical() || cases.row_shape().elements() > 256)
    return "";
  if (cases.task() == Task::binary) return binary_constant(subject);
  return regression_constant(subject);
}

}  // namespace traintap::detail
