#pragma once

#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/detail/diagnosis/findings.hpp"
#include "traintap/detail/diagnosis/notes.hpp"
#include "traintap/detail/diagnosis/run_sampler.hpp"
#include "traintap/detail/diagnosis/saved_fields.hpp"

namespace traintap::detail::diagnosis {

/// A run's samples, and what the rules have found in them.
template <class T>
class Examination {
 public:
  RunSampler<T> sampler;
  Findings<typename RunSampler<T>::Summary> findings;

  /// Forgets the run, but keeps the user's rules.
  void reset() {
    sampler = {};
    findings.verdicts = {};
    first_epoch_is_examined_ = false;
  }

  /// Returns the findings that are new.
  std::vector<Report::Finding> examine(bool finished) {
    RunSummary run = sampler.summary(finished);
    run.rows_are_new = !first_epoch_is_examined_;
    first_epoch_is_examined_ = run.epoch_rows.has_value();
    return findings.ask_rules(run);
  }

  Report report(bool finished) const {
    Report result("diagnosis");
    for (const Report::Finding& finding : findings.list())
      result.add(finding.check, finding.message);
    add_notes(result, sampler.summary(finished));
    return result;
  }

  void save(State& state) {
    state.set("version", version);
    state.set_part("found", findings.verdicts);
    SavedFields<false> fields(state);
    fields(sampler);
    fields.finish();
  }

  /// If another version saved the state, this takes only its findings and samples afresh.
  void load(const State& state) {
    reset();
    findings.verdicts = state.part("found");
    if (state.integer("version") != version) return;
    SavedFields<true> fields(state);
    fields(sampler);
  }

 private:
  static constexpr Index version = 1;

  bool first_epoch_is_examined_ = false;
};

}  // namespace traintap::detail::diagnosis
