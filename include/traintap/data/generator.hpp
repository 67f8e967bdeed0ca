#pragma once

#include <optional>

#include "traintap/core/count.hpp"

namespace traintap {

/// The options of `from_generator`.
struct GeneratorOptions {
  /// The number of rows that a pass should have. It is not enforced: the progress bar shows it, and
  /// `Coverage` compares it with the rows that arrive.
  std::optional<Count> rows{};
  /// Whether each chunk becomes one batch, so that sequence lengths may differ between batches.
  bool keep_batches = false;
  /// If this is set, chunks may differ in the number of steps in a row, which is the axis after the
  /// rows. The shorter rows of a batch are padded at the end with this number. After `cache()`, and
  /// in a shuffled stream, rows are padded to the longest that has been read.
  std::optional<double> padding{};
};

}  // namespace traintap
