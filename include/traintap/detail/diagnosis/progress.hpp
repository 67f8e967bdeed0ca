#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "traintap/detail/diagnosis/wording.hpp"
#include "traintap/diagnosis/run_summary.hpp"

// Questions about how far a run has come.
namespace traintap::detail::diagnosis {

/// The mean loss from one fraction of the run so far to another.
template <class Run>
double mean_loss(const Run& run, double from, double to) {
  if (run.losses.empty()) return run.first_loss;
  const auto count = static_cast<double>(run.losses.size());
  const auto first = static_cast<std::size_t>(std::min(from * count, count - 1));
  const auto last = std::max(static_cast<std::size_t>(to * count), first + 1);
  double sum = 0;
  for (std::size_t i = first; i < last; ++i) sum += run.losses[i];
  return sum / static_cast<double>(last - first);
}

template <class Run>
double late_loss(const Run& run) {
  return mean_loss(run, 0.85, 1);
}

/// The fraction by which the loss fell from the run's middle third to its last.
template <class Run>
double late_fall(const Run& run) {
  const double middle = mean_loss(run, 1.0 / 3, 2.0 / 3);
  return middle != 0 ? (middle - mean_loss(run, 2.0 / 3, 1)) / std::abs(middle) : 0;
}

template <class Run>
Index update_count(const Run& run) {
  return run.steps / run.batches_per_update;
}

/// Whether the run is over, and was long enough for its outcome to mean something.
template <class Run>
bool has_outcome(const Run& run) {
  return run.finished && update_count(run) >= 20 && !run.non_finite;
}

/// Whether the score is below `limit`. For a run without a score, whether the loss has stayed about
/// the same.
template <class Run>
bool scores_below(const Run& run, double limit) {
  if (run.score) return *run.score < limit;
  const double early = mean_loss(run, 0, 0.15);
  return run.outputs.empty() && late_loss(run) > early - 0.02 * std::abs(early);
}

template <class Run>
bool ended_below(const Run& run, double limit) {
  return has_outcome(run) && scores_below(run, limit);
}

/// Whether `run.rows` stands for all of the data. The first rows of an unshuffled epoch may not.
template <class Run>
bool rows_are_representative(const Run& run) {
  const Tensor<Index>& ids = run.rows.row_ids;
  return run.epoch_rows || (ids.size() >= 32 && !std::is_sorted(ids.begin(), ids.end()));
}

/// Whether `run.rows` is as it was when the rules were last applied, which spares them a pass over
/// it.
template <class Run>
bool rows_were_examined(const Run& run) {
  return !run.rows_are_new && !run.finished;
}

/// A field of the kernels' summaries, from the smallest to the largest.
template <class Run>
std::vector<double> over_kernels(const Run& run, double WeightSummary::*field) {
  std::vector<double> values;
  for (const WeightSummary& weight : run.weights) {
    if (weight.is_kernel) values.push_back(weight.*field);
  }
  std::sort(values.begin(), values.end());
  return values;
}

/// A phrase such as "After 300 steps the loss is 0.5, from 0.7 at first".
template <class Run>
std::string loss_text(const Run& run) {
  return str_cat("After ", run.steps, " steps the loss is ", figure(late_loss(run)), ", from ",
                 figure(run.first_loss), " at first");
}

}  // namespace traintap::detail::diagnosis
