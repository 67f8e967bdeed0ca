#pragma once

#include <optional>
#include <string>

#include "traintap/analysis/prediction_kind.hpp"
#include "traintap/core/count.hpp"

namespace traintap {

/// How `suspect_labels`, `RowDynamics` and `write_report` read targets and predictions.
struct RowOptions {
  /// The name of the output to judge, if the model has several.
  std::string output{};
  /// What the predictions are. By default this is inferred.
  ///
  /// Targets that are all class indices, one-hot rows, or 0 and 1 mean classes. The predictions are
  /// then probabilities if they all can be, and logits otherwise. Any other targets, sequences
  /// included, mean `PredictionKind::values`.
  std::optional<PredictionKind> predictions{};
};

/// The statistics of one row, over all the times that the model saw it. The fields from `label` on
/// apply only to classification.
struct RowStatistics {
  /// The row's id.
  Index id = 0;
  /// How suspect the row is, where higher is worse. With classes it is minus `margin`, and
  /// otherwise `mean_loss`.
  double score = 0;
  /// How often the row was seen. A time at which it had weight 0, an ignored label, a NaN or an
  /// infinity counts neither here nor in the other fields. A row that was never finite is the most
  /// suspect.
  Index seen = 0;

  /// The mean of the row's "sample_loss", without the time steps that have weight 0 or an ignored
  /// label. If that was not collected, the cross-entropy or the mean squared error is used.
  double mean_loss = 0;
  /// That loss the last time that the row was seen.
  double last_loss = 0;

  /// The class that the row's target names, or -1 without classes.
  Index label = -1;
  /// The class with the highest mean prediction, or -1 without classes. With more than 100 classes,
  /// only each row's 16 leading ones are tracked, so this may be an estimate.
  Index preferred = -1;
  /// The mean of the label's probability.
  double confidence = 0;
  /// The standard deviation of the label's probability.
  double variability = 0;
  /// The area under the margin: the mean of the label's log-probability minus that of the best
  /// other class.
  double margin = 0;
  /// How often the row was predicted right one time and wrong the next.
  Index forgotten = 0;
};

}  // namespace traintap
