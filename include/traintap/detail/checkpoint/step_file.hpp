#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "traintap/core/batch.hpp"
#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/support/read_count.hpp"

// The format of the file that `save_step` writes and `replay` reads.
namespace traintap::detail {

struct StepPosition {
  Index epoch = 0;
  Index batch = 0;
  /// Above 0 in a step that was saved by a rank other than the first.
  Index first_row = 0;
};

template <class T>
struct SavedStep {
  Batch<T> batch;
  StepPosition position;
  /// The set of kernels to run it again with.
  int kernels = KernelSelection::current();
};

template <class T>
void add_batch(State& state, const Batch<T>& batch) {
  state.set("row_ids", batch.row_ids);
  for (const auto& [name, values] : batch.fields) state.set("field/" + name, values);
}

/// The batch that `add_batch` put into `state`.
template <class T>
Batch<T> batch_in(const State& state) {
  Batch<T> batch{.row_ids = state.tensor<Index>("row_ids")};
  const State fields = state.part("field");
  for (const std::string& name : fields.names())
    batch.fields.push_back({name, fields.tensor<T>(name)});
  return batch;
}

/// `number` is the number of the step. The Trainer's own count is already one higher if the update
/// was skipped.
template <class T>
void write_step_file(const std::filesystem::path& path, const TrainerState<T>& trainer,
                     Index number, const SavedStep<T>& step) {
  State state = save_trainer(trainer, "step");
  state.set("step", number);
  state.set("epoch", step.position.epoch);
  state.set("batch", step.position.batch);
  if (step.position.first_row > 0) state.set("first_row", step.position.first_row);
  add_batch(state, step.batch);
  write_with_checksums(path, std::move(state));
}

/// Puts the Trainer where it was before the saved step, and returns that step.
template <class T>
SavedStep<T> restore_step_file(const std::filesystem::path& path, TrainerState<T>& trainer) {
  const State state = read_trainer_file(path, "step", trainer);
  return with_path_in_errors(path, [&] {
    SavedStep<T> step{batch_in<T>(state),
                      {read_count(state, "epoch"), read_count(state, "batch"),
                       state.contains("first_row") ? read_count(state, "first_row") : 0}};
    step.kernels = kernels_to_go_on_with(state, path, true);
    restore_trainer(trainer, state);
    return step;
  });
}

}  // namespace traintap::detail
