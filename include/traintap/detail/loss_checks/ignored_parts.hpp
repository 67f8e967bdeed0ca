#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/best_answers.hpp"
#include "traintap/detail/value_names.hpp"

// Finds the columns and the kinds of row from which a loss learns nothing.
namespace traintap::detail {

/// Marks each column of the last axis that has a gradient on this batch.
template <class = void>
void mark_reached(const LossSubject& subject, const Fields& batch, std::vector<char>& reached) {
  const LossOutcome outcome = subject.run(batch);
  for (Index i = 0; i < outcome.gradient.size(); ++i) {
    const double derivative = outcome.gradient.data()[i];
    if (derivative != 0 || is_nan(derivative)) reached[to_size(i) % reached.size()] = 1;
  }
}

/// Whether each column of a regression ever gets a gradient. A loss may look only at the worst
/// column or only at the best, so a column without a gradient is also tried as the worst and as the
/// best.
template <class = void>
std::vector<char> reached_columns(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  const Index width = cases.classes();
  std::vector<char> reached(to_size(width), cases.task() == Task::regression ? 0 : 1);
  for (Index column = 0, ignored = 0; column < width; ++column) {
    for (Index seed = 0; seed < 4 + cases.sample().kinds && reached[to_size(column)] == 0; ++seed) {
      const Fields batch = cases.draw(subject.rows, seed);
      const Tensor<double> usual = batch[value_name::y_pred];
      const Tensor<double> aim =
          cases.has_answers() ? cases.answers(batch[value_name::y_true]) : usual;
      mark_reached(subject, batch, reached);
      for (const double step : {0.01, 10.0, -10.0, 1000.0}) {
        const Tensor<double> moved = tabulate(
            usual.shape(), [&](Index i) { return i % width == column ? aim[i] + step : usual[i]; });
        if (reached[to_size(column)] == 0)
          mark_reached(subject, with_field(batch, value_name::y_pred, moved), reached);
      }
    }
    if (reached[to_size(column)] == 0 && ++ignored == 10) break;  // enough to report
  }
  return reached;
}

template <class = void>
std::string find_ignored_column(const LossSubject& subject) {
  const std::vector<char> reached = reached_columns(subject);
  const Index column = std::find(reached.begin(), reached.end(), 0) - reached.begin();
  if (column == std::ssize(reached) || std::count(reached.begin(), reached.end(), 1) == 0)
    return "";
  return str_cat(
      "column ", column,
      " of y_pred never gets a gradient, however wrong it is, so the model would ",
      "not learn it. Look for a slice that is too short or is taken twice, or a weight of 0.",
      shown(subject.cases.draw(1, 0)));
}

/// Whether a row of a binary task has no gradient, and costs as much as a wrong answer even when it
/// is right. A row that the loss leaves out on purpose costs nothing.
template <class = void>
bool is_hopeless(const LossSubject& subject, const Fields& row) {
  const LossCases& cases = subject.cases;
  if (cases.task() != Task::binary || !cases.has_answers() || cases.row_shape().elements() == 1)
    return false;
  const LossOutcome outcome = subject.run(row);
  if (!is_flat(outcome) || subject.differ(outcome.loss, perfect_cost(subject, row))) return false;
  const Tensor<double> mixed =
      tabulate(row[value_name::y_true].shape(), [](Index i) { return static_cast<double>(i % 2); });
  const Fields usual = with_field(row, value_name::y_true, mixed);
  const double right = perfect_cost(subject, usual);
  const double wrong = subject.loss(usual, cases.confident(cases.mistaken(cases.answers(mixed))));
  return subject.differ(right, wrong) && right < wrong && outcome.loss > (right + wrong) / 2;
}

template <class = void>
std::string hopeless_text(const LossSubject& subject, const Fields& row) {
  return str_cat(" costs ", roughly(subject.run(row).loss),
                 ", right or wrong, and has no gradient. If the loss is a ratio, ",
                 "add its smoothing constant to the numerator too.");
}

template <class = void>
std::string find_hopeless_row(const LossSubject& subject) {
  if (subject.options->over_batch || subject.cases.makes_up_targets()) return "";
  for (Index kind = 0; kind < subject.cases.sample().kinds; ++kind) {
    const Fields row = subject.cases.draw(1, kind);
    if (is_hopeless(subject, row))
      return "this row of the sample" + hopeless_text(subject, row) + shown(row);
  }
  return "";
}

}  // namespace traintap::detail
