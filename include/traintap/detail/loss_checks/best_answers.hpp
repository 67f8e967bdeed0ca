#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "traintap/detail/check.hpp"
#include "traintap/detail/loss_checks/shrinking.hpp"
#include "traintap/detail/value_names.hpp"

// Finds the predictions that minimize a loss, and the loss at those predictions.
namespace traintap::detail {

/// Moves each element against the sign of its derivative, no further than `limit` from 0. Its step
/// doubles until it passes a minimum or leaves the loss's domain, and then halves. `gradient_at`
/// may return an empty tensor, and then the result is empty too.
template <class = void>
Tensor<double> descend(Tensor<double> point, double step, double limit,
                       const std::function<Tensor<double>(const Tensor<double>&)>& gradient_at) {
  std::vector<double> steps(to_size(point.size()), step);
  std::vector<double> factors(steps.size(), 2);
  const auto is_settled = [&](double own) { return std::abs(own) < 1e-5 * step; };
  for (int round = 0; round < 44 && !std::all_of(steps.begin(), steps.end(), is_settled); ++round) {
    const Tensor<double> gradient = gradient_at(point);
    if (gradient.size() != point.size()) return {};
    double* at = modify(point);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double slope = gradient.data()[i];
      if (is_nan(slope) || std::abs(slope) < 1e-25 || (slope > 0) == (steps[i] > 0)) {
        steps[i] = -steps[i];
        if (round > 0) factors[i] = 0.5;
      }
      steps[i] = std::clamp(steps[i] * factors[i], -limit, limit);
      at[i] = std::clamp(at[i] + steps[i], -limit, limit);
    }
  }
  return point;
}

/// The predictions that minimize a regression loss, if each element's loss has one minimum.
template <class = void>
Tensor<double> best_predictions(const LossSubject& subject, const Fields& batch) {
  const Tensor<double> ideal = subject.cases.answers(batch[value_name::y_true]);

  return descend(Tensor<double>::full(ideal.shape(), 0.1), 0.125, 30 + 10 * largest_size(ideal),
                 [&](const Tensor<double>& y_pred) {
                   return subject.run(with_field(batch, value_name::y_pred, y_pred)).gradient;
                 });
}

/// Whether, in each column, a higher target never has a lower `best`, and some have a higher one.
template <class = void>
bool rises_with(const Tensor<double>& best, const Tensor<double>& targets) {
  const Index width = best.shape().elements(1);
  bool rises = false;
  for (Index i = 0; i < best.size(); ++i) {
    for (Index j = i % width; j < best.size(); j += width) {
      if (is_nan(targets[i] - targets[j]) || targets[i] >= targets[j]) continue;
      const double slack = 1e-3 * (std::abs(best[i]) + std::abs(best[j])) + 1e-5;
      if (best[j] < best[i] - slack) return false;
      rises = rises || best[j] > best[i] + slack;
    }
  }
  return rises;
}

/// Whether a regression's best prediction is not its target but rises with it, as the logarithm of
/// a rate does, while a higher and a lower prediction both cost more.
template <class = void>
bool has_link(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  if (cases.task() != Task::regression || !cases.has_answers()) return false;
  const Index rows = 2 * subject.rows;
  const Fields batch = with_field(cycled_rows(cases.draw(1, 0), 0, rows), value_name::y_true,
                                  cases.draw(rows, 0)[value_name::y_true]);
  const Tensor<double> best = best_predictions(subject, batch);
  if (best.size() == 0 || !rises_with(best, batch[value_name::y_true])) return false;
  const double least = subject.loss(batch, best);
  const double noise = 1e-4 * std::abs(least) + 1e-6 * std::abs(subject.run(batch).loss);
  const auto excess = [&](const Tensor<double>& y_pred) {
    return subject.loss(batch, y_pred) - least;
  };
  const Tensor<double> ideal = cases.answers(batch[value_name::y_true]);
  const auto is_near = [](double a, double b) {
    return std::abs(a - b) <= 0.01 * std::abs(b) + 1e-4;
  };
  if (std::equal(best.begin(), best.end(), ideal.begin(), is_near)) return false;
  const double of_targets = excess(ideal);
  if (!is_finite(least) || (is_finite(of_targets) && of_targets <= noise)) return false;
  for (const double side : {1, -1}) {
    const double long_step = excess(tabulate(best.shape(), [&](Index i) {
      return side * std::max(side * best[i], side * best[(i + best.size() / rows) % best.size()]);
    }));
    // The search also ends at a pole. There, unlike at a minimum, the smallest step raises the loss
    // as much as a long one.
    const double short_step = excess(LossCases::between(best, side * 1e-4, 1 + side * 1e-4));
    if (is_finite(long_step) && (long_step <= noise || short_step > long_step / 4)) return false;
  }
  return true;
}

/// The targets themselves, logits of ±20 for them, or the best predictions through a link.
template <class = void>
Tensor<double> perfect_answer(const LossSubject& subject, const Fields& batch) {
  if (subject.linked) return best_predictions(subject, batch);
  const LossCases& cases = subject.cases;
  const Tensor<double> ideal = cases.answers(batch[value_name::y_true]);
  return cases.task() == Task::regression || cases.gives_probabilities()
             ? ideal
             : cases.with_odds(ideal, 20);
}

template <class = void>
double perfect_cost(const LossSubject& subject, const Fields& batch) {
  return subject.loss(batch, perfect_answer(subject, batch));
}

template <class = void>
std::string find_wrong_perfect_loss(const LossSubject& subject) {
  if (!subject.options->perfect_loss) return "";
  const double wanted =
      require_number("check_loss", "perfect_loss", *subject.options->perfect_loss, true, "finite");
  if (!subject.cases.has_answers()) {
    fail(
        "check_loss: y_true and y_pred differ in shape, so the perfect answer is unknown. Leave "
        "out perfect_loss, ",
        "and give that answer to evaluate_loss.");
  }
  // A guard such as 1e-7 moves the cost a little, compared with that of an ordinary answer.
  const double usual = subject.run(subject.cases.draw(subject.rows, 0)).loss;
  const double allowed = is_finite(usual) ? 2e-3 * std::abs(usual - wanted) : 1e-3;
  const auto is_off = [&](const Fields& batch) {
    return std::abs(subject.run(batch).loss - wanted) > allowed;
  };
  for (Index seed = 0; seed < 4; ++seed) {
    const Fields drawn = subject.cases.draw(subject.rows, seed);
    const Tensor<double> y_pred = perfect_answer(subject, drawn);
    if (y_pred.size() == 0 || !is_off(with_field(drawn, value_name::y_pred, y_pred))) continue;
    Fields batch = with_field(drawn, value_name::y_pred, y_pred);
    if (!subject.options->over_batch) batch = fewest_rows(batch, is_off);
    return str_cat("a perfect answer costs ", roughly(subject.run(batch).loss), ", not ", wanted,
                   ". Check the formula's constants, and where its smoothing is added.",
                   shown(batch));
  }
  return "";
}

}  // namespace traintap::detail
