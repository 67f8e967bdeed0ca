#pragma once

// Matchers for Catch2 2.13 and 3. This header includes whichever of the two it finds.

// Without xtensor's own printing, Catch2 would show its arrays flattened and in full.
#if __has_include(<xtensor/io/xio.hpp>)
#include <xtensor/io/xio.hpp>
#else
#include <xtensor/xio.hpp>
#endif

#include <optional>
#include <string>
#include <utility>

#include "traintap/core/report.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/adapters/catch2_versions.hpp"
#include "traintap/testing/compare_losses.hpp"

namespace traintap {

/// Matches a `Report` without findings: `REQUIRE_THAT(tt::check_loss(loss), tt::Passes())`. A
/// failure prints the findings.
class Passes : public detail::CatchMatcher<Report> {
 public:
  bool match(const Report& report) const override { return report.ok(); }
  std::string describe() const override { return "passes"; }
};

/// Matches a loss in which `compare_losses` finds no difference from the reference:
/// `REQUIRE_THAT(mine, tt::SameLossAs(tt::Huber(), {.shape = {3}}))`. A failure prints the
/// findings.
template <class Reference>
class SameLossAs : public detail::CatchMatcher<Loss<double>> {
 public:
  /// Keeps these arguments of `compare_losses`.
  explicit SameLossAs(Reference reference, CheckLossOptions options = {},
                      std::optional<double> tolerance = {})
      : reference_(std::move(reference)), options_(std::move(options)), tolerance_(tolerance) {}

  /// Catch2 calls these. The first also takes a loss that is written for float alone.
  template <class F>
  bool match(const F& loss) const {
    const Report report = compare_losses(loss, reference_, options_, tolerance_);
    findings_ = report.ok() ? "" : detail::str_cat('\n', report);
    return report.ok();
  }
  bool match(const Loss<double>& loss) const override { return match<Loss<double>>(loss); }
  std::string describe() const override { return "is the same loss as the reference" + findings_; }

 private:
  Reference reference_;
  CheckLossOptions options_;
  std::optional<double> tolerance_;
  mutable std::string findings_;
};

/// As in NumPy, a number is close if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  /// The error allowed, as a fraction of the expected number.
  double relative = 1e-5;
  /// The error allowed on top of that, which matters near zero.
  double absolute = 1e-8;
};

/// Matches an array of any kind whose numbers are close to the expected ones:
/// `REQUIRE_THAT(actual, tt::AllClose(expected))`. The shapes must be equal, and NaN is close to
/// nothing. A failure prints both arrays and names the worst index.
class AllClose : public detail::CatchMatcher<Array> {
 public:
  /// Keeps a copy of `expected`.
  explicit AllClose(const Array& expected, const Tolerance& tolerance = {});

  /// Catch2 calls these two.
  bool match(const Array& array) const override;
  std::string describe() const override;

 private:
  double excess(double actual, double expected) const;
  std::string worst_entry(const Tensor<double>& actual) const;

  Tensor<double> expected_;
  Tolerance tolerance_;
  /// Why the last match failed. It is kept because Catch2 passes nothing to `describe`.
  mutable std::string fault_;
};

}  // namespace traintap

// Lets Catch2 print an `Array` in a failure.
template <>
struct Catch::StringMaker<traintap::Array> {
  static std::string convert(const traintap::Array& array) {
    return traintap::Tensor<double>(array).to_string();
  }
};

// This adapter needs another library, so it is header-only with traintap::compiled too.
#include "traintap/detail/impl/adapters/catch2-inl.hpp"
