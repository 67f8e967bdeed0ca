#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <type_traits>
#include <utility>

#include "traintap/callbacks/progress_bar.hpp"
#include "traintap/core/history.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/metrics/means.hpp"
#include "traintap/model/model.hpp"
#include "traintap/optimizers/optimizer.hpp"
#include "traintap/train/options.hpp"

namespace traintap {

namespace detail {
template <class T>
class StepRunner;
template <class T>
struct TrainerState;
struct TrainerAccess;
}  // namespace detail

/// Trains a model with a loss and an optimizer, and fires the callbacks' hooks at every step. It
/// takes the place of Keras's `compile`.
///
/// ```cpp
/// tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
///                     tt::Adam({.learning_rate = 0.003}), {.metrics = {tt::Accuracy()}});
/// const tt::History history =
///     trainer.fit(x, y, {.epochs = 10, .batch_size = 64, .validation_split = 0.2});
/// std::cout << history["val_accuracy"].back() << '\n';
/// ```
///
/// An array may be Eigen, xtensor, a `std::vector` or a `Tensor`, of any arithmetic type, with the
/// rows first. Sample weights, extra fields and several inputs or outputs come in a `Dataset`.
///
/// Unlike in Keras, epochs and steps are numbered over the Trainer's whole life, so a second `fit`
/// goes on counting where the first one stopped.
template <class T = float>
class Trainer {
 public:
  /// Takes a model, a loss, an optimizer and the metrics. `loss` is a built-in loss, a function, or
  /// a list of `{output, function, weight}`, as `Loss` explains. The optimizer is copied. The model
  /// is borrowed, so it must outlive the Trainer and must not move.
  template <class SomeOptimizer>
  Trainer(Model<T>& model, std::type_identity_t<Loss<T>> loss, SomeOptimizer optimizer,
          const std::type_identity_t<TrainerOptions<T>>& options = {})
      : Trainer(own(std::move(optimizer)), model, std::move(loss), options) {}
  /// A Trainer can be moved, and cannot be copied.
  Trainer(Trainer&& other) noexcept;
  Trainer& operator=(Trainer&& other) noexcept;
  ~Trainer();

  /// Trains on inputs and targets, and returns each epoch's loss and metrics, as in
  /// `history["val_loss"]`.
  History fit(const Array& x, const Array& y, const FitOptions<T>& options = {});
  /// Trains on a dataset, which may have sample weights, extra fields and several inputs.
  ///
  /// Before any hook fires, `fit` checks the class weights, and the fields and shapes of data that
  /// only reads arrays. Targets are checked then too, if the loss is built in and the outputs'
  /// shapes are fixed. Streams, `map`, `filter` and losses of your own are checked as their batches
  /// arrive. If these first checks or an `on_train_begin` refuse the run, an earlier run's
  /// checkpoint, logs, captures and event files stay as they were.
  History fit(const Dataset<T>& data, const FitOptions<T>& options = {});

  /// Returns the loss and the metrics over all rows, as in `logs["loss"]`. Dropout is off, and no
  /// weight changes.
  Logs evaluate(const Array& x, const Array& y, const EvaluateOptions<T>& options = {}) const;
  /// Returns the loss and the metrics over all rows of a dataset.
  Logs evaluate(const Dataset<T>& data, const EvaluateOptions<T>& options = {}) const;

  /// Takes one step on all of the rows, and returns that batch's own loss and metrics.
  Logs train_on_batch(const Array& x, const Array& y, const StepOptions<T>& options = {});
  /// Takes one step on all rows of a dataset.
  Logs train_on_batch(const Dataset<T>& data, const StepOptions<T>& options = {});
  /// Takes one step on a batch.
  Logs train_on_batch(const Batch<T>& batch, const StepOptions<T>& options = {});

  /// Runs a saved step again, bit for bit and with the same dropout. A hook writes such a file with
  /// `save_step`, and `NanGuard` can do so for a faulty step.
  ///
  /// ```cpp
  /// trainer.replay("bad.safetensors", {.callbacks = {tt::PrintValues()}});
  /// ```
  ///
  /// The model and the optimizer take the file's state, and are left as they were after that step.
  Logs replay(const std::filesystem::path& path, const StepOptions<T>& options = {});

  /// The finished epochs of the latest `fit`, even if it threw.
  History history() const;
  /// The number of epochs begun over this Trainer's life.
  Index epoch() const;
  /// The number of steps taken over this Trainer's life, skipped ones included.
  Index step() const;

  /// The model that it trains.
  Model<T>& model() const;
  /// The Trainer's own copy of the optimizer.
  Optimizer<T>& optimizer();

 private:
  friend detail::TrainerAccess;

  Trainer(std::unique_ptr<Optimizer<T>> optimizer, Model<T>& model, Loss<T> loss,
          const TrainerOptions<T>& options);

  template <class SomeOptimizer>
  static std::unique_ptr<Optimizer<T>> own(SomeOptimizer optimizer) {
    if constexpr (std::derived_from<SomeOptimizer, Optimizer<T>>) {
      return std::unique_ptr<Optimizer<T>>(new SomeOptimizer(std::move(optimizer)));
    } else {
      static_assert(detail::never<SomeOptimizer>,
                    "traintap: the third argument is an Optimizer of the model's scalar. With a "
                    "Model<double>, write Adam<double>(...).");
    }
  }

  std::unique_ptr<detail::TrainerState<T>> state_;
  /// Lasts from call to call, so that `train_on_batch` reuses its tape's memory.
  std::unique_ptr<detail::StepRunner<T>> single_steps_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/train/trainer-inl.hpp"
#endif
