#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "traintap/capture/snapshot.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/state.hpp"

namespace traintap {

namespace detail {
template <class>
class RecordingReader;
}

/// What kind of run a directory holds, as `inspect_run` returns it.
struct StoredRun {
  /// True for a recording, which `RecordedSteps` opens, and false for a capture, which
  /// `Store::load` opens.
  bool is_recording = false;
  /// Whether its scalar is `double` and not `float`.
  bool is_double = false;
};

/// Finds out whether a directory holds a capture or a recording, and of which scalar type. The
/// result is empty if it holds neither, or only a recording that has no step yet.
template <class = void>
std::optional<StoredRun> inspect_run(const std::filesystem::path& directory);

/// Reads the loss and the learning rate of each step from a `FlightRecorder`'s recording, without
/// the model.
///
/// ```cpp
/// tt::RecordedSteps steps("run");
/// for (auto step = steps.find_from(0); step; step = steps.find_from(step->step() + 1)) {
///   std::cout << step->step() << ' ' << step->loss() << '\n';
/// }
/// ```
///
/// Each snapshot has "loss" and "learning_rate". It has rows and the batch's fields only if the
/// recording was made with `store_batches`. For all other values, use `rewind`.
///
/// It reads the files as you ask, so use an object and its copies from one thread at a time.
template <class T = float>
class RecordedSteps {
 public:
  /// Opens a recording, even while a run is adding to it. Open it again to see the later steps.
  explicit RecordedSteps(const std::filesystem::path& directory);

  /// The number of the oldest recorded step.
  Index first_step() const;
  /// The number of the step after the newest.
  Index end_step();

  /// The step of that number. One that is not recorded is an error.
  Snapshot<T> at(Count step);
  /// The oldest recorded step from `step` on, if there is one.
  std::optional<Snapshot<T>> find_from(Count step);

  /// The seed, the model and the options of the latest `fit`, as texts by name.
  State setup();

 private:
  std::shared_ptr<detail::RecordingReader<T>> reader_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/replay/stored_run-inl.hpp"
#endif
