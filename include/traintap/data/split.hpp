#pragma once

#include "traintap/core/count.hpp"

namespace traintap {

/// The options of `Dataset::random_split`.
struct SplitOptions {
  /// The seed of the random choice. The same seed gives the same parts.
  Count seed = 0;
  /// Whether each value of "y_true" has the same proportion in both parts, to within one row.
  bool stratify = false;
};

}  // namespace traintap
