#pragma once

#include <optional>
#include <ostream>
#include <string_view>
#include <vector>

#include "traintap/callbacks/coverage_results.hpp"
#include "traintap/core/array.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/report.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// The options of `Coverage`.
struct CoverageOptions {
  /// The ids that each epoch should train on. They are copied. Without them, the ids of rows that
  /// never arrived are known only if ids are positions from 0.
  std::optional<Array> row_ids{};
  /// Whether a row that is in both training and validation makes the check fail. It is reported
  /// either way. This is off by default, because inputs with few possible values recur by chance.
  bool fail_on_leak = false;
  /// How many training rows, and as many validation rows, are searched for leaks. Each takes 16
  /// bytes, and the report counts those that were left out. With 0, no input is read.
  Count leak_rows = 1'000'000;
};

/// Checks that every row of the data reaches training once in each epoch, and that no validation
/// row is also a training row.
///
/// ```cpp
/// tt::Coverage coverage;
/// trainer.fit(data, {.epochs = 3, .validation = validation, .callbacks = {coverage}});
/// if (!coverage.ok()) std::cout << coverage;
/// ```
///
/// It counts row ids, and works in `fit`, `evaluate` and a loop of your own. Each run starts
/// afresh. Among several ranks, give one to every rank, and each then judges the whole job. These
/// are its findings:
///
/// - "missed rows": fewer different rows arrived than the source counts or, without a count, than
///   all epochs had together.
/// - "repeated rows": an id arrived twice in one epoch. After `repeat(n)`, it is more than n times
///   on average, and after `repeat()` never.
/// - "surplus rows": more different rows arrived than the source counts.
/// - "empty epoch": training or validation got no rows, as from a stream that is used up.
/// - "leak": a validation row has the same inputs as a training row, and `fail_on_leak` is set.
/// - "unfinished": the run failed, or no epoch has ended.
///
/// Rows whose update a callback skipped are listed, and fail nothing.
///
/// A stream without a count that loses the same rows in every epoch passes, since nothing says that
/// they exist. So give the source its number of rows, or set `CoverageOptions::row_ids`.
///
/// Epochs that `steps_per_epoch` cuts short are judged together: a row is missed if it arrived in
/// none of them. That too needs the source's count. A loop of your own describes such epochs with
/// `PassSize::partial`.
template <class T = float>
class Coverage final : public Callback<T> {
 public:
  /// A negative `leak_rows` is an error.
  explicit Coverage(const CoverageOptions& options = {});
  /// A copy is independent of the original.
  Coverage(const Coverage& other);
  Coverage& operator=(const Coverage& other);
  Coverage(Coverage&& other) noexcept;
  Coverage& operator=(Coverage&& other) noexcept;
  ~Coverage() override;

  /// Whether `report()` has no findings.
  bool ok() const { return report().ok(); }

  /// The findings and notes in words. Like `ok()` and `epochs()`, this goes through the whole run.
  Report report() const;

  /// The counts of each epoch that has ended.
  std::vector<PassCoverage> epochs() const;
  /// The counts of each of those epochs' validations.
  std::vector<PassCoverage> validation_epochs() const;

  /// The validation rows that equal a training row, by rising id. Rows are compared by a hash of
  /// their inputs as they first arrive. So only exact copies are found, and random augmentation
  /// hides them.
  std::vector<Leak> leaks() const;

  /// Prints `report()`.
  friend std::ostream& operator<<(std::ostream& out, const Coverage& coverage) {
    return out << coverage.report();
  }

  /// Always true, as it checks the validation rows too.
  bool wants_validation() const override { return true; }
  /// True for the inputs, if it searches for leaks.
  bool wants(std::string_view name) const override;

  /// Forgets the previous run.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Notes how many rows the epoch should have.
  void on_epoch_begin(const EpochBegin<T>& e) override;
  /// Counts the batch's row ids, and hashes the inputs of the rows that are new.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Judges the epoch and its validation, with the rows of all ranks.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// Notes whether the run finished, was stopped or failed.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves all counts and hashes, even in the middle of an epoch.
  void save_state(State& state) override;
  /// Restores them.
  void load_state(const State& state) override;
  /// Returns "Coverage".
  std::string state_key() const override { return detail::built_in_key(*this, "Coverage"); }

 private:
  struct Impl;

  detail::Boxed<Impl> impl_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/coverage-inl.hpp"
#endif
