#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/logs.hpp"
#include "traintap/core/state.hpp"
#include "traintap/hooks/loop.hpp"
#include "traintap/hooks/pass_size.hpp"
#include "traintap/hooks/phase.hpp"

namespace traintap {

namespace detail {
template <class T>
struct RunState;
struct EventAccess;
}  // namespace detail

/// The options of `Event::stop_training`.
struct StopOptions {
  /// Marks the run as complete, as early stopping does, so that resuming it trains no further.
  bool for_good = false;
};

/// The base of all events, with what every hook can read and do.
///
/// An event is a view of the run, and is valid until its hook returns. The tensors that it returns
/// are yours to keep. Each hook's event offers only what exists by then.
template <class T = float>
class Event {
 public:
  /// The library makes events; a hook only receives them.
  explicit Event(detail::RunState<T>& run) : run_(&run) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() = default;

  /// Whether the run is now training, validating, evaluating or predicting.
  Phase phase() const;
  /// The present epoch, counted from 0. A Trainer keeps counting from one call of `fit` to the
  /// next.
  Index epoch() const;
  /// The number of training steps that finished before this one, over all of the Trainer's runs.
  Index step() const;
  /// This process's number in the job. It is 0 without a communicator.
  Index rank() const;
  /// The number of processes in the job. It is 1 without a communicator.
  Index ranks() const;

  /// Returns the value of that [name](@ref hooks), such as "output/hidden". An unknown name is an
  /// error that lists similar ones.
  Tensor<T> tensor(std::string_view name) const;
  /// Returns the value of that name, or nothing if it does not exist now.
  std::optional<Tensor<T>> find(std::string_view name) const;
  /// The names that are readable now, except for those that are computed only on request.
  std::vector<std::string> names() const;
  /// A hash of `names()`, for caching. Compare it only between calls of the same hook within one
  /// pass over the data.
  std::uint64_t names_stamp() const;
  /// The names that a loop of your own has published, and that were not copied because no callback
  /// wanted them.
  std::vector<std::string> unwanted_names() const;

  /// The model's layers, in the order of computing. It is empty if the loop does not describe them.
  std::vector<LayerDescription> layers() const;
  /// The optimizer's `gradient_accumulation_steps`, or 1 if the loop does not provide it.
  Index batches_per_update() const;
  /// The names of a field's columns, from `Dataset::column_names`. There are none unless `fit` or
  /// `evaluate` was given data that has them.
  std::vector<std::string> column_names(std::string_view field = "x") const;

  /// Returns a weight such as "hidden/kernel". In `on_batch_end` the step's update has been applied
  /// to it, and in the earlier hooks it has not.
  Tensor<T> weight(std::string_view name) const;
  /// Replaces a weight with an array of its shape.
  void set_weight(std::string_view name, const Array& value) const;

  /// Ends the run after the present batch. Validation and the end hooks still run. The remaining
  /// callbacks still receive this event, and cannot take the request back.
  void stop_training(const StopOptions& options = {}) const;

  /// The optimizer's present learning rate. It is an error if the loop has none.
  double learning_rate() const;
  /// Sets the learning rate, from the next update on. It must be finite and not negative.
  void set_learning_rate(double value) const;

 protected:
  /// The library's own record of the run, which the events read. It is no part of the API.
  detail::RunState<T>& run() const { return *run_; }

  /// Exchanges a state among the ranks, and returns every rank's `own` in their order. All ranks
  /// must call it in the same hook.
  ///
  /// The events of `on_train_begin`, `on_epoch_begin`, `on_epoch_end` and `on_train_end` make it
  /// public. Batch events do not, since a rank without rows receives none of them.
  std::vector<State> gather(const State& own) const;

 private:
  friend detail::EventAccess;

  detail::RunState<T>* run_;
};

/// The event of `on_train_begin`.
template <class T = float>
class TrainBegin : public Event<T> {
 public:
  using Event<T>::Event;
  using Event<T>::gather;

  /// The number of the epoch that this run will stop before, if the loop knows it.
  std::optional<Index> end_epoch() const;
  /// Whether the run goes on from a checkpoint. If so, `load_state` comes before the first
  /// batch for each callback that saved something.
  bool resumed() const;
};

/// The event of `on_epoch_begin`.
template <class T = float>
class EpochBegin : public Event<T> {
 public:
  using Event<T>::Event;
  using Event<T>::gather;

  /// The size of this epoch, as far as the loop knows it.
  PassSize pass() const;
};

/// The event of `on_batch_begin`. The later events of a batch offer all of this too.
template <class T = float>
class BatchBegin : public Event<T> {
 public:
  using Event<T>::Event;

  /// This batch's position in its epoch and phase, from 0.
  Index batch() const;
  /// The number of rows in this batch. The last batch of an epoch may be short. Among several
  /// ranks, it counts this rank's shard.
  Index size() const;
  /// The number of rows in this batch on all ranks together.
  Index whole_size() const;
  /// Each row's id in the dataset.
  Tensor<Index> row_ids() const;
  /// The size of the pass over the data that this batch is part of, as far as the loop knows it.
  PassSize pass() const;

  /// The input, if the model has only one.
  Tensor<T> x() const;
  /// The input of that name.
  Tensor<T> x(std::string_view input) const;
  /// The targets, if the model has only one output.
  Tensor<T> y_true() const;
  /// The targets of the output of that name.
  Tensor<T> y_true(std::string_view output) const;
  /// The rows' weights, with class weights included. They are ones if the data has none.
  Tensor<T> sample_weight() const;
  /// The data's field "extra/<field>".
  Tensor<T> extra(std::string_view field) const;

  /// Writes the weights, the optimizer's state and the batch to one file, from which
  /// `Trainer::replay` runs this step again. Call it before `on_batch_end`, because by then the old
  /// weights are gone.
  void save_step(const std::filesystem::path& path) const;
};

/// The event of `inside_loss`. The later events of a batch offer all of this too.
template <class T = float>
class InsideLoss : public BatchBegin<T> {
 public:
  using BatchBegin<T>::BatchBegin;

  /// The predictions, if the model has only one output. They are those of the forward pass that is
  /// trained on.
  Tensor<T> y_pred() const;
  /// The predictions of the output of that name.
  Tensor<T> y_pred(std::string_view output) const;
  /// What the layer of that name returned.
  Tensor<T> output(std::string_view layer) const;
  /// The value that a loss or a layer passed to `tt::probe` under that name.
  Tensor<T> probe(std::string_view name) const;
  /// One unweighted loss for each row.
  Tensor<T> sample_loss() const;

  /// The model's outputs, each with its loss and what that expects. It is empty if the loop does
  /// not describe them.
  std::vector<OutputDescription> outputs() const;

  /// This batch's own loss, never a running mean. It is an error in `predict`.
  double loss() const;

  /// Finds the first cause of a NaN or an infinity in the loss. From `on_gradients` on, it also
  /// covers what the update applies. It is empty if those are finite, even if infinities were
  /// masked on the way.
  std::optional<NonFinite> first_non_finite() const;
};

/// The event of `on_gradients`.
template <class T = float>
class Gradients : public InsideLoss<T> {
 public:
  using InsideLoss<T>::InsideLoss;

  /// The loss's gradient with respect to "weight/...", "output/...", "probe/...", "y_pred" or "x".
  /// A gradient that training does not need, such as a frozen weight's, is computed when you ask
  /// for it here.
  Tensor<T> gradient(std::string_view name) const;

  /// Replaces the gradient that the update will use for "weight/<layer>/<weight>".
  void set_gradient(std::string_view name, const Array& value) const;

  /// Leaves the weights, moving statistics and optimizer as they are for this step. The step is
  /// still counted and captured. If its loss is not finite, it is left out of the epoch's metrics.
  void skip_update() const;
};

/// The event of `on_batch_end`.
template <class T = float>
class BatchEnd : public InsideLoss<T> {
 public:
  using InsideLoss<T>::InsideLoss;

  /// A gradient that training needed, or that was asked for in `on_gradients`.
  Tensor<T> gradient(std::string_view name) const;

  /// Whether the step was completed, was skipped or failed.
  Outcome outcome() const;

  /// This batch's own metrics, such as "loss", and those of the epoch so far, such as
  /// "running_loss". They cover all ranks.
  Logs logs() const;
};

/// The event of `on_epoch_end`.
template <class T = float>
class EpochEnd : public Event<T> {
 public:
  using Event<T>::Event;
  using Event<T>::gather;

  /// The epoch's metrics, in which each batch counts by its rows. Those of validation begin with
  /// "val_".
  Logs logs() const;

  /// The size of this epoch's validation, or nothing if it had none.
  std::optional<PassSize> validation_pass() const;

  /// Adds a number to the epoch's logs, which the later callbacks and the `History` receive.
  void log(std::string_view name, double value) const;
};

/// The event of `on_train_end`.
template <class T = float>
class TrainEnd : public Event<T> {
 public:
  /// The library makes events; a hook only receives them.
  TrainEnd(detail::RunState<T>& run, EndReason reason) : Event<T>(run), reason_(reason) {}
  using Event<T>::gather;

  /// Whether the run finished, was stopped or failed.
  EndReason reason() const { return reason_; }
  /// The metrics of the last epoch that ended.
  Logs logs() const;

 private:
  EndReason reason_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/hooks/events-inl.hpp"
#endif
