#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/score.hpp"

namespace traintap::detail::diagnosis {

/// The last activation of an output. If none is declared, it is inferred from predictions that pile
/// up against a bound. Empty if it is unknown.
template <class Run>
std::string last_activation(const Run& run, const OutputDescription& output) {
  const LayerDescription* layer = deciding_layer(run, output);
  if (layer != nullptr && !layer->activation.empty()) return layer->activation;
  const ValueSummary* first = summary_in(run.first, output.y_pred);
  const ValueSummary* now = summary_in(run.recent, output.y_pred);
  if (first == nullptr || now == nullptr) return {};
  const double min = std::min(first->min, now->min);
  const double max = std::max(first->max, now->max);
  if (min >= 0 && std::max(first->sum_error, now->sum_error) < 1e-4) return "softmax";
  if (run.steps < 20 || now->max < 0.1) return {};
  if (min >= 0 && max <= 1 && now->near_one + now->near_zero > 0.2) return "sigmoid";
  if (min >= -1 && max <= 1 && now->near_one > 0.1) return "tanh";
  return min == 0 && now->near_zero > 0.2 ? "relu" : "";
}

/// The last activation cannot reach the targets' range, or their sum.
template <class Run>
class OutputCannotFit final : public BuiltInRule {
 public:
  OutputCannotFit()
      : BuiltInRule(fault::output_cannot_fit, Explains::any_training, fault::loss_does_not_fit) {}

  Verdict examine(const Run& run) const override {
    return first_verdict(run.outputs, [&](const OutputDescription& output) -> Verdict {
      const std::string activation = last_activation(run, output);
      if (activation.empty() || activation == "linear") return {};
      const Answers answers(run.rows, output);
      if (answers.lines == 0 || output.loss == "CosineSimilarity") return {};
      if (activation == "softmax") return examine_sums(answers, output);
      return examine_range(answers, output, activation, rows_are_representative(run));
    });
  }

 private:
  static Verdict examine_sums(const Answers<double>& answers, const OutputDescription& output) {
    if (answers.width == 1) {
      return str_cat(output_text(output),
                     " is a softmax over one unit, so it predicts 1 for every ",
                     "row. Use Activation::", answers.binary ? "sigmoid" : "linear", '.');
    }
    if (output.loss.empty() && !answers.binary) return {};  // its targets may be rewards
    double other = 0;
    double largest = 0;
    for (Index line = 0; line < answers.lines; ++line) {
      double sum = 0;
      for (Index unit = 0; unit < answers.width; ++unit) sum += answers.target(line, unit);
      if (!answers.counts(line) || sum == 0 || std::abs(sum - 1) < 0.1) continue;
      other += 1.0 / static_cast<double>(answers.lines);
      if (std::abs(sum) > std::abs(largest)) largest = sum;
    }
    if (other < 0.05) return {};
    return str_cat(output_text(output), " is a softmax, whose predictions add up to 1, but the ",
                   "targets of ", percent(other), " of the rows do not: one adds up to ",
                   figure(largest), ". ",
                   answers.binary ? "For several labels in a row, use Activation::sigmoid with "
                                    "BinaryCrossentropy."
                                  : "For numbers, use Activation::linear with MeanSquaredError.");
  }

  static Verdict examine_range(const Answers<double>& answers, const OutputDescription& output,
                               const std::string& activation, bool representative) {
    const bool has_top = activation == "sigmoid" || activation == "tanh";
    if (!has_top && activation != "relu" && activation != "softplus") return {};
    const double low = activation == "tanh" ? -1 : 0;
    const double high = has_top ? 1 : std::numeric_limits<double>::max();
    std::vector<double> nearest = answers.targets;
    std::vector<double> outside;
    for (Index i = 0; i < std::ssize(nearest); ++i) {
      nearest[i] = std::clamp(nearest[i], low, high);
      if (answers.counts(i / answers.width) && nearest[i] != answers.targets[i]) {
        outside.push_back(answers.targets[i]);
      }
    }
    if (outside.empty()) return {};
    const auto [lowest, highest] = std::minmax_element(outside.begin(), outside.end());
    // A loss of the user's may take one value, such as -1, for a missing target.
    if (output.loss.empty() && *lowest == *highest && *lowest < 0) return {};
    const Spread best = spread_of(answers, nearest);
    if (best.squared_error < 0.02 * best.targets) return {};
    if (!representative && best.squared_error < 0.25 * static_cast<double>(nearest.size()))
      return {};
    const double share = static_cast<double>(outside.size()) / static_cast<double>(nearest.size());
    return str_cat(output_text(output), " ends in ", activation, ", which ",
                   has_top ? str_cat("stays between ", figure(low), " and 1") : "is never negative",
                   ", but ", percent(share), " of the targets lie outside that, as far as ",
                   figure(low - *lowest > *highest - high ? *lowest : *highest),
                   ". Use Activation::linear",
                   output.expects == LossExpects::numbers ? "" : " with MeanSquaredError",
                   ", or scale the targets into that range.");
  }
};

}  // namespace traintap::detail::diagnosis
