#pragma once

#include <optional>

#include "traintap/core/count.hpp"
#include "traintap/hooks/phase.hpp"

namespace traintap {

/// Chooses the batches that a query of a `Store` covers, as in
/// `{.epoch = 0, .phase = tt::Phase::validation}`. A batch passes if it matches every field that is
/// set, so an empty filter covers every phase and epoch.
struct Filter {
  /// The epoch, counted from 0.
  std::optional<Count> epoch{};
  /// Training, validation, `evaluate` or `predict`.
  std::optional<Phase> phase{};
  /// The batch's position in its epoch and phase.
  std::optional<Count> batch{};
  /// The number of training steps that had finished before the batch.
  std::optional<Count> step{};
  /// Whether to use the batches that are left, if the store has dropped some that the query covers.
  /// Without it, such a query is an error.
  bool allow_dropped = false;
};

}  // namespace traintap
