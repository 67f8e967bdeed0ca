#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace traintap {

/// The result of a check, such as `check_loss`, `diagnose` or `Coverage::report`. It holds
/// findings, which are faults, and notes, which are only information. The check has passed if there
/// are no findings.
///
/// ```cpp
/// const tt::Report report = tt::diagnose(trainer, data);
/// if (!report.ok()) std::cout << report;
/// if (report.has("rate too high")) return;
/// ```
///
/// A report is a plain value, and has nothing to do with the HTML page of `write_report`.
class Report {
 public:
  /// One fault.
  struct Finding {
    /// The kind of fault, as a fixed phrase that a test can look for.
    std::string check{};
    /// The evidence, and how to fix the fault.
    std::string message{};
  };

  /// A report without findings. `subject` names what was checked, and begins the printed text.
  explicit Report(std::string subject = "check");

  /// Whether there are no findings.
  bool ok() const { return findings_.empty(); }

  /// The findings, in the order in which they were added.
  std::vector<Finding> findings() const;

  /// The notes, in the order in which they were added.
  std::vector<std::string> notes() const;

  /// Whether there is a finding whose `check` is exactly this phrase.
  bool has(std::string_view check) const;

  /// Adds a finding, which makes the report fail.
  void add(std::string check, std::string message);

  /// Adds a line that is printed with the report and does not make it fail.
  void note(std::string line);

  /// Prints whether the subject passed, and then the findings and the notes as a list.
  friend std::ostream& operator<<(std::ostream& out, const Report& report) {
    return report.print(out);
  }

 private:
  std::ostream& print(std::ostream& out) const;

  std::string subject_;
  std::vector<Finding> findings_;
  std::vector<std::string> notes_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/report-inl.hpp"
#endif
