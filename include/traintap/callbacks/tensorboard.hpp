#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// What `TensorBoard` logs, and how often.
struct TensorBoardOptions {
  /// Logs the metrics of every n-th training step.
  Count every = 1;
  /// The names of the values to log as histograms, as in `CollectorOptions::tensors`.
  std::vector<std::string> histograms{};
  /// Logs the histograms of every n-th training step.
  Count histogram_every = 100;
};

/// Writes event files for TensorBoard, without needing Python. View them with
/// `tensorboard --logdir logs`.
///
/// ```cpp
/// tt::TensorBoard board("logs/first", {.every = 10, .histograms = {"weight", "grad/weight"}});
/// trainer.fit(data, {.epochs = 10, .callbacks = {board}});
/// ```
///
/// A training step's logs get the tags "batch/<key>". An epoch's logs, including those of
/// validation, get "epoch/<key>" at its last step. A histogram has its value's own name, and sorts
/// the finite numbers into 30 equal buckets. The horizontal axis is always the training step, and
/// TensorBoard keeps numbers as float32.
///
/// `evaluate` and `predict` write nothing. Among several ranks only rank 0 writes, so a histogram
/// of a value with rows shows its shard.
///
/// No event file is ever deleted. A resumed run starts a new file, and writes the steps after the
/// checkpoint again. TensorBoard's default loader replaces a tag's old points when that tag is next
/// written, and with `--load_fast=false` they go at once.
template <class T = float>
class TensorBoard : public Callback<T> {
 public:
  /// The directory is created when a run begins. Give each run its own, because TensorBoard may mix
  /// the points of runs that share one. An interval below 1 is an error.
  explicit TensorBoard(std::filesystem::path directory, const TensorBoardOptions& options = {});
  /// It can be moved, but not copied.
  TensorBoard(TensorBoard&& other) noexcept;
  TensorBoard& operator=(TensorBoard&& other) noexcept;
  ~TensorBoard() override;

  /// True for the names in `histograms`.
  bool wants(std::string_view name) const override;

  /// Creates the directory, and warns once if a run from step 0 finds event files in it. The run's
  /// own file begins with its first step, unless it continues the steps of the open one.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Prepares for a new batch.
  void on_batch_begin(const BatchBegin<T>& e) override;
  /// Reads the gradients that are due for histograms.
  void on_gradients(const Gradients<T>& e) override;
  /// Writes the step's metrics as "batch/<key>" and histograms under their own names, if due.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Writes the epoch's metrics as "epoch/<key>", at its last step.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// After a finished run, a name in `histograms` that never matched is an error.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves the latest step and what was written for it.
  void save_state(State& state) override;
  /// Goes back to the checkpoint's step in a new file, so that a resumed run shows no step twice.
  void load_state(const State& state) override;
  /// Returns "TensorBoard". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "TensorBoard"); }

 private:
  struct Impl;

  detail::Boxed<Impl> impl_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/tensorboard-inl.hpp"
#endif
