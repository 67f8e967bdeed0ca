#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/diagnosis/rules/class_imbalance.hpp"
#include "traintap/detail/diagnosis/rules/gradients.hpp"
#include "traintap/detail/diagnosis/rules/outcome.hpp"
#include "traintap/detail/diagnosis/rules/rate.hpp"
#include "traintap/detail/diagnosis/rules/scale.hpp"
#include "traintap/detail/diagnosis/rules/setup.hpp"
#include "traintap/detail/diagnosis/rules/sorted_rows.hpp"
#include "traintap/detail/diagnosis/rules/target_in_inputs.hpp"
#include "traintap/detail/diagnosis/rules/validation_differs.hpp"

namespace traintap::detail::diagnosis {

/// The built-in rules, each before those whose findings it may explain.
template <class Run>
const std::vector<const DiagnosisRule*>& built_in_rules() {
  static const std::tuple<DataNotFinite<Run>, DropoutOnOutput<Run>, OutputCannotFit<Run>,
                          LossDoesNotFit<Run>, NoNonLinearity<Run>, UnscaledInputs<Run>,
                          UnscaledTargets<Run>, TargetInInputs<Run>, SortedRows<Run>,
                          IdenticalUnits<Run>, ExplodingGradients<Run>, SaturatedUnits<Run>,
                          RateTooHigh<Run>, VanishingGradients<Run>, DeadUnits<Run>,
                          WeightNeverChanges<Run>, ValidationDiffers<Run>, ClassImbalance<Run>,
                          RateTooLow<Run>, NoBetterThanConstant<Run>, Overfitting<Run>>
      rules;
  static const auto list = std::apply(
      [](const auto&... rule) { return std::vector<const DiagnosisRule*>{&rule...}; }, rules);
  return list;
}

/// Runs the rules, keeps their messages, and lists symptoms under their causes.
template <class Run>
class Findings {
 public:
  /// The message of each rule that has found its fault, under the rule's check.
  State verdicts;

  void add_rule(std::shared_ptr<const DiagnosisRule> rule) {
    for (const DiagnosisRule* other : rules_) {
      if (other->check() != rule->check()) continue;
      fail("Diagnosis::add_rule: there is already a rule for \"", rule->check(), "\". Give yours ",
           "a phrase of its own.");
    }
    rules_.insert(rules_.begin() + own_rules_.size(), rule.get());
    own_rules_.push_back(std::move(rule));
  }

  /// Asks `rule`, which must outlive this object, in place of the one that has its check.
  void replace_rule(const DiagnosisRule& rule) {
    for (const DiagnosisRule*& own : rules_) {
      if (own->check() == rule.check()) own = &rule;
    }
  }

  /// Runs the rules that have found nothing yet. Returns the new findings that no other explains.
  std::vector<Report::Finding> ask_rules(const Run& run) {
    std::vector<Report::Finding> news;
    for (const DiagnosisRule* rule : rules_) {
      if (verdicts.contains(rule->check()) || run.steps == 0) continue;
      const Verdict verdict = rule->examine(run);
      if (!verdict) continue;
      verdicts.set(rule->check(), *verdict);
      if (cause_of(*rule) == nullptr) news.push_back({rule->check(), *verdict});
    }
    return news;
  }

  /// Each cause, with the symptoms that it explains.
  std::vector<Report::Finding> list() const {
    std::vector<Report::Finding> found;
    for (const DiagnosisRule* cause : rules_) {
      if (!verdicts.contains(cause->check()) || cause_of(*cause) != nullptr) continue;
      std::vector<std::string> symptoms;
      for (const DiagnosisRule* rule : rules_) {
        if (verdicts.contains(rule->check()) && cause_of(*rule) == cause)
          symptoms.push_back(rule->check());
      }
      found.push_back({cause->check(), verdicts.text(cause->check())});
      if (!symptoms.empty())
        found.back().message += "\nThis also explains: " + join(symptoms) + '.';
    }
    return found;
  }

 private:
  /// The first finding that explains this rule's, directly or through another. Null if none does.
  const DiagnosisRule* cause_of(const DiagnosisRule& symptom) const {
    for (const DiagnosisRule* rule : rules_) {
      if (rule == &symptom) break;
      if (!verdicts.contains(rule->check()) || !rule->explains(symptom.check())) continue;
      const DiagnosisRule* root = cause_of(*rule);
      return root != nullptr ? root : rule;
    }
    return nullptr;
  }

  std::vector<std::shared_ptr<const DiagnosisRule>> own_rules_;
  /// The user's, and then the built-in ones.
  std::vector<const DiagnosisRule*> rules_ = built_in_rules<Run>();
};

}  // namespace traintap::detail::diagnosis
