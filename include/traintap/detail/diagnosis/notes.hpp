#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/detail/diagnosis/applied_models.hpp"
#include "traintap/detail/diagnosis/rules/output_cannot_fit.hpp"

namespace traintap::detail::diagnosis {

/// Says what the run did not show, and so could not be judged.
template <class Run>
void note_unchecked(Report& report, const Run& run) {
  const auto unless = [&](bool seen, const char* what, const char* needs) {
    if (!seen) report.note(str_cat("Not checked: ", what, ". That needs ", needs, '.'));
  };
  const auto measured = [&](std::string_view parent) {
    return std::any_of(run.first.begin(), run.first.end(),
                       [&](const auto& entry) { return is_within(entry.first, parent); });
  };
  const auto any_weight = [&](auto test) {
    return std::any_of(run.weights.begin(), run.weights.end(), test);
  };
  const bool described = !run.layers.empty() && !run.layers.front().kind.empty();
  unless(measured(value_name::x), "the inputs", "\"x\"");
  unless(run.score || run.non_finite, "the predictions against the targets",
         "\"y_pred\" and a \"y_true\" that varies, of the same shape or as class indices");
  const auto is_unknown = [](const OutputDescription& output) {
    return output.expects == LossExpects::unknown;
  };
  unless(
      std::none_of(run.outputs.begin(), run.outputs.end(), is_unknown),
      "whether the loss fits the output",
      "a built-in loss, or one that equals a squared error, an absolute error or a cross-entropy");
  unless(run.best_epoch || !has_outcome(run) || !report.ok(), "overfitting", "validation data");
  if (described) return;
  for (const std::string& model : fixed_models(run)) {
    report.note(str_cat("Not checked: the weights of model \"", model,
                        "\". It did not learn while ",
                        "another did, so it was taken to be held fixed, as a target network is."));
  }
  unless(false, "the order of the layers",
         "a Trainer or the ModelLoop of one model, during the run");
  unless(measured(value_name::output), "dead, identical and saturated units",
         "each layer's \"output/<layer>\"");
  unless(any_weight([](const WeightSummary& one) { return one.is_kernel; }),
         "the size of the updates", "each \"weight/<layer>/<weight>\"");
  unless(any_weight([](const WeightSummary& one) { return one.gradient.has_value(); }),
         "the gradients", "each \"grad/weight/<layer>/<weight>\"");
}

/// Adds what is worth knowing about a run, and is no fault.
template <class Run>
void add_notes(Report& report, const Run& run) {
  if (run.steps == 0) return report.note("It has seen no training step.");
  if (report.ok() && update_count(run) < 20) {
    report.note(str_cat("Only the setup was checked, as ", update_count(run),
                        run.batches_per_update > 1 ? " of the 20 updates" : " of the 20 steps",
                        " that it takes ", "to judge an outcome were seen."));
  }
  if (report.ok() && has_outcome(run) && late_fall(run) > 0.05 && !(run.score > 0.9) &&
      !(run.best_epoch && run.best_epoch->epoch < run.last_epochs.front().epoch)) {
    report.note(str_cat("The loss was still falling, by ", percent(late_fall(run)),
                        " over the last ", "third of the run. More epochs may help."));
  }
  for (const OutputDescription& output : run.outputs) {
    const ValueSummary* first = summary_in(run.first, output.y_pred);
    if (report.ok() && output.expects == LossExpects::probabilities && first != nullptr &&
        first->means.size() > 2 && last_activation(run, output) == "softmax") {
      report.note(str_cat(output_text(output), " is a softmax, whose usual loss is ",
                          "CategoricalCrossentropy and not ", output.loss, '.'));
    }
  }
  note_unchecked(report, run);
}

}  // namespace traintap::detail::diagnosis
