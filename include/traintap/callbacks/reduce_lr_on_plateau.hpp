#pragma once

#include <string>
#include <string_view>

#include "traintap/callbacks/monitor_mode.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/callbacks/metric_monitor.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// When `ReduceLROnPlateau` lowers the rate, and by how much. The options mean what they do in
/// Keras.
struct ReduceLROnPlateauOptions {
  /// The key of the epoch logs to follow. One that is not logged is an error.
  std::string monitor = "val_loss";
  /// What the rate is multiplied by. It must be above 0 and below 1.
  double factor = 0.1;
  /// The number of epochs without improvement after which the rate is lowered.
  Count patience = 10;
  /// Whether lower or higher is better.
  MonitorMode mode = MonitorMode::automatic;
  /// A value counts as an improvement only if it beats the best by more than this.
  double min_delta = 1e-4;
  /// The number of epochs after a reduction before the patience runs again.
  Count cooldown = 0;
  /// The rate is never lowered below this.
  double min_lr = 0;
};

/// Lowers the learning rate when a metric has stopped improving, as in Keras. NaN is never an
/// improvement. Each run starts afresh.
template <class T = float>
class ReduceLROnPlateau : public Callback<T> {
 public:
  /// Divides the rate by 10 when "val_loss" has not fallen for 10 epochs.
  ReduceLROnPlateau();
  /// A `factor` that is out of range is an error.
  explicit ReduceLROnPlateau(const ReduceLROnPlateauOptions& options);

  /// Always false, as it reads no tensor.
  bool wants(std::string_view name) const override;

  /// Forgets the previous run.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Adds this epoch's "learning_rate" to the logs, and then lowers it if the patience is used up.
  void on_epoch_end(const EpochEnd<T>& e) override;

  /// Saves the best value, the number of epochs without improvement, and the rest of the cooldown.
  void save_state(State& state) override;
  /// Restores them.
  void load_state(const State& state) override;
  /// Returns "ReduceLROnPlateau". A subclass does not inherit this key.
  std::string state_key() const override {
    return detail::built_in_key(*this, "ReduceLROnPlateau");
  }

 private:
  ReduceLROnPlateauOptions options_;
  detail::MetricMonitor monitor_;
  Index waited_ = 0;
  Index cooling_ = 0;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/reduce_lr_on_plateau-inl.hpp"
#endif
