#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/best_answers.hpp"
#include "traintap/detail/value_names.hpp"

// Says how the cost of one row rises as its answer gets worse in either of two ways.
namespace traintap::detail {

/// One direction in which a prediction can move away from the right answer.
struct Slope {
  /// Completes "... 1 too high" for a regression, and otherwise names the mistake.
  std::string side;
  /// The cost above that of the right answer, at an error or at wrong log-odds of this size.
  std::function<double(double)> rise;
};

/// The first element of the prediction moves up, or down. If the right answer is unknown, the
/// targets move away from predictions of 0.
template <class = void>
std::vector<Slope> regression_slopes(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  Fields row = cases.draw(1, 1);
  if (cases.makes_up_targets()) {  // Positive ones, which every loss takes.
    row = with_field(row, value_name::y_true, LossCases::between(row[value_name::y_true], 3, 3.5));
  }
  const bool known = cases.has_answers();
  const Tensor<double> right = known ? perfect_answer(subject, row)
                                     : Tensor<double>::full(row[value_name::y_pred].shape(), 0);
  if (right.size() == 0) return {};
  const auto cost = [&subject, row, right, known](double error) {
    if (known) return subject.loss(row, with_element(right, 0, right[0] + error));
    return subject.loss(
        with_field(row, value_name::y_true, with_element(row[value_name::y_true], 0, -error)),
        right);
  };
  return {{"too high", [cost, least = cost(0)](double size) { return cost(size) - least; }},
          {"too low", [cost, least = cost(0)](double size) { return cost(-size) - least; }}};
}

/// The first element of a binary answer is missed, or the first or the last class.
template <class = void>
std::vector<Slope> class_slopes(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  const Fields drawn = cases.draw(1, 1);
  std::vector<Slope> slopes;
  for (const Index label : {cases.is_categorical() ? cases.classes() - 1 : 1, Index{0}}) {
    const Tensor<double> y_true =
        cases.is_categorical()
            ? cases.labelled(1, [=](Index) { return label; })
            : with_element(drawn[value_name::y_true], 0, static_cast<double>(label));
    const Fields row = with_field(drawn, value_name::y_true, y_true);
    const Tensor<double> ideal = cases.answers(y_true);
    const auto rise = [&subject, row, ideal,
                       least = subject.loss(row, cases.with_odds(ideal, 4))](double size) {
      const LossCases& own = subject.cases;
      const Tensor<double> wrong = own.with_odds(own.mistaken(ideal), size);
      return subject.loss(row, own.is_categorical()
                                   ? wrong
                                   : with_element(own.with_odds(ideal, 4), 0, wrong[0])) -
             least;
    };
    slopes.push_back({str_cat("missing a target of class ", label), rise});
  }
  return slopes;
}

template <class = void>
std::string describe_symmetry(const std::vector<Slope>& slopes, bool regression) {
  for (const double size : {1.0, 0.25, 2.5, 10.0}) {
    const double a = slopes[0].rise(size);
    const double b = slopes[1].rise(size);
    if (!is_finite(a + b) || (size == 10 && a == 0 && b == 0)) return "";
    if (std::abs(a - b) <= 2e-3 * (std::abs(a) + std::abs(b))) continue;
    const std::string lead = regression ? str_cat("a prediction that is ", size, " ") : "";
    return str_cat("It is not symmetric: ", lead, slopes[0].side, " adds ", roughly(a),
                   " to a row's cost, and ", lead, slopes[1].side, " adds ", roughly(b), ".");
  }
  return str_cat("It is symmetric: ", regression ? "a prediction " : "", slopes[0].side,
                 " costs as much as ", regression ? "one " : "", slopes[1].side, ".");
}

/// How the cost grows from `size` to four times that, as an adverb; empty if it does not.
template <class = void>
std::string growth_from(const Slope& slope, double size) {
  const double middle = slope.rise(2 * size);
  const double first = middle - slope.rise(size);
  const double second = slope.rise(4 * size) - middle;
  if (!is_finite(first) || first <= 0 || is_nan(second) || second <= 0) return "";
  const double power = is_finite(second) ? std::log2(second / first) : 100;
  if (power < -0.25) return "";
  if (power < 0.25) return "logarithmically";
  if (power > 8) return "exponentially";
  if (std::abs(power - 1) < 0.1) return "linearly";
  return std::abs(power - 2) < 0.1 ? "quadratically"
                                   : "with the power " + roughly(std::round(10 * power) / 10);
}

/// The size, from 0.001 to `limit`, at which the cost has first risen by more than `level`.
template <class = void>
double size_at(const Slope& slope, double level, double limit) {
  double low = 1e-3;
  for (int step = 0; step < 14; ++step) {
    const double middle = std::sqrt(low * limit);
    (slope.rise(middle) > level ? limit : low) = middle;
  }
  return limit;
}

template <class = void>
bool is_bounded(const Slope& slope, double limit) {
  const double top = slope.rise(limit);
  return is_finite(top) && top > 0 && std::abs(slope.rise(0.6 * limit) - top) < 0.005 * top;
}

/// What one side of a regression does. Each clause completes "It ...".
template <class = void>
std::vector<std::string> regression_clauses(const LossSubject& subject, const Slope& slope) {
  constexpr double limit = 1000;
  const bool known = subject.cases.has_answers();
  const double top = slope.rise(limit);
  const bool bounded = is_bounded(slope, limit);
  const std::string small = known ? growth_from(slope, 0.01) : "";
  const std::string large =
      bounded || is_nan(top) ? "" : growth_from(slope, is_finite(top) ? 200 : 10);
  std::vector<std::string> clauses;
  if (known && top > 0 && slope.rise(0.01) == 0 && !subject.in_float()) {
    clauses.push_back("is flat for errors up to " + roughly(size_at(slope, 0, limit)));
  }
  if (!small.empty())
    clauses.push_back("grows " + small +
                      (small == large ? " with the error" : " for small errors"));
  if (!large.empty() && large != small)
    clauses.push_back((small.empty() ? "grows " : "") + large + " for large errors");
  if (bounded) {
    clauses.push_back(str_cat("goes flat far from the target, from an error of about ",
                              roughly(size_at(slope, 0.99 * top, limit)),
                              known ? "" : " if y_pred is 0"));
  }
  return clauses;
}

/// The same for a classification.
template <class = void>
std::vector<std::string> class_clauses(const LossSubject& subject, const Slope& slope) {
  constexpr double limit = 32;
  std::vector<std::string> clauses;
  if (const std::string growth = growth_from(slope, 3.5); !growth.empty()) {
    clauses.push_back("grows " + growth + " with the log-odds of a wrong answer");
  }
  if (!is_bounded(slope, limit)) return clauses;
  const double size = size_at(slope, 0.99 * slope.rise(limit), limit);
  clauses.push_back(subject.cases.gives_probabilities()
                        ? "goes flat once the right answer's probability is below about " +
                              roughly(1 / (1 + std::exp(size)))
                        : "goes flat once a wrong logit is beyond about " + roughly(size));
  return clauses;
}

template <class = void>
std::vector<std::string> describe_growth(const LossSubject& subject) {
  const bool regression = subject.cases.task() == Task::regression;
  const bool known = subject.cases.has_answers();
  if (!regression && !known) return {};
  const std::vector<Slope> slopes = regression ? regression_slopes(subject) : class_slopes(subject);
  if (slopes.empty()) return {};
  std::vector<std::string> texts;
  for (const Slope& slope : slopes) {
    std::string& text = texts.emplace_back();
    for (const std::string& clause :
         regression ? regression_clauses(subject, slope) : class_clauses(subject, slope)) {
      text += (text.empty() ? "" : " and ") + clause;
    }
  }
  std::vector<std::string> notes{known ? describe_symmetry(slopes, regression) : ""};
  const bool alike = texts[0] == texts[1];
  for (std::size_t i = 0; i < (alike ? 1U : 2U); ++i) {
    const std::string lead =
        alike ? "It "
              : str_cat("For ", regression ? "a prediction that is " : "", slopes[i].side, ", it ");
    if (!texts[i].empty()) notes.push_back(lead + texts[i] + ".");
  }
  return notes;
}

}  // namespace traintap::detail
