#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "traintap/core/communicator.hpp"
#include "traintap/data/dataset.hpp"
#include "traintap/hooks/callback.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap {

/// The metrics that a `Trainer` logs beside the loss. Both lists leave out padding and the loss's
/// `ignore_class`.
template <class T = float>
struct TrainerOptions {
  /// Metrics that ignore sample weights.
  std::vector<MetricHandle<T>> metrics{};
  /// Metrics that weigh each row by its sample weight, and divide by the sum of the weights. If a
  /// key is also among `metrics`, it gets the prefix "weighted_" here.
  std::vector<MetricHandle<T>> weighted_metrics{};
};

/// A sample weight for each class, such as `{{0, 1.0}, {1, 5.0}}`. A class that is not listed has
/// the weight 1. A weight must not be negative.
using ClassWeights = std::map<Index, double>;

/// The rows to validate on: nothing, a dataset, or `{x, y}`. It only carries an argument, so only
/// its constructors are part of the stable API.
template <class T = float>
struct Validation {
  /// No validation.
  Validation() = default;
  /// Validation on a dataset, which must have an end.
  Validation(const Dataset<T>& rows) : data(rows) {}
  /// Never compiles. It exists to give a clear error for a dataset of the other scalar.
  template <class Other>
  Validation(const Dataset<Other>& rows) : data(rows) {}
  /// Validation on inputs and targets. Named arrays are borrowed.
  Validation(const Array& x, const Array& y) : data(Dataset<T>(x, y)) {}

  /// Empty for no validation.
  std::optional<Dataset<T>> data;
};

/// Where and how often `fit` saves its run, and whether it resumes from there.
///
/// ```cpp
/// trainer.fit(data, {.epochs = 10,
///                    .checkpoint = {.path = "run.safetensors", .every = 500, .resume = true}});
/// ```
///
/// Start that program again after any interruption, and it goes on from the last checkpoint, even
/// in the middle of an epoch. Its weights, history, logs and captures end up bit-identical to those
/// of an unbroken run. A checkpoint holds the weights, the optimizer, the position in the data, the
/// metrics, the history and the state of each callback. `Model::load_weights` can read it too.
///
/// Resuming a finished run trains nothing and returns its history. With more `epochs` it goes on,
/// unless `EarlyStopping` or `stop_training({.for_good = true})` ended it. After a plain
/// `stop_training()`, the checkpoint is written before validation and the end hooks, so the resumed
/// run finishes that epoch. A run that throws leaves its last good checkpoint.
///
/// **What is refused.** A checkpoint of another model, seed, optimizer, batch size, dataset or list
/// of metrics is refused before any hook fires, with an error that shows the difference. The
/// layers' `settings()` are compared too. So that other rows are noticed, the data is read again up
/// to the saved position, which rules out a source that can be read only once. A damaged file is
/// refused by its checksums.
///
/// **What may change.** These changes are allowed, with a warning that gives both values. A
/// checkpoint of version 0.1.0 does not record them, so it gives no warning.
///
/// - If the initial `learning_rate` has changed, the checkpoint's rate is kept. A
///   `LearningRateScheduler` can change it.
/// - If `Adagrad`'s `initial_accumulator_value` has changed, the checkpoint's accumulators are
///   kept.
/// - Any other option of the optimizer takes its new value. One that needs a further slot, such as
///   `RMSprop`'s `centered`, is refused.
/// - A built-in loss, its options, an output's loss weight and a penalty take their new values. Two
///   loss functions of your own cannot be distinguished unless they have `settings()`.
/// - A new validation set or `validation_split` is used. If only the shapes or values of its first
///   batch differ, the warning comes at the next validation.
struct CheckpointOptions {
  /// The checkpoint file, which is replaced atomically and synced to disk. If this is empty, no
  /// checkpoints are written.
  ///
  /// A run that ends, stops or throws leaves this one file. While it lasts, and after it is killed,
  /// there may be two more. `<path>.traintap-lock` keeps a second run from writing to the same
  /// path, and blocks nobody once its run is dead. `<path>.journal` holds state that only grows,
  /// such as the history. To copy such a checkpoint, copy the file first and then its journal.
  /// Without its journal it cannot be resumed, though `load_weights` still reads it.
  std::filesystem::path path{};
  /// The number of steps between checkpoints, or 0 for none within an epoch. One is always written
  /// at the start, after each epoch and on a stop.
  Count every = 0;
  /// Whether to go on from the file if it exists. Otherwise the run starts afresh and replaces it.
  bool resume = false;
  /// Whether to resume without writing any checkpoint. Use it to run a part of a run again, under
  /// collectors that the first run lacked.
  bool read_only = false;
  /// Whether to refuse to resume if the rows hold other numbers than they did. Turn this off for
  /// data that is augmented at random. Row ids are compared in any case.
  bool compare_values = true;
};

/// The options of `Trainer::fit`.
template <class T = float>
struct FitOptions {
  /// The number of passes over the data. For a resumed run, it includes the epochs before the
  /// interruption.
  Count epochs = 1;
  /// The number of rows in each step. The last batch of an epoch may be shorter, and is never
  /// padded.
  Count batch_size = 32;
  /// Whether each epoch has a new order of the rows, which the model's seed determines.
  /// `BatchOptions::shuffle` says how streams are shuffled.
  bool shuffle = true;
  /// Whether to leave out a last batch that has fewer than `batch_size` rows.
  bool drop_remainder = false;
  /// If this is set, each epoch ends after this many batches, and the next one reads on from there.
  /// An endless dataset needs it.
  std::optional<Count> steps_per_epoch{};
  /// A dataset or `{x, y}` to evaluate after each epoch. Its loss and metrics are logged with the
  /// prefix "val_".
  Validation<T> validation{};
  /// The fraction of the rows to validate on. They are cut from the end before shuffling, so use
  /// `Dataset::random_split` for sorted rows. The rows must be in memory, and `validation` must not
  /// be set too.
  double validation_split = 0;
  /// Weighs the rows of the training batches by their class, for a model with one output. Unlike in
  /// Keras, the data may have sample weights too, and the two are multiplied. Hooks see the result
  /// as "sample_weight".
  ClassWeights class_weight{};
  /// The callbacks, whose hooks fire in this order. A named callback is borrowed, and must outlive
  /// the call. A temporary is owned.
  Callbacks<T> callbacks{};
  /// Whether to add a `ProgressBar` after the callbacks.
  bool verbose = true;
  /// The number of threads that large operations may use. Runs are bit-identical only with the same
  /// number.
  Count threads = 1;
  /// Where to save the run, so that it can be resumed.
  CheckpointOptions checkpoint{};
  /// Splits each batch among the ranks of a job; see `Mpi`.
  OptionalCommunicator communicator{};
};

/// The options of `Trainer::evaluate`.
template <class T = float>
struct EvaluateOptions {
  /// The number of rows in each forward pass.
  Count batch_size = 32;
  /// The callbacks, which receive all hooks but `on_gradients`.
  Callbacks<T> callbacks{};
  /// Whether to add a `ProgressBar` after the callbacks.
  bool verbose = true;
  /// The number of threads that large operations may use. Runs are bit-identical only with the same
  /// number.
  Count threads = 1;
  /// Splits each batch among the ranks of a job; see `Mpi`.
  OptionalCommunicator communicator{};
};

/// The options of `Trainer::train_on_batch` and `Trainer::replay`, which show no progress bar.
template <class T = float>
struct StepOptions {
  /// Weighs the rows by their class, as in `FitOptions`.
  ClassWeights class_weight{};
  /// The callbacks, which receive `on_batch_begin`, `inside_loss`, `on_gradients` and
  /// `on_batch_end`.
  Callbacks<T> callbacks{};
  /// The number of threads that large operations may use. Runs are bit-identical only with the same
  /// number.
  Count threads = 1;
};

}  // namespace traintap
