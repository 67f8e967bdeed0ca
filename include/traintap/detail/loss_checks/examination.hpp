#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/detail/loss_checks/batch_faults.hpp"
#include "traintap/detail/loss_checks/description.hpp"
#include "traintap/detail/loss_checks/finite_faults.hpp"
#include "traintap/detail/loss_checks/gradient_faults.hpp"
#include "traintap/detail/loss_checks/limit_faults.hpp"
#include "traintap/detail/loss_checks/ranking_faults.hpp"
#include "traintap/detail/loss_checks/shapes.hpp"
#include "traintap/detail/value_names.hpp"

// The steps of `check_loss`: find shapes that the loss accepts, look for each fault in turn, and
// describe the loss.
namespace traintap::detail {

/// A fault, its name in a report, and the function that returns evidence of it.
struct LossCheck {
  LossFault fault;
  const char* name;
  std::string (*find)(const LossSubject&);
};

template <class = void>
std::vector<LossCheck> loss_checks() {
  using enum LossFault;
  return {{fails_at_some_batch_size, "fails at some batch size", find_failing_batch_size},
          {wrong_gradient, "wrong gradient", find_wrong_gradient},
          {no_gradient, "no gradient", find_no_gradient},
          {not_finite, "not finite", find_not_finite},
          {rewards_wrong_answers, "rewards wrong answers", find_rewarded_mistake},
          {no_floor, "no floor", find_no_floor},
          {rows_leak, "rows leak", find_leaking_rows},
          {scales_with_batch_size, "scales with batch size", find_scaling_with_batch},
          {softmax_twice, "softmax twice", find_softmax_twice},
          {wrong_perfect_loss, "wrong perfect loss", find_wrong_perfect_loss}};
}

/// The first subject whose shapes the loss accepts; null if there is none. A guessed width is too
/// large if the loss reads only its first columns, and also runs on just those.
template <class = void>
const LossSubject* accepted_subject(const std::vector<LossSubject>& subjects) {
  const auto first = std::find_if(subjects.begin(), subjects.end(), accepts_shapes<>);
  if (first == subjects.end()) return nullptr;
  if (!first->guesses_shape()) return &*first;
  const std::vector<char> reached = reached_columns(*first);
  const auto unread = std::find(reached.begin(), reached.end(), 0);
  if (unread == reached.end() || std::count(unread, reached.end(), 1) > 0) return &*first;
  for (const LossSubject& narrower : subjects) {
    if (narrower.cases.classes() != unread - reached.begin() || !accepts_shapes(narrower)) continue;
    const Fields batch = narrower.cases.draw(narrower.rows, 0);
    if (!is_flat(narrower.run(batch)) && find_ignored_column(narrower).empty()) return &narrower;
  }
  return &*first;
}

template <class = void>
void run_checks(LossSubject subject, Report& report) {
  const std::vector<LossFault>& skip = subject.options->skip;
  subject.linked = has_link(subject);
  for (const auto& [fault, name, find] : loss_checks()) {
    if (std::find(skip.begin(), skip.end(), fault) != skip.end()) continue;
    if (std::string evidence = find(subject); !evidence.empty()) report.add(name, evidence);
  }
  report.note(str_cat("Rows of y_pred had shape ", subject.cases.row_shape(), "."));
  if (!subject.cases.has_answers()) {
    report.note("y_true has another shape, so right and wrong answers were not compared.");
  } else if (!subject.knows_right_answers()) {
    report.note(
        "y_true may be only part of the target, so right and wrong answers were not compared.");
  }
  describe_behaviour(subject, report);
}

template <class = void>
Report examine_loss(const std::vector<LossRunner>& runners, const CheckLossOptions& options) {
  constexpr const char* caller = "check_loss";
  Report report(caller);
  Fields sample = fields_of(options.sample, caller);
  std::vector<LossSubject> subjects = possible_subjects(caller, runners, options, sample);
  const LossSubject* subject = accepted_subject(subjects);
  if (subject == nullptr) {
    report.add("does not run", refusal(caller, subjects.front()));
    // Targets of the wrong shape should not hide the loss's own faults.
    if (std::erase_if(sample.fields,
                      [](const auto& field) { return field.name == value_name::y_true; }) > 0) {
      subjects = possible_subjects(caller, runners, options, sample);
      subject = accepted_subject(subjects);
      if (subject != nullptr) report.note("The other checks used made-up targets.");
    }
  }
  if (subject != nullptr) run_checks(*subject, report);
  return report;
}

}  // namespace traintap::detail
