#pragma once

#include <ios>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/capture/manifest.hpp"
#include "traintap/detail/checkpoint/setup.hpp"
#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/distributed/process_group.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/number_text.hpp"

// How ranks begin a call: they compare what they were given, and take rank 0's state.
namespace traintap::detail {

/// The settings of `fit` that all ranks must agree on. They include those that a resumed run must
/// repeat.
template <class T>
State describe_job(const TrainerState<T>& trainer, const Dataset<T>& data,
                   const FitOptions<T>& options) {
  const CheckpointOptions& checkpoint = options.checkpoint;
  const std::optional<Dataset<T>>& validation = options.validation.data;
  State setup = describe_fit(trainer, data, options);
  setup.set("epochs", str_cat(options.epochs));
  setup.set("validation rows", validation ? count_text(validation->rows()) : "none");
  setup.set("validation_split", number_text(options.validation_split));
  setup.set("checkpoint", checkpoint.path.empty()
                              ? "none"
                              : str_cat(std::boolalpha, "every ", checkpoint.every, ", resume ",
                                        checkpoint.resume, ", read_only ", checkpoint.read_only));
  return setup;
}

/// Adds all that decides how many numbers the ranks exchange in a step.
template <class T>
void describe_exchange(const TrainerState<T>& trainer, State& setup) {
  std::vector<std::string> weights;
  for (const Weight<T>* weight : trainer.model.weights()) {
    const char* kind = weight->learned() ? " frozen" : " statistic";
    weights.push_back(
        str_cat(weight->name(), weight->value().shape(), weight->trainable() ? "" : kind));
  }
  setup.set("the scalar", std::string(cpp_scalar_name<T>()));
  setup.set("the weights", join(weights));
  setup.set("the optimizer", trainer.optimizer->name());
  setup.set("the number of the metrics' sums", str_cat(trainer.metrics.pass_sums.size()));
}

inline void compare_ranks(std::string_view call, const std::vector<State>& setups) {
  for (std::size_t rank = 1; rank < setups.size(); ++rank) {
    std::string lines;
    for (const auto& [name, first, other] : differences(setups.front(), setups[rank])) {
      lines += str_cat("\n  ", name, ": ", first, " on rank 0, but ", other.value_or("none"),
                       " on rank ", rank);
    }
    if (lines.empty()) continue;
    fail(call, ": the ranks differ.", lines,
         "\nGive every rank the same model, the same options and the whole data set.");
  }
}

/// Returns a random id, which is the same on all ranks.
template <class T>
std::string start_together(ProcessGroup& group, std::string_view call, TrainerState<T>& trainer,
                           State setup) {
  const std::string place = str_cat("the start of ", call);
  describe_exchange(trainer, setup);
  compare_ranks(call, group.gather(place, setup));
  State own;
  if (group.rank() == 0) {
    own = save_trainer(trainer, "start");
    own.set("epoch", trainer.epoch);
    own.set("run", new_capture_id());
  }
  const State first = group.gather(place, own).front();
  if (group.rank() > 0) {
    restore_trainer(trainer, first);
    trainer.epoch = first.integer("epoch");
    graph_of(trainer.model).seed = first.integer("seed");
  }
  return first.text("run");
}

/// The widest set of kernels that every rank has. With different sets their updates would drift
/// apart.
inline int narrowest_kernels(ProcessGroup& group) {
  BarrierMessage lacking;
  for (int set = KernelSelection::current() + 1; set <= KernelSelection::avx512; ++set)
    lacking.flags.at(set) = true;
  lacking = group.checked_barrier("the choice of kernels", lacking);
  int set = KernelSelection::current();
  while (lacking.flags.at(set)) --set;
  return set;
}

}  // namespace traintap::detail
