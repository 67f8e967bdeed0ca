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

/// A Catch2 matcher for a `Report` without findings. A failure prints the findings.
///
/// ```cpp
/// TEST_CASE("the loss has none of the common faults") {
///   REQUIRE_THAT(tt::check_loss(tt::Huber()), tt::Passes());
/// }
/// ```
class Passes : public detail::CatchMatcher<Report> {
 public:
  /// Whether the report is `ok()`. Catch2 calls this.
  bool match(const Report& report) const override { return report.ok(); }
  /// The matcher's description in Catch2's output.
  std::string describe() const override { return "passes"; }
};

/// A Catch2 matcher for a loss in which `compare_losses` finds no difference from a reference. A
/// failure prints the findings.
///
/// ```cpp
/// TEST_CASE("my loss is the mean squared error") {
///   const auto mine = [](auto y_true, auto y_pred) { return tt::square(y_true - y_pred); };
///   REQUIRE_THAT(mine, tt::SameLossAs(tt::MeanSquaredError(), {.shape = {3}}));
/// }
/// ```
template <class Reference>
class SameLossAs : public detail::CatchMatcher<Loss<double>> {
 public:
  /// Keeps these arguments of `compare_losses`.
  explicit SameLossAs(Reference reference, CheckLossOptions options = {},
                      std::optional<double> tolerance = {})
      : reference_(std::move(reference)), options_(std::move(options)), tolerance_(tolerance) {}

  /// Compares any loss with the reference, even one that is written for float alone. Catch2 calls
  /// this.
  template <class F>
  bool match(const F& loss) const {
    const Report report = compare_losses(loss, reference_, options_, tolerance_);
    findings_ = report.ok() ? "" : detail::str_cat('\n', report);
    return report.ok();
  }
  /// Compares a `Loss<double>` with the reference. Catch2 calls this.
  bool match(const Loss<double>& loss) const override { return match<Loss<double>>(loss); }
  /// The matcher's description in Catch2's output, with the latest findings.
  std::string describe() const override { return "is the same loss as the reference" + findings_; }

 private:
  Reference reference_;
  CheckLossOptions options_;
  std::optional<double> tolerance_;
  mutable std::string findings_;
};

/// The tolerance of `AllClose`. As in NumPy, a number is close if |actual - expected| <= absolute +
/// relative * |expected|.
struct Tolerance {
  /// The error allowed, as a fraction of the expected number.
  double relative = 1e-5;
  /// The error allowed on top of that, which matters near zero.
  double absolute = 1e-8;
};

/// A Catch2 matcher for an array of any kind whose numbers are close to the expected ones:
/// `REQUIRE_THAT(actual, tt::AllClose(expected))`.
///
/// The shapes must be equal, and NaN is close to nothing. A failure prints both arrays and names
/// the worst index.
class AllClose : public detail::CatchMatcher<Array> {
 public:
  /// Keeps a copy of `expected`.
  explicit AllClose(const Array& expected, const Tolerance& tolerance = {});

  /// Whether the array is close to the expected one. Catch2 calls this.
  bool match(const Array& array) const override;
  /// The matcher's description in Catch2's output, with the reason for the latest failure.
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
