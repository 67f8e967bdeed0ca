#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/shrinking.hpp"

// Checks that a row's loss depends neither on the size of its batch nor on the other rows.
namespace traintap::detail {

/// Finds a place in the batch where rows that have a gradient by themselves never get one.
template <class = void>
std::string ignored_row(const LossSubject& subject, Index row) {
  constexpr Index trials = 32;  // enough for a loss that picks one row of each batch by its value
  std::string evidence;
  for (Index seed = 0; seed < trials; ++seed) {
    const Fields batch = subject.cases.draw(subject.rows, seed);
    const LossOutcome alone = subject.run(cycled_rows(batch, row, 1));
    LossOutcome among = subject.run(batch);
    if (!alone.error.empty() || !among.error.empty()) return "";
    if (is_flat(alone)) continue;
    among.gradient = cycled_rows({.fields = {{"gradient", among.gradient}}}, row, 1)["gradient"];
    if (!is_flat(among)) return "";
    if (!evidence.empty()) continue;
    evidence = str_cat("it works at batch size 1, but of ", subject.rows, " rows, row ", row,
                       " never gets a gradient. Look for a slice of axis 0.", shown(batch));
  }
  return evidence;
}

template <class = void>
bool works(const LossOutcome& outcome) {
  return outcome.error.empty() && is_finite(outcome.loss);
}

/// Whether the loss fails on `rows` rows even if they come from a batch on which it works. If not,
/// the numbers are to blame and not the size.
template <class = void>
bool fails_by_size(const LossSubject& subject, const Fields& working, Index rows) {
  for (Index first = 0; first < std::min<Index>(rows_of(working), 32); ++first) {
    if (works(subject.run(cycled_rows(working, first, rows)))) return false;
  }
  return true;
}

template <class = void>
std::string find_failing_batch_size(const LossSubject& subject) {
  std::vector<Index> working;
  std::vector<Index> failing;
  for (const Index rows : batch_sizes(subject)) {
    (works(subject.run(subject.cases.draw(rows, 0))) ? working : failing).push_back(rows);
  }
  if (working.empty()) return "";
  for (const Index rows : failing) {
    const Fields batch = subject.cases.draw(rows, 0);
    const LossOutcome outcome = subject.run(batch);
    const bool throws = !outcome.error.empty();
    if (!throws && !fails_by_size(subject, subject.cases.draw(working.back(), 0), rows)) continue;
    return str_cat("it works at batch sizes ", join(working), " but not at ", rows,
                   throws ? ", where it fails with " + outcome.error
                          : ", where " + outcome.non_finite_cause + ".",
                   "\nThe last batch may have any size, so read lengths from shape(), and reduce ",
                   "with keepdims.", shown(batch));
  }
  const std::string first = ignored_row(subject, 0);
  return first.empty() ? ignored_row(subject, subject.rows - 1) : first;
}

template <class = void>
bool row_differs(const LossSubject& subject, const Tensor<double>& a, const Tensor<double>& b,
                 Index row) {
  if (a.shape() != b.shape()) return false;
  const Index width = a.shape().elements(1);
  for (Index i = row * width; i < (row + 1) * width; ++i) {
    if (subject.differ(a[i], b[i])) return true;
  }
  return false;
}

/// A scalar loss may be any function of sums over the batch, as a root mean square is. It leaks if
/// a row's terms depend on the other rows, or if a row has no gradient without them.
template <class = void>
bool row_leaks(const LossSubject& subject, const LossOutcome& a, const LossOutcome& b, Index row,
               bool flat_alone) {
  if (!a.error.empty() || !b.error.empty()) return false;
  bool values_differ = false;
  for (std::size_t i = 0; i < std::min(a.row_values.size(), b.row_values.size()); ++i) {
    values_differ |= row_differs(subject, a.row_values[i], b.row_values[i], row);
  }
  const bool gradients_differ = row_differs(subject, a.gradient, b.gradient, row);
  return a.is_scalar ? gradients_differ && (values_differ || flat_alone)
                     : gradients_differ || values_differ;
}

template <class = void>
std::string find_leaking_rows(const LossSubject& subject) {
  if (subject.options->over_batch) return "";
  bool flat_alone = true;
  for (Index seed = 0; seed < 8; ++seed) {
    flat_alone = flat_alone && is_flat(subject.run(subject.cases.draw(1, seed)));
  }
  for (const Index rows : batch_sizes(subject)) {
    for (Index trial = 0; rows > 1 && trial < 4; ++trial) {
      const Index row = trial % 2 == 0 ? 0 : rows - 1;
      const Fields batch = subject.cases.draw(rows, trial);
      Fields other = subject.cases.draw(rows, trial + 1);
      for (auto& [name, values] : other.fields) values = with_row_of(values, batch[name], row);
      const LossOutcome before = subject.run(batch);
      LossOutcome after = subject.run(other);
      if (after.ignored_share != before.ignored_share) {
        // An ignore_class scales all rows by the fraction of labels that count, so keep the labels.
        other = with_field(other, value_name::y_true, batch[value_name::y_true]);
        after = subject.run(other);
      }
      if (!row_leaks(subject, before, after, row, flat_alone)) continue;
      return str_cat(
          "the cost or the gradient of row ", row, " changed when only the other rows did. ",
          "Look for a reduction or a softmax over axis 0 or over all elements, where axis ",
          "-1 was meant. If the rows are meant to interact, set over_batch. Compare", shown(batch),
          "\nwith", shown(other));
    }
  }
  return "";
}

/// Whether the last three losses, each of four times as many rows as the one before, show no sign
/// of converging.
template <class = void>
bool keeps_changing(const std::vector<double>& costs, double noise) {
  const double* last = &costs.back();
  const double earlier_change = std::abs(last[-1] - last[-2]);
  const double change = std::abs(last[0] - last[-1]);
  const bool vanishes =
      std::abs(last[0]) < 0.6 * std::abs(last[-1]) && std::abs(last[-1]) < 0.6 * std::abs(last[-2]);
  return is_finite(earlier_change + change) && change > noise * std::abs(last[0]) + 1e-12 &&
         (change > 0.6 * earlier_change || vanishes);
}

/// Repeating a batch must not change the cost of independent rows at all. Any other loss must
/// settle in the end, as one with a smoothing constant does.
template <class = void>
std::string scaling_of(const LossSubject& subject, const Fields& batch, bool independent) {
  const double noise = subject.in_float() ? 1e-4 : 1e-9;
  std::vector<double> costs;
  for (Index rows = rows_of(batch); costs.size() < 3 || keeps_changing(costs, noise); rows *= 4) {
    const bool is_large = rows > 2048 || rows * subject.cases.row_shape().elements() > 1 << 20;
    if (costs.size() >= 3 && is_large) break;
    costs.push_back(subject.run(cycled_rows(batch, 0, rows)).loss);
  }
  const bool moves = std::abs(costs[1] - costs[0]) > noise * std::abs(costs[0]) + 1e-12;
  if (!(independent && moves) && !keeps_changing(costs, noise)) return "";
  return str_cat(
      "these rows once, 4 times over, 16 times and so on cost ", join(costs), ". Return one ",
      "value for each row, or their mean, and do not divide by the batch size. If the rows are ",
      "meant to interact, set over_batch.", shown(batch));
}

template <class = void>
std::string find_scaling_with_batch(const LossSubject& subject) {
  if (subject.options->over_batch) return "";
  const Fields batch = subject.cases.draw(subject.rows, 0);
  if (scaling_of(subject, batch, !subject.run(batch).is_scalar).empty()) return "";
  const bool independent = !subject.run(batch).is_scalar && find_leaking_rows(subject).empty();
  std::string evidence = scaling_of(subject, batch, independent);
  if (evidence.empty()) return "";
  const std::string of_one = scaling_of(subject, cycled_rows(batch, 0, 1), independent);
  return of_one.empty() ? evidence : of_one;
}

}  // namespace traintap::detail
