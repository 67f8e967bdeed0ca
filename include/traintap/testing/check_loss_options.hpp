#pragma once

#include <optional>
#include <vector>

#include "traintap/core/array.hpp"

namespace traintap {

/// What the targets are, and so which predictions a loss must handle.
enum class Task {
  /// Any real numbers, negative ones too.
  regression,
  /// Each element is 0 or 1.
  binary,
  /// One-hot along the last axis.
  categorical,
  /// Class numbers.
  sparse_categorical
};

/// The faults that `check_loss` looks for. In a report, each is written with spaces, as in
/// `report.has("no floor")`.
enum class LossFault {
  /// Finite differences disagree with the gradient. Kinks are allowed, and what `stop_gradient`
  /// hides only gets a note.
  wrong_gradient,
  /// The gradient is zero at every point tried, at logits that are mildly wrong, or for one column
  /// of a regression. Or a mask in the sample costs as much when it is predicted right as when it
  /// is wrong. Flat parts, as in a hinge, are allowed.
  no_gradient,
  /// The value or the gradient is NaN or infinite, as may happen where y_pred equals y_true. A true
  /// overflow, such as exp(1000), is allowed.
  not_finite,
  /// The answer for another target costs no more than the right answer. A minimum that smoothing, a
  /// penalty or a link function has moved is allowed, and so is an `ignore_class`.
  rewards_wrong_answers,
  /// The loss falls without limit as the predictions move in one direction. Negative values as such
  /// are allowed.
  no_floor,
  /// A row's loss or gradient changes with the other rows. A scalar that is made of sums over the
  /// batch, such as a root mean square, is allowed.
  rows_leak,
  /// The loss keeps changing as the same rows are repeated. The fading effect of a smoothing
  /// constant is allowed.
  scales_with_batch_size,
  /// The loss throws, is NaN or ignores a row at some batch sizes, but not at all of them. It is
  /// tried with 1, 2, 6 and 32 rows, and with as many rows as columns.
  fails_at_some_batch_size,
  /// A softmax or a sigmoid is applied to values that already are probabilities.
  softmax_twice,
  /// A perfect answer does not cost what the option `perfect_loss` says. The small effect of a
  /// guard such as 1e-7 is allowed.
  wrong_perfect_loss
};

/// The options of `check_loss`. `compare_losses` reads the first four.
struct CheckLossOptions {
  /// The kind of targets and predictions to generate.
  Task task = Task::regression;
  /// For classification: whether y_pred holds raw scores rather than probabilities.
  bool from_logits = false;
  /// The shape of one row of y_pred. If neither this nor the sample gives it, it is the first width
  /// up to 10 that the loss accepts, beginning with 4.
  Shape shape{};
  /// Real rows, for a loss that needs more than a shape, under the names "y_true", "y_pred" and
  /// "extra/<name>". Batches are drawn from them in any order. A y_true or y_pred that is not given
  /// is generated.
  std::vector<NamedArray> sample{};
  /// Faults that this loss has on purpose, and that are not looked for.
  std::vector<LossFault> skip{};
  /// Whether the rows of a batch are meant to interact, as in a correlation or a ranking loss.
  bool over_batch = false;
  /// What a perfect answer should cost. Without it, a note says what one does cost.
  std::optional<double> perfect_loss{};
};

}  // namespace traintap
