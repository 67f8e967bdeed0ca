#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "traintap/detail/blame/quantile.hpp"
#include "traintap/detail/blame/row_loss.hpp"
#include "traintap/detail/diagnosis/padding.hpp"
#include "traintap/detail/replay/replay.hpp"
#include "traintap/hooks/lambdas.hpp"

namespace traintap::detail {

/// A step's loss, and each row's loss and gradient norm, with infinity for a NaN.
struct RowFigures {
  double loss = 0;
  bool has_row_losses = false;
  std::vector<double> losses{};
  std::vector<double> norms{};
};

/// Call this between the backward pass and the update.
template <class T>
RowFigures row_figures(Loop<T>& step) {
  RowFigures figures{or_infinity((*step.find(value_name::loss))[0]),
                     step.find(value_name::sample_loss).has_value()};
  const Tensor<T> norms = *step.find(value_name::row_gradient_norm);
  for (Index row = 0; row < norms.size(); ++row) {
    figures.losses.push_back(or_infinity(row_loss(step, row)));
    figures.norms.push_back(or_infinity(norms[row]));
  }
  return figures;
}

template <class T>
struct WindowStep {
  RecordedStep record;
  /// With its class weights, if any.
  Batch<T> batch;
  /// The losses and gradient norms as they were in the run.
  RowFigures seen{};
  /// The same under one set of weights that no suspect has spoiled.
  RowFigures unspoiled{};
  /// Those of the batch's fields, under the fields' names.
  Batch<T> masks{};

  PaddedSteps<T> padding_of(const std::string& field, const Tensor<T>& values) const {
    return {masks.find(field), values.shape()};
  }
};

/// The recorded steps around a spike. They begin well before the loss rose, and end a little after
/// the spike, because an optimizer with momentum spreads a row's harm over several updates.
template <class T>
class SpikeWindow {
 public:
  SpikeWindow(Replay<T>& replay, Trainer<T>& trainer, Index step, Index steps_before) {
    RecordingReader<>& recording = replay.recording();
    step = first_of_lasting_nan(recording, step);
    // An accumulated gradient does its harm only when the last batch of its update has come.
    const Index waiting = OptimizerAccess::state(trainer.optimizer()).accumulation_steps() - 1;
    const Index first = first_step(recording, step, steps_before, waiting);
    spike = to_size(step - first);
    for (Index at = first; at <= step + steps_after; ++at) {
      const RecordedStep* record = recording.find(at);
      if (at > step && (record == nullptr || record->needs_keyframe)) break;
      steps.push_back({recording.at(at), {}});
    }
    const auto keep_batch = [&](const BatchBegin<T>& e) {
      if (!start) start.emplace(trainer);
      steps[to_size(e.step() - first)].batch = batch_of(e);
    };
    const auto keep_figures = [&](const Gradients<T>& e) {
      WindowStep<T>& present = steps[to_size(e.step() - first)];
      present.seen = row_figures(*EventAccess::run(e).loop);
      present.masks = diagnosis::masks_of_fields(*EventAccess::run(e).loop);
    };
    replay.run(first, steps.back().record.step,
               {on_batch_begin<T>(keep_batch), on_gradients<T>(keep_figures)});
  }

  std::vector<WindowStep<T>> steps;
  /// The place in `steps` of the one that is to be explained.
  std::size_t spike = 0;
  /// The Trainer as it was at the first step.
  std::optional<TrainerBackup<T>> start;

 private:
  static constexpr Index steps_after = 5;
  /// How far back the beginning of a lasting rise is looked for.
  static constexpr Index longest_rise = 500;

  /// The first step of a run of losses that are not finite. The later ones add no information.
  static Index first_of_lasting_nan(RecordingReader<>& recording, Index step) {
    while (!is_finite(recording.at(step).loss) && !recording.at(step).needs_keyframe) {
      const RecordedStep* before = recording.find(step - 1);
      if (before == nullptr || is_finite(before->loss) || !before->updated) break;
      --step;
    }
    return step;
  }

  /// The window stays within one call of `fit`, since another call may have had other data.
  static Index first_step(RecordingReader<>& recording, Index step, Index steps_before,
                          Index waiting) {
    std::vector<double> losses;  // from `step` backwards
    for (const RecordedStep* record = &recording.at(step); record != nullptr;) {
      losses.push_back(or_infinity(record->loss));
      if (record->needs_keyframe || std::ssize(losses) - longest_rise - waiting > steps_before)
        break;
      record = recording.find(record->step - 1);
    }
    const double low = quantile(losses, 0.1);
    Index rise = 0;
    while (losses[to_size(rise)] > low + 2 * std::abs(low) || !is_finite(losses[to_size(rise)])) {
      if (++rise == std::ssize(losses)) break;
    }
    return step - rise - waiting - std::min(std::ssize(losses) - 1 - rise - waiting, steps_before);
  }

  static Batch<T> batch_of(const BatchBegin<T>& e) {
    Batch<T> batch{.row_ids = e.row_ids()};
    for (const std::string& name : EventAccess::run(e).loop->names()) {
      if (!is_weight_or_its_gradient(name)) batch.fields.push_back({name, e.tensor(name)});
    }
    return batch;
  }
};

}  // namespace traintap::detail
