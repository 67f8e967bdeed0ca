#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traintap/data/table_schema.hpp"

namespace traintap {

/// The options of `Model::save`.
struct SaveOptions {
  /// The schema of the training table, to store with the model for `load_schema`. There is a
  /// warning if it does not fit the model's inputs.
  std::optional<TableSchema> schema{};
};

/// The options of `Model::load_weights`.
struct LoadWeightsOptions {
  /// Whether to load only the weights whose names and shapes fit, and leave the others as they are.
  bool partial = false;
};

/// The names of the weights that a partial `Model::load_weights` did not load. A weight whose shape
/// differs is in both lists.
struct SkippedWeights {
  /// The model's weights that keep their values.
  std::vector<std::string> in_model{};
  /// The file's weights that were not used.
  std::vector<std::string> in_file{};
};

}  // namespace traintap
