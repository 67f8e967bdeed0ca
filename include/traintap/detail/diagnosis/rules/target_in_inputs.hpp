#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/row_order.hpp"

namespace traintap::detail::diagnosis {

/// A few input columns are the target itself, at some scale.
template <class Run>
class TargetInInputs final : public BuiltInRule {
 public:
  TargetInInputs() : BuiltInRule(fault::target_in_inputs, Explains::nothing) {}

  Verdict examine(const Run& run) const override {
    if (run.rows.size() < 48 || !rows_are_representative(run) || rows_were_examined(run)) return {};
    return first_verdict(run.outputs, [&](const OutputDescription& output) {
      const Answers answers(run.rows, output);
      return first_verdict(run.rows.fields, [&](const auto& field) -> Verdict {
        const bool is_table =
            is_within(field.name, value_name::x) && field.values.shape().rank() == 2;
        if (!is_table || answers.lines != run.rows.size()) return {};
        if (!answers.has_classes() && answers.width > 16) return {};
        // In a time series, the latest value is rightly an input, and is nearly the next one.
        const bool is_series = !answers.binary && source_is_ordered(run, answers);
        return examine_table(run, field.name, field.values, answers, output,
                             is_series ? 0.9999 : 0.985);
      });
    });
  }

 private:
  static Verdict examine_table(const Run& run, const std::string& name, const Tensor<double>& x,
                               const Answers<double>& answers, const OutputDescription& output,
                               double least_share) {
    const Index columns = x.shape()[1];
    std::vector<std::string> leaks;
    double explained = 0;
    std::vector<double> column(answers.lines);
    for (Index c = 0; c < columns; ++c) {
      for (Index row = 0; row < answers.lines; ++row) column[row] = x.data()[row * columns + c];
      const double share = explained_share(column, answers);
      if (!(share > least_share)) continue;
      if (leaks.empty()) explained = share;
      leaks.push_back(column_text(run, name, c, columns));
    }
    // If most columns match, that is the task, as it is for an autoencoder or a line.
    if (leaks.empty() || std::ssize(leaks) > answers.width || 2 * std::ssize(leaks) >= columns) {
      return {};
    }
    return str_cat(leaks.size() == 1 ? "column " : "columns ", join(leaks), " of \"", name, "\" ",
                   leaks.size() == 1 ? "is" : "are", " a copy of \"", output.y_true, "\", perhaps ",
                   "scaled: over ", answers.lines, " rows the target accounts for ",
                   figure(100 * explained),
                   "% of the variance. The model will look perfect and fail ",
                   "on new rows. Remove ", leaks.size() == 1 ? "it" : "them", " from the inputs.");
  }

  /// The fraction of the column's variance that is explained by the class, or by a linear fit to
  /// one target.
  static double explained_share(std::vector<double>& column, const Answers<double>& answers) {
    const auto rows = static_cast<double>(answers.lines);
    const double mean = std::accumulate(column.begin(), column.end(), 0.0) / rows;
    double squares = 0;
    Index like_first = 0;
    for (const double value : column) like_first += value == column[0];
    for (double& value : column) squares += std::pow(value -= mean, 2);
    if (like_first > answers.lines - 8) return 0;  // A rare value can match by chance.
    double by_class = 0;
    double by_line = 0;
    for (Index unit = 0; unit < answers.width; ++unit) {
      double sum = 0;
      double target_squares = 0;
      double products = 0;
      for (Index row = 0; row < answers.lines; ++row) {
        const double y = answers.target(row, unit);
        sum += y;
        target_squares += y * y;
        products += y * column[row];
      }
      if (sum > 0) by_class += products * products / sum;
      const double variation = target_squares - sum * sum / rows;
      if (variation > 0) by_line = std::max(by_line, products * products / variation);
    }
    const bool has_full_classes = answers.one_hot && answers.lines > 4 * answers.width;
    return (has_full_classes ? by_class : by_line) / squares;
  }
};

}  // namespace traintap::detail::diagnosis
