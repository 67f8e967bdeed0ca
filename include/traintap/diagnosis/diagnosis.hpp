#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "traintap/core/report.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/diagnosis/rule.hpp"
#include "traintap/diagnosis/run_summary.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

namespace detail::diagnosis {
template <class T>
class Examination;
}

/// The options of `Diagnosis`.
struct DiagnosisOptions {
  /// Prints each finding once, as soon as the evidence is sufficient.
  bool verbose = true;
  /// Stops the run at the first finding.
  bool stop_training = false;
  /// Where to print. Null stands for `std::cerr`.
  std::ostream* out = nullptr;
};

/// A callback that says why training is not working, and what to change.
///
/// ```cpp
/// tt::Diagnosis diagnosis;
/// trainer.fit(data, {.epochs = 10, .callbacks = {diagnosis}});
/// if (!diagnosis.report().ok()) std::cout << diagnosis.report();
/// ```
///
/// It prints each [finding](@ref diagnosis) once: a wrong setup within the first batches, and a
/// poor outcome at the end. It only samples the steps, so it is cheap enough to leave on, and it
/// changes no bit of the run.
///
/// In a loop of your own, it works on the values that the loop publishes, and the report's notes
/// say what could not be checked. Among several ranks, rank 0 examines its own rows and prints, and
/// all ranks have its findings once the run has ended.
template <class T = float>
class Diagnosis : public Callback<T> {
 public:
  /// Prints its findings and lets the run go on.
  Diagnosis();
  /// The options can make it silent, or let it stop the run.
  explicit Diagnosis(const DiagnosisOptions& options);
  /// A copy is independent of the original.
  Diagnosis(const Diagnosis& other);
  Diagnosis& operator=(const Diagnosis& other);
  Diagnosis(Diagnosis&& other) noexcept;
  Diagnosis& operator=(Diagnosis&& other) noexcept;
  ~Diagnosis() override;

  /// Adds a rule of your own, which is a subclass of `DiagnosisRule`. Your rules run before the
  /// built-in ones. It is an error if another rule has the same `check`.
  template <class Rule>
  void add_rule(Rule rule) {
    add_shared_rule(std::make_shared<const Rule>(std::move(rule)));
  }

  /// The findings of the latest training run, with the likeliest root cause first. It is `ok()` if
  /// the run looks healthy. During a run, it judges as if the run ended here.
  Report report() const;
  /// The statistics of the run so far, which are what the rules examine.
  RunSummary summary() const;

  /// Always true, since it examines the validation data too.
  bool wants_validation() const override { return true; }
  /// True for the values that it will sample in the coming step.
  bool wants(std::string_view name) const override;

  /// Forgets the previous training. It ignores `evaluate` and `predict`.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Samples the weights before their update.
  void inside_loss(const InsideLoss<T>& e) override;
  /// Samples the step, and now and then applies the rules.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Samples a step that threw, such as the one that `NanGuard` stopped.
  void keep_failed_step(const BatchEnd<T>& e) override;
  /// Records the epoch's losses.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// Applies the rules a last time, including those about the outcome.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves the sampled rows, the statistics and the findings.
  void save_state(State& state) override;
  /// Restores them. The findings are not printed again.
  void load_state(const State& state) override;
  /// Returns "Diagnosis". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "Diagnosis"); }

 private:
  void add_shared_rule(std::shared_ptr<const DiagnosisRule> rule);
  void examine(const Event<T>& e, bool finished);

  DiagnosisOptions options_;
  /// Set from the start of a run until its first step.
  std::optional<Index> end_epoch_;
  /// Empty until a run has ended, and then whether it came far enough to have an outcome.
  std::optional<bool> was_completed_;
  /// Shows whether a callback puts other weights back at the end.
  std::optional<double> weights_after_epoch_;
  detail::Boxed<detail::diagnosis::Examination<T>> examination_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/diagnosis/diagnosis-inl.hpp"
#endif
