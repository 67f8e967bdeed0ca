#pragma once

#include <string>

#include "traintap/detail/checkpoint/run_settings.hpp"
#include "traintap/detail/hooks/open_run.hpp"
#include "traintap/detail/model/input_readers.hpp"
#include "traintap/detail/train/epoch_batches.hpp"
#include "traintap/detail/train/step_runner.hpp"

namespace traintap::detail {

/// The parts of a running `fit`. It is the only kind of `OpenRun`.
template <class T>
class OpenFit final : public OpenRun {
 public:
  OpenFit(TrainerState<T>& state, const FitOptions<T>& given, const EpochBatches<T>& source,
          StepRunner<T>& runner)
      : trainer(state), options(given), batches(source), steps(runner) {}

  [[gnu::cold]] State describe() const override {
    State setup = describe_settings(trainer, options);
    const State fit = describe_fit(trainer, batches.data(), options, MetricNames::left_out);
    for (const auto& entry : fit) setup.set(entry.first, fit.text(entry.first));
    describe_input_readers(graph_of(trainer.model), setup);
    setup.set("the seed", str_cat(trainer.model.seed()));
    setup.set("the optimizer", trainer.optimizer->name());
    setup.set("the optimizer's learning_rate", number_text(trainer.initial_rate));
    setup.set("the set of kernels", std::string(to_string(kernels())));
    if (const State* names = DatasetAccess::column_names(batches.data())) {
      for (const auto& entry : *names) {
        // A capture rewrites its setup often, so a very wide table goes without its names.
        const std::string text = names->text(entry.first);
        if (text.size() <= 100'000) setup.set(entry.first, text);
      }
    }
    return setup;
  }

  const History& history() const override { return trainer.history; }

  TrainerState<T>& trainer;
  const FitOptions<T>& options;
  const EpochBatches<T>& batches;
  StepRunner<T>& steps;
};

}  // namespace traintap::detail
