#pragma once

#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "traintap/capture/snapshot.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/train/trainer.hpp"

namespace traintap {

/// The options of `rewind`.
template <class T = float>
struct RewindOptions {
  /// Callbacks that receive the four batch hooks of that one step, so its running metrics cover
  /// only itself. What they change is undone afterwards, and does not reach the snapshot.
  Callbacks<T> callbacks{};
  /// The names that the snapshot holds, as in `CollectorOptions::tensors`. The default is every
  /// listed name and "row_gradient_norm".
  std::vector<std::string> tensors{"*", std::string(detail::value_name::row_gradient_norm)};
};

/// Returns the values of a past training step, bit for bit, from the recording that a
/// `FlightRecorder` made in `directory`. It trains again from the keyframe before that step.
///
/// ```cpp
/// const tt::Snapshot<> past = tt::rewind(trainer, data, "run", 1234);
/// std::cout << past.row_ids() << past["grad/output/hidden"] << '\n';
/// ```
///
/// The snapshot is what a `Collector` that was listed last would have kept, so its weights are
/// those after the update. You may add a `tt::probe` to your loss now, and read it in a step of the
/// past.
///
/// The Trainer needs the run's model, loss and optimizer, with any weights, and is left as it was.
/// Pass the data as you gave it to `fit`, before any `validation_split`; for arrays, write
/// `{x, y}`. A stream is read again from the start of the step's pass over it. The batch size,
/// order, class weights, threads and frozen layers come from the recording.
///
/// Each step on the way is compared with the recording. If it comes out differently, the error
/// names the cause:
///
/// - another model, seed or kind of optimizer;
/// - other row ids, inputs or targets;
/// - another loss, penalty or option of the optimizer;
/// - a set of `Kernels` that this processor lacks;
/// - or else your own code. A loss or a layer must not depend on anything that changes during the
///   run, such as a variable that a callback sets.
template <class T>
Snapshot<T> rewind(Trainer<T>& trainer, const std::type_identity_t<Dataset<T>>& data,
                   const std::filesystem::path& directory, Count step,
                   const std::type_identity_t<RewindOptions<T>>& options = {});

/// Rewinds a recording that was made with `FlightRecorderOptions::store_batches`, which needs no
/// data.
template <class T>
Snapshot<T> rewind(Trainer<T>& trainer, const std::filesystem::path& directory, Count step,
                   const std::type_identity_t<RewindOptions<T>>& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/replay/rewind-inl.hpp"
#endif
