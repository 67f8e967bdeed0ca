#pragma once

#include <optional>

#include "traintap/core/count.hpp"
#include "traintap/hooks/loop.hpp"
#include "traintap/hooks/phase.hpp"

namespace traintap {

/// The options of `Hooks`: what kind of run your loop is, and where its counts start.
template <class T = float>
struct HooksOptions {
  /// What the loop does: `train`, `evaluate` or `predict`. A loop that predicts does not call
  /// `Hooks::loss`.
  Phase phase = Phase::train;
  /// How many epochs are planned, for callbacks that show progress.
  std::optional<Count> epochs{};
  /// The first learning rate, which callbacks may then read and change. Read it back with
  /// `Hooks::learning_rate`.
  std::optional<double> learning_rate{};
  /// The number of the first epoch.
  Count first_epoch = 0;
  /// The number of the first training step.
  Count first_step = 0;
  /// The number of the first batch. It matters only with `batches_only`.
  Count first_batch = 0;
  /// Fires only the four batch hooks. The loop then does not begin or end epochs.
  bool batches_only = false;
  /// Provides the values that are not published, and lets callbacks set weights. It must outlive
  /// the `Hooks`.
  Loop<T>* loop = nullptr;
};

}  // namespace traintap
