#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "traintap/detail/checkpoint/recorded_kernels.hpp"
#include "traintap/detail/formats/checksums.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/safetensors.hpp"
#include "traintap/detail/formats/scalar_names.hpp"
#include "traintap/detail/model/weights_state.hpp"
#include "traintap/detail/optimizers/optimizer_state.hpp"
#include "traintap/detail/support/read_count.hpp"
#include "traintap/detail/train/trainer_state.hpp"

// What checkpoints and step files share: a header that says what the file is, checksums, and the
// weights and optimizer. The `kind` of a file is "checkpoint" or "step".
namespace traintap::detail {

inline constexpr std::string_view trainer_file_version = "1";
/// The version of a checkpoint that needs its `Journal`. Older releases refuse it, rather than
/// resume without the journal.
inline constexpr std::string_view journal_file_version = "1.1";

/// The entries that are needed to continue training from here.
template <class T>
[[gnu::cold]] State save_trainer(const TrainerState<T>& trainer, std::string_view kind) {
  State state;
  state.set("traintap.format", std::string(kind));
  state.set("traintap.version", std::string(trainer_file_version));
  state.set("scalar", std::string(cpp_scalar_name<T>()));
  state.set("seed", trainer.model.seed());
  state.set("step", trainer.step);
  record_kernels(state);
  state.set_part(value_name::weight, weights_state<T>(trainer.model.weights()));
  state.set_part("optimizer",
                 OptimizerAccess::state(*trainer.optimizer).save_for(trainer.model.weights()));
  return state;
}

/// Restores the Trainer from entries that have already been checked against its model.
template <class T>
[[gnu::cold]] void restore_trainer(TrainerState<T>& trainer, const State& state) {
  trainer.optimizer->load_state(state.part("optimizer"), trainer.model.weights());
  restore_weights(trainer.model.weights(), state.part(value_name::weight), "resume");
  trainer.step = state.integer("step");
}

[[gnu::cold]] inline void check_header(const State& state, std::string_view kind) {
  const std::string found =
      state.contains("traintap.format") ? state.text("traintap.format") : "plain weights";
  if (found != kind) fail("it holds ", found, ", not a ", kind, ".");
  const std::string version = state.text("traintap.version");
  if (version != trainer_file_version && version != journal_file_version) {
    fail("it has format version ", version, ", but this traintap reads versions up to ",
         journal_file_version, ". Use a newer traintap.");
  }
}

template <class T>
[[gnu::cold]] void check_same_trainer(const State& state, const TrainerState<T>& trainer) {
  if (state.text("scalar") != cpp_scalar_name<T>()) {
    fail("its model is of ", state.text("scalar"), ", and this one of ", cpp_scalar_name<T>(), ".");
  }
  matching_weights(trainer.model.weights(), state.part(value_name::weight),
                   "it is from another model");
  if (state.integer("seed") != trainer.model.seed()) {
    fail("its model has seed ", state.integer("seed"), " and this one ", trainer.model.seed(),
         ", so rows and dropout would differ. Use the same seed.");
  }
  if (const std::string name = state.text("optimizer/name"); name != trainer.optimizer->name()) {
    fail("its optimizer is ", name, ", and this Trainer's ", trainer.optimizer->name(), ".");
  }
  read_count(state, "step");
}

/// Reads a file of that kind and makes sure that it is this Trainer's.
template <class T>
[[gnu::cold]] State read_trainer_file(const std::filesystem::path& path, std::string_view kind,
                                      const TrainerState<T>& trainer) {
  State state = read_safetensors(path);
  with_path_in_errors(path, [&] {
    check_header(state, kind);
    verify_checksums(state);
    check_same_trainer(state, trainer);
  });
  return state;
}

}  // namespace traintap::detail
