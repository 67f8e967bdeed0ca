#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "traintap/callbacks/monitor_mode.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/callbacks/metric_monitor.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// How `BestWeights` decides which epoch is the best.
struct BestWeightsOptions {
  /// The key of the epoch logs to follow. One that is not logged is an error.
  std::string monitor = "val_loss";
  /// Whether lower or higher is better.
  MonitorMode mode = MonitorMode::automatic;
};

/// Keeps the weights of the best epoch so far in a file, which `Model::load_weights` reads.
///
/// ```cpp
/// tt::BestWeights best("best.safetensors", {.monitor = "val_loss"});
/// trainer.fit(data, {.epochs = 50, .validation = validation, .callbacks = {best}});
/// model.load_weights("best.safetensors");
/// ```
///
/// Each run starts afresh. Among several ranks, only rank 0 writes.
template <class T = float>
class BestWeights : public Callback<T> {
 public:
  /// The file at `path` is replaced each time the metric improves.
  explicit BestWeights(std::filesystem::path path, const BestWeightsOptions& options = {});

  /// The best value of the metric in this run. It is empty until an epoch has logged a number.
  std::optional<double> best() const { return monitor_.best(); }

  /// True for the weights.
  bool wants(std::string_view name) const override;

  /// Forgets the best value of the previous run.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Writes the weights if this epoch is the best so far.
  void on_epoch_end(const EpochEnd<T>& e) override;

  /// Saves the best value and its weights.
  void save_state(State& state) override;
  /// Restores them and writes the file again, as it may be from an epoch after the checkpoint.
  void load_state(const State& state) override;
  /// Returns "BestWeights". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "BestWeights"); }

 private:
  std::filesystem::path path_;
  detail::MetricMonitor monitor_;
  State weights_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/best_weights-inl.hpp"
#endif
