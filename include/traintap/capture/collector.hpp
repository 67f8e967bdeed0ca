#pragma once

#include <string_view>

#include "traintap/capture/collector_options.hpp"
#include "traintap/capture/store.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// A callback that copies named values out of each batch, and keeps them in a `Store`.
///
/// ```cpp
/// tt::Collector collector;
/// trainer.fit(x, y, {.epochs = 2, .batch_size = 8, .callbacks = {collector}});
///
/// const tt::Store<>& store = collector.store();
/// std::cout << store[0].row_ids() << store[0]["y_pred"];
/// const xt::xarray<float> predictions = store.by_row("y_pred", {.epoch = 1});
/// ```
///
/// By default it keeps the inputs, targets, predictions, sample weights and losses of every batch
/// in memory. `CollectorOptions` chooses other [values](@ref hooks), fewer batches, or a directory.
///
/// It works in `fit`, `evaluate`, `predict`, `train_on_batch` and a loop of your own, and appends
/// across runs until you call `clear`. With a `Model<double>`, write `Collector<double>`.
///
/// - Values are read in `on_batch_end`, so weights are those after the update. Gradients are read
///   in `on_gradients`, as the callbacks before the collector left them.
/// - A skipped step is kept like any other. A step that throws after its loss was computed is
///   always kept, and may lack gradients. `Snapshot::outcome` marks both.
/// - A checkpoint holds no batches. So if a run resumes in a new process, a collector in memory
///   counts the earlier batches as dropped. One with a directory keeps them all.
/// - Among several ranks, each collector keeps its own rank's rows.
template <class T = float>
class Collector : public Callback<T> {
 public:
  /// Keeps the inputs, targets, predictions, sample weights and losses of every batch in memory.
  Collector();
  /// An option that is out of range is an error. A directory is not touched until a run begins.
  explicit Collector(CollectorOptions<T> options);
  /// A collector can be moved, but not copied.
  Collector(Collector&& other) noexcept;
  Collector& operator=(Collector&& other) noexcept;
  ~Collector() override;

  /// The batches so far. The reference is valid for as long as the collector lives.
  const Store<T>& store() const { return store_; }

  /// Empties the store, and with it the directory that this collector has written.
  void clear();

  /// Returns the option `validation`.
  bool wants_validation() const override;
  /// True for the names in `tensors`, and for all names if there is a `when`.
  bool wants(std::string_view name) const override;

  /// Checks and locks the directory, if there is one, and leaves the capture in it as it is.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Starts the directory's capture. Only now does `overwrite` replace an older one.
  void on_epoch_begin(const EpochBegin<T>& e) override;
  /// Prepares for a new batch.
  void on_batch_begin(const BatchBegin<T>& e) override;
  /// Reads the selected gradients, as the callbacks before this one have left them.
  void on_gradients(const Gradients<T>& e) override;
  /// Keeps the batch if `every` and `when` select it. Weights are those after the update.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Keeps a step that threw, whatever `every` and `when` say.
  void keep_failed_step(const BatchEnd<T>& e) override;
  /// Unlocks the directory. After a finished run, a name that never matched is an error.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves the length of the capture, but not its batches.
  void save_state(State& state) override;
  /// Whether `state` was saved for this collector's capture or directory.
  bool recognizes(const State& state) const override;
  /// Takes the capture back to the checkpoint, so that a resumed run stores no step twice. A new
  /// collector in memory counts the batches before the checkpoint as dropped.
  void load_state(const State& state) override;
  /// Returns "Collector". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "Collector"); }

 private:
  struct Impl;

  detail::Archive& archive() { return *store_.archive_; }

  detail::Boxed<Impl> impl_;
  Store<T> store_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/capture/collector-inl.hpp"
#endif
