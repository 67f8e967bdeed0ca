#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "traintap/detail/blame/spike_suspects.hpp"

namespace traintap::detail {

/// How a trial differs from the run. It never sets the weights and gradients that callbacks did.
struct Trial {
  /// Whether the suspects are left out, all but `kept`. Those after the spike always are.
  bool without_suspects = false;
  const Suspect* kept = nullptr;
  /// The position in the window of a step whose update is left out.
  std::size_t skipped = no_position;
  double highest_rate = std::numeric_limits<double>::infinity();
};

struct TrialResult {
  /// The highest loss of ordinary rows, from the spike's step to the end of the window.
  double peak = 0;
  /// The loss of the batch that the trial had at the spike's step.
  double at_spike = 0;
};

/// Trains a window's steps again, with changes. A row that is left out is replaced by a copy of an
/// ordinary row. Unlike a weight of 0, that also removes a NaN and the row's effect on batch
/// statistics.
template <class T>
class SpikeTrials {
 public:
  SpikeTrials(TrainerState<T>& trainer, SpikeWindow<T>& window)
      : trainer_(trainer), window_(window) {
    window.start->restore();
    judge(measure_rows());
    // A bad row of an earlier epoch may have spoiled even the first weights.
    run({.without_suspects = true});
    const std::vector<RowFigures> later = measure_rows();
    const Ordinary then = find_ordinary(later);
    if (then.batch_loss + 2 * then.noise < usual.batch_loss) judge(later);
  }

  Ordinary usual;
  std::vector<Suspect> suspects;

  /// Chooses the ordinary rows on which trials are measured: those of the steps from `last`
  /// backwards. Returns their loss under the first weights.
  double choose_ordinary_rows(std::size_t last) {
    Index rows = 0;
    for (std::size_t place = last + 1; place-- > 0 && rows < 64;) {
      if (const auto batch =
              batch_without(place, [](const Suspect& row) { return row.odd_anyway; })) {
        rows += ordinary_.emplace_back(*batch).size();
      }
    }
    if (ordinary_.empty()) ordinary_.push_back(window_.steps[last].batch);
    window_.start->restore();
    return ordinary_loss();
  }

  TrialResult run(const Trial& trial) {
    window_.start->restore();
    TrialResult result{std::numeric_limits<double>::lowest(), usual.batch_loss};
    for (std::size_t place = 0;; ++place) {
      const bool begins_epoch =
          place > 0 && place < window_.steps.size() && window_.steps[place].record.batch == 0;
      if (begins_epoch) trainer_.optimizer->flush(trainer_.model.weights());
      if (place >= window_.spike && !ordinary_.empty())
        result.peak = std::max(result.peak, ordinary_loss());
      if (place == window_.steps.size()) return result;
      const RecordedStep& record = window_.steps[place].record;
      const auto batch = batch_without(place, [&](const Suspect& row) {
        return &row != trial.kept && (trial.without_suspects || place > window_.spike);
      });
      if (!batch) continue;
      const Var<T> loss = forward(*batch, {.training = true, .step = record.step});
      if (place == window_.spike) result.at_spike = or_infinity(*node_of(loss).data);
      if (!record.updated || place == trial.skipped) continue;
      tape_.backward(loss);
      trainer_.optimizer->set_learning_rate(std::min(record.learning_rate, trial.highest_rate));
      trainer_.optimizer->update(trainer_.model.weights(), tape_);
    }
  }

 private:
  Var<T> forward(const Batch<T>& batch, const TapeOptions& options) {
    tape_.begin(options);
    trainer_.model.feed(tape_, batch);
    trainer_.model.forward(tape_);
    return trainer_.loss(tape_);
  }

  /// Measures the rows under the present weights, without dropout.
  std::vector<RowFigures> measure_rows() {
    std::vector<RowFigures> figures;
    for (const WindowStep<T>& step : window_.steps) {
      tape_.backward(forward(step.batch, {}));
      figures.push_back(row_figures(loop_));
    }
    return figures;
  }

  void judge(const std::vector<RowFigures>& figures) {
    for (std::size_t i = 0; i < figures.size(); ++i) window_.steps[i].unspoiled = figures[i];
    usual = find_ordinary(figures);
    suspects = find_suspects(window_, usual);
  }

  double ordinary_loss() {
    double sum = 0;
    for (Index i = 0; i < std::ssize(ordinary_); ++i) {
      sum += *node_of(forward(ordinary_[to_size(i)], {.training = true, .step = i})).data;
    }
    return or_infinity(sum / static_cast<double>(ordinary_.size()));
  }

  /// Empty if all of its rows are left out.
  template <class LeftOut>
  std::optional<Batch<T>> batch_without(std::size_t place, LeftOut is_left_out) const {
    Batch<T> batch = window_.steps[place].batch;
    // 0 for an ordinary row, 1 for a suspect, and 2 for one that is left out.
    std::vector<int> kinds(to_size(batch.size()));
    for (const Suspect& suspect : suspects) {
      if (suspect.place == place) kinds[to_size(suspect.row)] = is_left_out(suspect) ? 2 : 1;
    }
    const Index stand_in = std::min_element(kinds.begin(), kinds.end()) - kinds.begin();
    if (kinds[to_size(stand_in)] == 2) return std::nullopt;
    for (auto& field : batch.fields) {
      const Index width = field.values.shape().elements(1);
      for (Index row = 0; row < batch.size(); ++row) {
        if (kinds[to_size(row)] != 2) continue;
        T* values = modify(field.values);
        std::copy_n(values + stand_in * width, width, values + row * width);
      }
    }
    return batch;
  }

  TrainerState<T>& trainer_;
  SpikeWindow<T>& window_;
  Tape<T> tape_;
  ModelLoop<T> loop_{trainer_.model, tape_};
  std::vector<Batch<T>> ordinary_;
};

}  // namespace traintap::detail
