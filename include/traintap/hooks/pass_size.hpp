#pragma once

#include <optional>

#include "traintap/core/count.hpp"

namespace traintap {

/// What a loop knows in advance about one pass over its data.
struct PassSize {
  /// The number of different rows in the source, whether or not all will be reached.
  std::optional<Count> rows{};
  /// The number of batches that the pass will have.
  std::optional<Count> batches{};
  /// How many times each row should arrive. Leave it empty if rows repeat and there is no set
  /// number.
  std::optional<Count> rounds{1};
  /// Whether the epoch takes only some of the rows, and the next epoch continues from there.
  bool partial = false;
};

}  // namespace traintap
