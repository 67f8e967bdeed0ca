#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// The options of `FlightRecorder`.
struct FlightRecorderOptions {
  /// The recording's directory, which is made if it is missing.
  std::filesystem::path directory{};
  /// The most disk space that the recording may take. The default is 1 GiB, and it must hold three
  /// keyframes.
  ///
  /// When it is full, old keyframes are deleted, so `rewind` takes longer for old steps. Once the
  /// steps' own records fill half of it, the oldest steps are dropped.
  Count max_bytes = Index{1} << 30;
  /// The number of steps between keyframes. By default it is 450 steps, but at least 0.1 and at
  /// most 10 seconds. The interval grows if keyframes would take more than a fiftieth of the run's
  /// time.
  std::optional<Count> keyframe_every{};
  /// Keeps each batch too. Set this for data that cannot be read again or is augmented at random.
  bool store_batches = false;
  /// Whether to replace another run's recording in the directory, which is otherwise an error.
  bool overwrite = false;
};

/// A callback that records `fit`, so that `rewind` can later bring back any value of any training
/// step.
///
/// ```cpp
/// trainer.fit(data, {.epochs = 50, .callbacks = {tt::FlightRecorder({.directory = "run"})}});
/// ```
///
/// Now and then it writes a keyframe, which is a copy of the weights and the optimizer. For each
/// step it writes 64 bytes, with the loss and some hashes.
///
/// - Its place in the list of callbacks does not matter. It records the effect of the others: a new
///   learning rate, a skipped update, a frozen weight, a new optimizer state, or a weight or
///   gradient that was set. Each of the last two takes its full size on disk.
/// - A step is on record as soon as it has ended. Another process can rewind it while the run goes
///   on, and killing the run does not lose it. A power cut may lose the steps after the last
///   checkpoint.
/// - A step that throws after its loss was computed, as under `NanGuard`, is recorded too.
/// - A resumed run continues its recording from the checkpoint's step, and so does a later `fit` of
///   the same Trainer.
///
/// It records only the training steps of `fit` in one process. Several ranks, `train_on_batch` and
/// a loop of your own are errors.
template <class T = float>
class FlightRecorder : public Callback<T> {
 public:
  /// An option that is out of range is an error. The directory is not touched until a run begins.
  explicit FlightRecorder(const FlightRecorderOptions& options);

  /// A recorder can be moved, but not copied.
  FlightRecorder(FlightRecorder&& other) noexcept;
  FlightRecorder& operator=(FlightRecorder&& other) noexcept;
  ~FlightRecorder() override;

  /// Always false, since it reads no value by name.
  bool wants(std::string_view /*name*/) const override { return false; }

  /// Checks and locks the directory. Several ranks are an error, and so is a loop of your own.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Opens the recording at the run's first step. Only now does `overwrite` replace an older one.
  void on_batch_begin(const BatchBegin<T>& e) override;
  /// Keeps a step that threw after its loss was computed, and unlocks the directory.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Syncs the recording to the disk, and saves its id.
  void save_state(State& state) override;
  /// Makes a resumed run go on with that recording, from the checkpoint's step.
  void load_state(const State& state) override;
  /// Returns "FlightRecorder". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "FlightRecorder"); }

 private:
  struct Impl;

  detail::Boxed<Impl> impl_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/replay/flight_recorder-inl.hpp"
#endif
