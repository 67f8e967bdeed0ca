#pragma once

#include <string>
#include <string_view>

#include "traintap/detail/checkpoint/recorded_kernels.hpp"
#include "traintap/detail/checkpoint/run_settings.hpp"
#include "traintap/detail/replay/step_digests.hpp"
#include "traintap/detail/train/step_observer.hpp"

namespace traintap::detail {

/// Compares replayed steps with their records, and says why one differs.
template <class T>
class StepChecker final : public StepObserver<T> {
 public:
  /// `subject` begins each error.
  StepChecker(const TrainerState<T>& trainer, std::string subject)
      : trainer_(trainer), subject_(std::move(subject)) {}

  const RecordedStep* expected = nullptr;

  /// Refuses a keyframe of another model. A loss or an optimizer with other options may still give
  /// the same steps, so those are only named if a step differs.
  void begin(const State& keyframe) {
    setup_ = keyframe.part("run/setup");
    kernels_ = keyframe.text("kernels");
    const std::string lines = lines_for(describe_model(trainer_.model));
    if (!lines.empty()) {
      fail("it is from another model.", lines, "\nBuild the model as it was in that run.");
    }
    check_same_trainer(keyframe, trainer_);
  }

  void before_forward(const Recording<T>& tape, const RunState<T>& /*run*/) override {
    StepDigests now;
    digest_batch(tape, now);
    const StepDigests& then = expected->digests;
    if (now.row_ids != then.row_ids) throw_other_data("has other row ids, or another order");
    if (now.inputs != then.inputs) throw_other_data("has the same row ids but other inputs");
    if (now.targets != then.targets) {
      throw_other_data("has the same inputs but other targets, sample weights or extra fields");
    }
  }

  void after_forward(const Recording<T>& tape, double loss) override {
    if (digest_losses(tape, loss) == expected->digests.losses) return;
    throw_other_result(loss == expected->loss
                           ? "its rows have other losses"
                           : str_cat("its loss is ", number_text(static_cast<T>(loss)), " and was ",
                                     number_text(static_cast<T>(expected->loss))),
                       "the loss function, or the code of a layer of your own,");
  }

  void end_step() override {
    if (digest_weights(trainer_.model.weights(), expected->step) != expected->digests.weights) {
      throw_other_result("its loss is the same but its updated weights are not",
                         "the code of an optimizer or a gradient of your own");
    }
  }

  /// Throws for a batch that differs. `fault` is the text that follows "its batch" in the message.
  [[noreturn]] void throw_other_data(std::string_view fault) const {
    fail(subject_, " is from other data: at step ", expected->step, " the batch ", fault,
         ". Pass the data that fit was given. If it is augmented at random or cannot be read ",
         "again, record with {.store_batches = true}.");
  }

 private:
  /// One line for each setting in `own` that was different in the recorded run.
  std::string lines_for(const State& own) const {
    std::string lines;
    for (const auto& [name, now, before] : differences(own, setup_)) {
      if (before) lines += str_cat("\n  ", name, " was ", *before, " and is now ", now);
    }
    return lines;
  }

  [[noreturn]] void throw_other_result(const std::string& fault, std::string_view code) const {
    const std::string start = str_cat(subject_, " does not replay: step ", expected->step,
                                      " has the same data, but ", fault, ". ");
    if (const std::string lines = lines_for(describe_objective(trainer_)); !lines.empty()) {
      fail(start, "It is from another loss or optimizer.", lines,
           "\nMake the Trainer as it was in that run.");
    }
    const std::string_view baseline = to_string(Kernels::baseline);
    if (kernels_ != baseline && kernels() == Kernels::baseline) {
      fail(start, "It ran on other kernels: on ", kernels_, ", which this processor lacks or ",
           "limit_kernels excludes. Replay it where they are available.");
    }
    fail(start, "The settings are the same, so ", code, " has changed, or depends on something ",
         "that changes during the run. Other compiler flags can change the last bits too.");
  }

  const TrainerState<T>& trainer_;
  std::string subject_;
  State setup_;
  std::string kernels_;
};

}  // namespace traintap::detail
