#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "traintap/detail/blame/unusual_columns.hpp"

namespace traintap::detail {

struct Suspect : SpikeRow {
  /// The position of its step in the window, and of the row in the batch.
  std::size_t place = 0;
  Index row = 0;
  /// Four measures of how far the row stands out, each above 1 for an outlier. They are its
  /// gradient and its loss under unspoiled weights, its gradient within its batch in the run, and
  /// its values.
  std::array<double, 4> oddness{};
  /// The greatest of those.
  double most_odd = 0;
  /// False if it stands out only in the run, which may be because the weights were already spoiled.
  bool odd_anyway = false;
  /// Whether it is among the few whose own harm is measured.
  bool gets_trial = false;
};

/// What is ordinary under unspoiled weights.
struct Ordinary {
  double batch_loss = 0;
  /// A change of the loss that is smaller than this would not be seen among the batches.
  double noise = 0;
  /// The median and the 90th percentile of the rows' losses and gradient norms.
  double row_loss = 0, high_row_loss = 0;
  double norm = 0, high_norm = 0;
};

template <class Figures>
Ordinary find_ordinary(const Figures& steps) {
  std::vector<double> batches, losses, norms;
  for (const auto& step : steps) {
    batches.push_back(step.loss);
    losses.insert(losses.end(), step.losses.begin(), step.losses.end());
    norms.insert(norms.end(), step.norms.begin(), step.norms.end());
  }
  const double usual = quantile(batches, 0.5);
  for (double& loss : batches) loss = or_infinity(std::abs(loss - usual));
  return {usual,
          std::max(3 * quantile(batches, 0.5), std::abs(usual) / 4),
          quantile(losses, 0.5),
          quantile(losses, 0.9),
          quantile(norms, 0.5),
          quantile(norms, 0.9)};
}

template <class T>
std::vector<Suspect> judge_rows(const std::vector<WindowStep<T>>& steps, const Ordinary& usual) {
  const auto times = [](double value, double edge) {
    return value > 0 ? or_infinity(value / (4 * edge)) : 0;
  };
  const ColumnRanges<T> ranges(steps);
  std::vector<Suspect> rows;
  for (std::size_t place = 0; place < steps.size(); ++place) {
    const auto& [record, batch, seen, unspoiled, masks] = steps[place];
    const double in_batch = std::max(2 * quantile(seen.norms, 0.75), usual.high_norm);
    for (Index row = 0; row < batch.size(); ++row) {
      const std::size_t i = to_size(row);
      Suspect one{{batch.row_ids[row], record.step, 0, seen.losses[i], seen.norms[i]}, place, row};
      one.oddness = {times(unspoiled.norms[i], usual.high_norm),
                     times(unspoiled.losses[i] - usual.row_loss,
                           2 * (usual.high_row_loss - usual.row_loss) + usual.noise),
                     is_finite(in_batch) ? times(seen.norms[i], in_batch) : 0,
                     ranges.find(steps[place], row, one.unusual_columns) / 2};
      one.most_odd = *std::max_element(one.oddness.begin(), one.oddness.end());
      one.odd_anyway = std::max({one.oddness[0], one.oddness[1], one.oddness[3]}) > 1;
      rows.push_back(std::move(one));
    }
  }
  return rows;
}

/// Chooses the rows that stand out most by each measure, and all that have both unusual values and
/// a large gradient. The most extreme row up to the spike is always among them.
template <class T>
std::vector<Suspect> find_suspects(const SpikeWindow<T>& window, const Ordinary& usual) {
  constexpr std::size_t most_for_each = 12;
  std::vector<Suspect> rows = judge_rows(window.steps, usual);

  std::size_t oddest = 0;
  for (std::size_t i = 0; i < rows.size() && rows[i].place <= window.spike; ++i) {
    if (rows[i].most_odd > rows[oddest].most_odd) oddest = i;
  }
  rows[oddest].gets_trial = true;
  for (std::size_t by = 0; by < rows[0].oddness.size(); ++by) {
    const auto order = sorted_order(rows.size(), [&](std::size_t a, std::size_t b) {
      return rows[a].oddness[by] > rows[b].oddness[by];
    });
    for (std::size_t i = 0; i < std::min(most_for_each, rows.size()); ++i) {
      if (rows[order[i]].oddness[by] > 1) rows[order[i]].gets_trial = true;
    }
  }
  std::erase_if(rows, [](const Suspect& row) {
    return !row.gets_trial && (row.unusual_columns.empty() || row.oddness[0] <= 1);
  });
  return rows;
}

}  // namespace traintap::detail
