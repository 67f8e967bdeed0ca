#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "traintap/detail/checkpoint/setup.hpp"
#include "traintap/detail/optimizers/optimizer_state.hpp"
#include "traintap/detail/support/hash.hpp"

namespace traintap::detail {

inline constexpr std::string_view validation_key = "the validation set";

/// The optimizer's options, the loss and the penalties.
template <class T>
[[gnu::cold]] State describe_objective(const TrainerState<T>& trainer) {
  State settings;
  const State& options = OptimizerAccess::state(*trainer.optimizer).options;
  for (const auto& option : options) {
    settings.set("the optimizer's " + option.first, options.text(option.first));
  }
  const std::string loss = describe_loss(trainer.loss);
  settings.set("the loss", loss.empty() ? "a function of your own" : loss);
  for (const Weight<T>* weight : trainer.model.weights()) {
    const Regularizer& penalty = weight->regularizer();
    settings.set("the penalty of " + weight->name(),
                 str_cat("{l1 ", number_text(penalty.l1), ", l2 ", number_text(penalty.l2), '}'));
  }
  return settings;
}

template <class T>
std::string validation_text(const FitOptions<T>& options) {
  if (options.validation_split != 0) {
    return "validation_split " + number_text(options.validation_split);
  }
  if (!options.validation.data) return "none";
  const std::optional<Index> rows = options.validation.data->rows();
  return rows ? str_cat(*rows, *rows == 1 ? " row" : " rows") : "a stream";
}

template <class T>
State describe_settings(const TrainerState<T>& trainer, const FitOptions<T>& options) {
  State settings = describe_objective(trainer);
  settings.set(validation_key, validation_text(options));
  return settings;
}

/// The settings that a resumed run may change, with a warning: the optimizer's options, the loss,
/// the penalties and the validation set. As in setup.hpp, the keys and the wording of the values
/// are file format, and a key that a checkpoint lacks is not compared.
template <class T>
class RunSettings {
 public:
  /// Construct it before any hook can change the learning rate. Only one rank should `warn`.
  RunSettings(TrainerState<T>& trainer, const FitOptions<T>& options, bool warns)
      : trainer_(trainer), options_(options), warns_(warns) {
    const double rate = trainer.optimizer->learning_rate();
    if (rate != trainer.rate_after_fit) trainer.initial_rate = rate;
  }
  RunSettings(const RunSettings&) = delete;
  RunSettings& operator=(const RunSettings&) = delete;
  ~RunSettings() { trainer_.rate_after_fit = trainer_.optimizer->learning_rate(); }

  /// Writes the settings that are in effect to a `checkpoint`.
  void save(State& checkpoint) const {
    checkpoint.set_part("settings", describe());
    checkpoint.set_part("settings", kept_);
    checkpoint.set_part("validation", first_batch_);
    if (knows_initial_rate_) checkpoint.set("initial_learning_rate", trainer_.initial_rate);
  }

  /// Prints one warning that lists every difference from the `checkpoint`. Call it after the
  /// Trainer has been restored.
  [[gnu::cold]] void resume(const State& checkpoint) {
    std::string lines = resume_rate(checkpoint);
    first_batch_ = checkpoint.part("validation");
    for (const auto& [name, now, before] : differences(describe(), checkpoint.part("settings"))) {
      if (!before) continue;
      const bool saved_holds =
          name == accumulator_key && !checkpoint.part("optimizer/slot").empty();
      if (saved_holds) kept_.set(name, *before);
      if (name == validation_key) first_batch_ = {};  // it needs no second warning
      lines += line(name, *before, now, saved_holds ? "the checkpoint's value holds" : new_holds);
    }
    warn_of(lines);
  }

  /// Takes each validation batch, and compares the first with the checkpoint's. Doing so only now
  /// spares a read of the data, which may be slow or have side effects.
  void note_validation(const Batch<T>& batch) {
    if (!has_validated_ && !options_.checkpoint.path.empty()) compare_first(batch);
    has_validated_ = true;
  }

 private:
  static constexpr std::string_view digest_key = "the digest of the first validation batch";
  /// This option only fills new slots, so it has no effect once there are saved ones.
  static constexpr std::string_view accumulator_key = "the optimizer's initial_accumulator_value";
  static constexpr std::string_view new_holds = "the new value holds";

  State describe() const { return describe_settings(trainer_, options_); }

  /// Takes over the rate that the saved run began with. Returns the warning's line for it, if any.
  std::string resume_rate(const State& checkpoint) {
    knows_initial_rate_ = checkpoint.contains("initial_learning_rate");
    if (!knows_initial_rate_) return {};
    const double asked = trainer_.initial_rate;
    const double reached = trainer_.optimizer->learning_rate();
    trainer_.initial_rate = checkpoint.number("initial_learning_rate");
    if (asked == trainer_.initial_rate || asked == reached) return {};
    return line("the optimizer's learning_rate", number_text(trainer_.initial_rate),
                number_text(asked),
                str_cat("the checkpoint's rate holds, which stands at ", number_text(reached),
                        " (to change it, use a LearningRateScheduler)"));
  }

  [[gnu::cold]] void compare_first(const Batch<T>& batch) {
    State now;
    std::uint64_t sum = 0;  // so that the order of the fields does not matter
    for (const auto& [name, values] : batch.fields) {
      now.set("the shape of the first validation batch's " + name, str_cat(values.shape()));
      sum += digest(values.data(), values.size(), digest(name.data(), std::ssize(name)));
    }
    if (options_.checkpoint.compare_values) now.set(digest_key, str_cat(sum));
    std::string lines;
    for (const auto& [name, own, before] : differences(now, first_batch_)) {
      if (before) lines += line(name, *before, own, "the new validation set holds");
    }
    first_batch_ = now;
    warn_of(lines);
  }

  static std::string line(std::string_view name, std::string_view before, std::string_view now,
                          std::string_view outcome) {
    return str_cat("\n  ", name, " was ", before, " and is now ", now, "; ", outcome, '.');
  }

  void warn_of(const std::string& lines) const {
    if (!warns_ || lines.empty()) return;
    warn("resume: ", options_.checkpoint.path, " was written with other settings.", lines);
  }

  TrainerState<T>& trainer_;
  const FitOptions<T>& options_;
  bool warns_;
  /// False for a run that began under release 0.1.0.
  bool knows_initial_rate_ = true;
  bool has_validated_ = false;
  /// The checkpoint's settings that override this run's.
  State kept_;
  /// The shapes and digest of the first validation batch. Empty before any validation.
  State first_batch_;
};

}  // namespace traintap::detail
