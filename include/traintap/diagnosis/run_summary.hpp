#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/hooks/descriptions.hpp"

namespace traintap {

/// The statistics of one named value over some rows, without NaNs and infinities. A unit is a
/// position along the value's last axis: a column of a table, a neuron of a layer, or a channel of
/// an image.
struct ValueSummary {
  /// The number of rows that were measured.
  Index rows = 0;
  /// The smallest number.
  double min = 0;
  /// The largest number.
  double max = 0;
  /// The root mean square of all numbers.
  double rms = 0;
  /// The fraction of the numbers whose magnitude is at most 0.01.
  double near_zero = 0;
  /// The fraction of the numbers whose magnitude is from 0.99 to 1.
  double near_one = 0;
  /// The root mean square of the difference between neighbouring units. It is 0 if all units are
  /// identical.
  double unit_difference = 0;
  /// The furthest that the sum over the units was from 1. It is near 0 after a softmax.
  double sum_error = 0;
  /// Each unit's mean.
  std::vector<double> means{};
  /// Each unit's standard deviation.
  std::vector<double> deviations{};
};

/// How one weight changed during a run, measured on up to 512 of its numbers. Changes are relative
/// to the weight's root mean square, so 0.01 is 1%. For a weight that begins near zero, they are
/// relative to a typical initial size.
struct WeightSummary {
  /// The weight's name, such as "weight/hidden/kernel".
  std::string name{};
  /// Whether it has several axes, as a kernel does and a bias does not.
  bool is_kernel = false;
  /// The root mean square of its numbers at the start.
  double first_rms = 0;
  /// The standard deviation of its numbers at the start.
  double first_deviation = 0;
  /// The root mean square of its numbers in the latest sampled step.
  double rms = 0;
  /// The norm of its gradient in the first sampled step. Like the next two, it is empty if no
  /// gradient was readable.
  std::optional<double> first_gradient{};
  /// The norm of its gradient in the latest sampled step.
  std::optional<double> gradient{};
  /// The largest norm of its gradient in any sampled step.
  std::optional<double> largest_gradient{};
  /// Its relative change in the latest sampled update.
  double update = 0;
  /// Its largest relative change in any sampled update.
  double largest_update = 0;
  /// Its relative distance from where it began.
  double moved = 0;
};

/// The losses of one epoch that had validation.
struct EpochLosses {
  /// The epoch's number, from 0.
  Index epoch = 0;
  /// The training loss, which is logged as "loss".
  double training = 0;
  /// The validation loss, which is logged as "val_loss".
  double validation = 0;
};

/// The first step whose loss was NaN or infinite.
struct NonFiniteStep {
  /// The step's number.
  Index step = 0;
  /// The name of the first of the step's inputs, targets, predictions and loss that was not finite.
  /// It is "grad" if `NanGuard` stopped the step for its gradient.
  std::string value{};
  /// The cause that `InsideLoss::first_non_finite` found, with the rows.
  std::string cause{};
};

/// What a `Diagnosis` knows of a run so far, and what a `DiagnosisRule` examines.
///
/// Its size does not grow with the run. Whatever the loop does not publish, or a capture does not
/// hold, is left empty.
struct RunSummary {
  /// The model's layers. If the loop does not describe them, they are guessed from the names
  /// "output/<layer>" and "weight/<layer>/...", and have no kind.
  std::vector<LayerDescription> layers{};
  /// The model's outputs. If a loss of your own gives the values of a built-in one, it has that
  /// one's name here.
  std::vector<OutputDescription> outputs{};

  /// The number of training steps so far.
  Index steps = 0;
  /// The number of training steps that the run will take, if that is known.
  std::optional<Index> planned_steps{};
  /// How many steps make one update, under `gradient_accumulation_steps`.
  Index batches_per_update = 1;
  /// The number of rows in the first batch.
  Index batch_size = 0;
  /// The number of rows in the first epoch, once that has ended.
  std::optional<Index> epoch_rows{};
  /// Whether the run is over, so that its outcome can be judged.
  bool finished = false;
  /// Whether a callback ended it early or put earlier weights back, as `EarlyStopping` does.
  bool stopped_early = false;
  /// The learning rate of the first step.
  std::optional<double> first_learning_rate{};
  /// The learning rate of the latest sampled step.
  std::optional<double> learning_rate{};

  /// A random sample of the first epoch's rows, in the order in which they came. It has their
  /// inputs, targets, predictions and sample weights. Padding is NaN.
  Batch<double> rows{};
  /// Such a sample of the first validation's rows.
  Batch<double> validation_rows{};
  /// Whether `rows` and `validation_rows` may have changed since the rules last ran. If not, a rule
  /// that reads only those can return at once.
  bool rows_are_new = true;
  /// The targets, predictions and sample weights of the latest sampled steps.
  Batch<double> recent_rows{};
  /// The targets, predictions and sample weights of the latest sampled validation.
  Batch<double> recent_validation_rows{};

  /// The statistics of the inputs, layer outputs and predictions in the first step, by name.
  std::map<std::string, ValueSummary, std::less<>> first{};
  /// The statistics of those values in the latest sampled steps.
  std::map<std::string, ValueSummary, std::less<>> recent{};
  /// The weights, in the order of the layers.
  std::vector<WeightSummary> weights{};

  /// The loss curve, as the mean loss of up to 128 equal intervals of the run.
  std::vector<double> losses{};
  /// The first batch's loss.
  double first_loss = 0;
  /// The highest finite loss of any batch.
  double highest_loss = 0;
  /// The step that had `highest_loss`.
  Index highest_loss_step = 0;
  /// The first step that was not finite, if there was one.
  std::optional<NonFiniteStep> non_finite{};
  /// The epoch with the lowest validation loss.
  std::optional<EpochLosses> best_epoch{};
  /// The last three epochs that had validation.
  std::vector<EpochLosses> last_epochs{};

  /// How much better the recent predictions are than the best constant, like R²: 1 is perfect, and
  /// 0 is no better. It is empty if predictions and targets cannot be compared.
  std::optional<double> score{};
  /// That score for the latest sampled validation.
  std::optional<double> validation_score{};
  /// The best score of any sampled validation.
  std::optional<double> best_validation_score{};

  /// The column names of each field of `rows`. A field has no names unless it comes from a table.
  std::map<std::string, std::vector<std::string>, std::less<>> column_names{};
};

}  // namespace traintap
