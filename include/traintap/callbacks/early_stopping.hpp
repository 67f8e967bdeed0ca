#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "traintap/callbacks/monitor_mode.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/callbacks/metric_monitor.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// When `EarlyStopping` stops. The options mean what they do in Keras.
struct EarlyStoppingOptions {
  /// The key of the epoch logs to follow. One that is not logged is an error.
  std::string monitor = "val_loss";
  /// A value counts as an improvement only if it beats the best by more than this.
  double min_delta = 0;
  /// The number of epochs without improvement after which training stops.
  Count patience = 0;
  /// Whether lower or higher is better.
  MonitorMode mode = MonitorMode::automatic;
  /// Only an improvement that also beats this value restarts the patience.
  std::optional<double> baseline{};
  /// Ends the run with the best epoch's weights, whether or not it stops early.
  bool restore_best_weights = false;
  /// Ignores this many of the run's first epochs.
  Count start_from_epoch = 0;
};

/// Stops training when a metric has stopped improving, as in Keras.
///
/// ```cpp
/// tt::EarlyStopping stop({.patience = 3, .restore_best_weights = true});
/// trainer.fit(data, {.epochs = 100, .validation = validation, .callbacks = {stop}});
/// ```
///
/// NaN is never an improvement. Each run starts afresh. A run that it has stopped trains no further
/// when it is resumed.
template <class T = float>
class EarlyStopping : public Callback<T> {
 public:
  /// Stops after the first epoch in which "val_loss" does not fall.
  EarlyStopping();
  /// Stops as the options say.
  explicit EarlyStopping(const EarlyStoppingOptions& options);

  /// The best value of the metric in this run. It is empty until an epoch has logged a number.
  std::optional<double> best() const { return monitor_.best(); }
  /// The epoch that had the best value, counted from 0.
  std::optional<Index> best_epoch() const;

  /// True for the weights if `restore_best_weights` is set.
  bool wants(std::string_view name) const override;

  /// Forgets the previous run.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Compares the metric with the best, and stops the run for good when the patience is used up.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// Restores the best weights if that was asked for, unless the run failed.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves the best value, its epoch and weights, and the number of epochs since then.
  void save_state(State& state) override;
  /// Restores them.
  void load_state(const State& state) override;
  /// Returns "EarlyStopping". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "EarlyStopping"); }

 private:
  EarlyStoppingOptions options_;
  detail::MetricMonitor monitor_;
  Index epochs_ = 0;
  Index waited_ = 0;
  Index best_epoch_ = 0;
  State best_weights_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/early_stopping-inl.hpp"
#endif
