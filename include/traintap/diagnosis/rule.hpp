#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "traintap/diagnosis/run_summary.hpp"

namespace traintap {

/// A rule that looks for one kind of fault in a `RunSummary`. Subclass it, and give an object to
/// `Diagnosis::add_rule`.
///
/// ```cpp
/// struct NegativeCounts : tt::DiagnosisRule {
///   NegativeCounts() : DiagnosisRule("negative counts") {}
///
///   std::optional<std::string> examine(const tt::RunSummary& run) const override {
///     if (run.first.at("x").min >= 0) return std::nullopt;
///     return "some inputs are negative. Look for a missing value coded as -1.";
///   }
/// };
///
/// tt::Diagnosis diagnosis;
/// diagnosis.add_rule(NegativeCounts());
/// ```
///
/// A rule sees only sampled steps. If you need every step, write a `Callback`.
class DiagnosisRule {
 public:
  virtual ~DiagnosisRule() = default;

  /// The phrase that names this rule's finding, and that `Report::has` looks for.
  const std::string& check() const { return check_; }

  /// Returns the evidence and what to change if the fault is there, and otherwise nothing.
  ///
  /// It is called after each group of sampled steps and at the end, until it returns a message. A
  /// finding is never withdrawn, so return one only when the evidence is sufficient.
  virtual std::optional<std::string> examine(const RunSummary& run) const = 0;

  /// Return true if this fault causes the finding `check` of a later rule. That finding is then
  /// mentioned in this one's message, and not listed separately.
  virtual bool explains(std::string_view /*check*/) const { return false; }

 protected:
  /// `check` is a short, fixed phrase such as "rate too high".
  explicit DiagnosisRule(std::string check) : check_(std::move(check)) {}

  /// Copying and moving are protected so that a subclass cannot be sliced.
  DiagnosisRule(const DiagnosisRule&) = default;
  DiagnosisRule(DiagnosisRule&&) noexcept = default;
  DiagnosisRule& operator=(const DiagnosisRule&) = default;
  DiagnosisRule& operator=(DiagnosisRule&&) noexcept = default;

 private:
  std::string check_;
};

}  // namespace traintap
