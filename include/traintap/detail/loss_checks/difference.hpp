#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "traintap/core/report.hpp"
#include "traintap/detail/loss_checks/edges.hpp"
#include "traintap/detail/value_names.hpp"

// Compares a loss with a reference on one batch.
namespace traintap::detail {

/// loss = factor · rows^power · reference + offset.
struct Relation {
  double factor = 1;
  double power = 0;
  double offset = 0;

  double factor_at(const Fields& batch) const { return factor * std::pow(rows_of(batch), power); }
};

template <class = void>
class LossDifference {
 public:
  using Finding = std::optional<Report::Finding>;

  /// A reference without a gradient of its own is differentiated numerically.
  LossDifference(const LossSubject& loss, const LossSubject& reference, bool has_gradient,
                 double tolerance)
      : loss_(loss), reference_(reference), has_gradient_(has_gradient), tolerance_(tolerance) {
    const LossOutcome usual = reference.run(reference.cases.draw(reference.rows, 0));
    usual_loss_ = is_finite(usual.loss) ? std::abs(usual.loss) : 0;
    usual_gradient_ = largest_size(usual.gradient);
  }

  /// Whether the reference has an answer for this batch.
  bool is_defined(const Fields& batch) const { return is_defined(reference_.run(batch)); }

  Finding at(const Fields& batch, double magnitude, const Relation& relation) const {
    const LossOutcome theirs = reference_.run(batch);
    if (!is_defined(theirs)) return {};
    const LossOutcome mine = loss_.run(batch);
    if (!mine.error.empty())
      return {{"does not run", "the reference runs, but the loss fails with " + mine.error}};
    if (!mine.non_finite_cause.empty())
      return {{"not finite", "the reference is finite, but " + mine.non_finite_cause + "."}};
    // At extreme values, two ways of writing one formula lose different digits.
    const Scale scale{relation.factor_at(batch),
                      magnitude > 8 ? std::max(tolerance_, 0.01) : tolerance_};
    std::string text = values(mine, theirs, scale, relation.offset);
    if (!text.empty()) return {{"values differ", text}};
    text = has_gradient_    ? gradients(mine, theirs, scale)
           : magnitude == 0 ? estimated(batch, mine, scale)
                            : "";
    if (text.empty() || (has_gradient_ && is_kink(batch, scale))) return {};
    return {{"gradients differ", "the values agree, but " + text}};
  }

 private:
  struct Scale {
    double factor;
    double tolerance;
  };

  static bool is_defined(const LossOutcome& outcome) {
    return outcome.error.empty() && outcome.non_finite_cause.empty();
  }

  bool is_close(double mine, double expected, const Scale& scale, double usual) const {
    return std::abs(mine - expected) <=
           scale.tolerance * std::max(std::abs(mine), std::abs(expected)) +
               tolerance_ * std::abs(scale.factor) * usual;
  }

  std::string values(const LossOutcome& mine, const LossOutcome& theirs, const Scale& scale,
                     double offset) const {
    if (!is_close(mine.loss, scale.factor * theirs.loss + offset, scale, usual_loss_)) {
      return str_cat("the loss is ", mine.loss, " and the reference is ", theirs.loss, ".");
    }
    if (mine.is_scalar || theirs.is_scalar) return "";
    for (Index row = 0; row < mine.row_values[0].size(); ++row) {
      const double own = mine.row_values[0][row];
      const double expected = theirs.row_values[0][row];
      if (is_close(own, scale.factor * expected + offset, scale, usual_loss_)) continue;
      return str_cat("row ", row, " costs ", own, ", and ", expected, " in the reference.");
    }
    return "";
  }

  std::string gradients(const LossOutcome& mine, const LossOutcome& theirs,
                        const Scale& scale) const {
    const double usual = usual_gradient_ + largest_size(theirs.gradient);
    for (Index i = 0; i < mine.gradient.size(); ++i) {
      if (is_close(mine.gradient.data()[i], scale.factor * theirs.gradient.data()[i], scale, usual))
        continue;
      return str_cat("the gradient at index ", unravel(i, mine.gradient.shape()), " is ",
                     mine.gradient[i], " and the reference's is ", theirs.gradient[i], ".");
    }
    return "";
  }

  std::string estimated(const Fields& batch, const LossOutcome& mine, const Scale& scale) const {
    const auto value_at = [&](const Tensor<double>& y_pred) {
      return scale.factor * reference_.loss(batch, y_pred);
    };
    FiniteDifferences differences(
        value_at(batch[value_name::y_pred]), in_float(),
        {.tolerance = std::max(tolerance_, in_float() ? 1e-2 : 0), .max_entries = 32});
    differences.compare(
        {std::string(value_name::y_pred), batch[value_name::y_pred], mine.gradient, value_at});
    return differences.agree()
               ? ""
               : "the gradient is not that of the reference's values. " + differences.summary();
  }

  /// Whether the gradients agree right beside these predictions. At a kink, each loss may choose
  /// its own subgradient.
  bool is_kink(const Fields& batch, const Scale& scale) const {
    const Tensor<double> here = batch[value_name::y_pred];
    const Tensor<double> aim = reference_.cases.draw(rows_of(batch), 9)[value_name::y_pred];
    const double step = in_float() ? 1e-3 : 1e-9;
    const Fields beside = with_field(
        batch, value_name::y_pred,
        tabulate(here.shape(), [&](Index i) { return here[i] + step * (aim[i] - here[i]); }));
    const LossOutcome mine = loss_.run(beside);
    const LossOutcome theirs = reference_.run(beside);
    return is_defined(mine) && is_defined(theirs) && gradients(mine, theirs, scale).empty();
  }

  bool in_float() const { return loss_.in_float() || reference_.in_float(); }

  const LossSubject& loss_;
  const LossSubject& reference_;
  bool has_gradient_;
  double tolerance_;
  double usual_loss_;
  double usual_gradient_;
};

}  // namespace traintap::detail
