#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/value_sums.hpp"

namespace traintap::detail::diagnosis {

/// The loss is NaN or infinite because the data is.
template <class Run>
class DataNotFinite final : public BuiltInRule {
 public:
  DataNotFinite() : BuiltInRule(fault::data_not_finite, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (!run.non_finite) return {};
    const std::string& value = run.non_finite->value;
    if (!is_within(value, value_name::x) && !is_within(value, value_name::y_true)) return {};
    return str_cat("in step ", run.non_finite->step, ", ", run.non_finite->cause,
                   ". Fill such gaps, or leave their rows out with Dataset::filter.");
  }
};

/// Whether the run went so badly that even a mild fault of scale is the likely cause.
template <class Run>
bool went_badly(const Run& run) {
  return ended_below(run, 0.2);
}

/// Inputs far from a size of 1 reach a layer with weights.
template <class Run>
class UnscaledInputs final : public BuiltInRule {
 public:
  UnscaledInputs() : BuiltInRule(fault::unscaled_inputs, Explains::any_training) {}
  /// For a run that does not describe its layers, but says which inputs not to judge.
  explicit UnscaledInputs(const std::vector<std::string>& exempt) : UnscaledInputs() {
    exempt_ = exempt;
  }

  Verdict examine(const Run& run) const override {
    if (rows_were_examined(run)) return {};
    return first_verdict(run.rows.fields, [&](const auto& field) -> Verdict {
      if (!is_within(field.name, value_name::x)) return {};
      if (std::count(exempt_.begin(), exempt_.end(), field.name) > 0) return {};
      const ValueSummary x = summarize(field.values);
      if (Verdict verdict = examine_input(run, field.name, x)) return verdict;
      return went_badly(run) ? examine_dwarfed(run, field.name, x) : Verdict();
    });
  }

 private:
  static Verdict examine_input(const Run& run, const std::string& name, const ValueSummary& x) {
    const std::size_t column = largest_unit(x);
    const double size = unit_size(x, column);
    const double spread = largest_deviation(x);
    // A column whose mean is far from 0, compared with its spread, acts as a very strong bias.
    const bool off_center = rows_are_representative(run) && x.deviations[column] > 0 &&
                            size > 10 * x.deviations[column];
    const bool large = size > (went_badly(run) || off_center ? 12 : 25);
    const bool small =
        rows_are_representative(run) && spread > 0 && spread < (went_badly(run) ? 0.03 : 0.005);
    if ((!large && !small) || !reaches_weights(run, name, x, large)) return {};
    const std::string evidence =
        large ? str_cat("column ", column_text(run, name, column, x.means.size()), " of \"", name,
                        "\" has mean ", figure(x.means[column]), " and standard deviation ",
                        figure(x.deviations[column]), ", and the inputs run from ", range_text(x))
              : str_cat("no column of \"", name, "\" has a standard deviation above ",
                        figure(spread));
    return str_cat(
        evidence,
        ". Initializers and learning rates are made for inputs near 0 with a spread near 1. ",
        advice);
  }

  /// A column that is tiny beside the others is all but invisible. One that is mostly one value,
  /// such as a pixel at the border, is only rare.
  static Verdict examine_dwarfed(const Run& run, const std::string& name, const ValueSummary& x) {
    const Tensor<double> values = run.rows[name];
    const Index columns = std::ssize(x.means);
    const double largest = largest_deviation(x);
    for (Index column = 0; column < columns; ++column) {
      if (x.deviations[column] == 0 || x.deviations[column] > largest / 300) continue;
      Index changes = 0;
      for (Index i = column + columns; i < values.size(); i += columns)
        changes += values[i] != values[i - columns];
      if (3 * changes * columns < values.size() || !reaches_weights(run, name, x, false)) continue;
      return str_cat("column ", column_text(run, name, column, columns), " of \"", name,
                     "\" has a standard deviation of ", figure(x.deviations[column]),
                     " where another has ", figure(largest), ", so the model hardly sees it. ",
                     advice);
    }
    return {};
  }

  static constexpr const char* advice =
      "Standardize the inputs, or begin the model with model.add(tt::Normalization().adapt(x)).";

  /// Whether a layer with weights gets the input at about its own scale, and is affected by that.
  static bool reaches_weights(const Run& run, const std::string& name, const ValueSummary& x,
                              bool large) {
    const auto described = [](const LayerDescription& layer) { return !layer.kind.empty(); };
    if (std::none_of(run.layers.begin(), run.layers.end(), described)) {
      return large ? shows_in_predictions(run) || went_badly(run) : went_badly(run);
    }
    std::vector<std::string> carriers{name};
    for (const LayerDescription& layer : run.layers) {
      const auto carrier = std::find_first_of(layer.inputs.begin(), layer.inputs.end(),
                                              carriers.begin(), carriers.end());
      const ValueSummary* in =
          carrier != layer.inputs.end() ? summary_in(run.first, *carrier) : nullptr;
      const ValueSummary* out = summary_in(run.first, layer);
      if (in == nullptr || out == nullptr || layer.kind == "embedding") continue;
      if (layer.kind.ends_with("normalization")) continue;
      const bool keeps_scale = out->rms > in->rms / 8 && out->rms < in->rms * 8;
      if (!has_weights(layer)) {
        if (keeps_scale) carriers.push_back(child_name(value_name::output, layer.name));
      } else if (is_product(layer) || layer.kind == "lstm" || layer.kind == "gru") {
        if (!is_normalized_after(run, layer) || has_uneven_columns(x)) return true;
      } else if (keeps_scale || out->near_one > 0.5) {  // It may be an embedding of the user's.
        return true;
      }
    }
    return false;
  }

  static bool is_normalized_after(const Run& run, const LayerDescription& layer) {
    if (layer.activation != "linear" && layer.activation != "relu") return false;
    return std::any_of(run.layers.begin(), run.layers.end(), [&](const LayerDescription& next) {
      return next.kind.ends_with("_normalization") && layer_behind(run, next.inputs[0]) == &layer;
    });
  }

  static bool has_uneven_columns(const ValueSummary& x) {
    const double small = largest_deviation(x) / 50;
    const auto dwarfed = [&](double deviation) { return deviation > 0 && deviation < small; };
    return 3 * std::count_if(x.deviations.begin(), x.deviations.end(), dwarfed) >
           std::ssize(x.deviations);
  }

  /// Without the layers, large inputs may as well be token ids, or be scaled inside the model.
  static bool shows_in_predictions(const Run& run) {
    return std::any_of(
        run.outputs.begin(), run.outputs.end(), [&](const OutputDescription& output) {
          const ValueSummary* p = summary_in(run.first, output.y_pred);
          const bool is_sure = p != nullptr && p->near_one > 0 && p->near_one + p->near_zero > 0.6;
          return p != nullptr && (p->rms > 8 || (is_sure && run.first_loss > 3));
        });
  }

  std::vector<std::string> exempt_;
};

/// A regression's targets are far from the size of a fresh model's predictions.
template <class Run>
class UnscaledTargets final : public BuiltInRule {
 public:
  UnscaledTargets() : BuiltInRule(fault::unscaled_targets, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (rows_were_examined(run)) return {};
    return first_verdict(run.outputs, [&](const OutputDescription& output) -> Verdict {
      const Tensor<double>* y_true = run.rows.find(output.y_true);
      const Tensor<double>* y_pred = run.rows.find(output.y_pred);
      const ValueSummary* first = summary_in(run.first, output.y_pred);
      if (y_true == nullptr || y_pred == nullptr || first == nullptr) return {};
      if (y_true->size() != y_pred->size() || output.expects > LossExpects::numbers) return {};
      const ValueSummary y = summarize(*y_true);
      const std::size_t column = largest_unit(y);
      const double size = unit_size(y, column);
      // Under a relative loss, or one with a link function, large targets give no large loss.
      const bool large = size > (is_slow(run) ? 12 : 80) && run.first_loss > 0.1 * y.rms;
      const double spread = largest_deviation(y);
      const bool small = rows_are_representative(run) && spread > 0 && first->rms > 5 * spread &&
                         spread < (went_badly(run) ? 0.03 : 0.002);
      if (!(large && (first->rms < y.rms / 4 || has_large_inputs(run))) && !small) return {};
      return str_cat(
          y.means.size() > 1
              ? str_cat("column ", column_text(run, output.y_true, column, y.means.size()), " of ")
              : "",
          '"', output.y_true, "\" has mean ", figure(y.means[column]), " and standard deviation ",
          figure(y.deviations[column]), ". Initializers and learning rates are made for ",
          "targets near 0 with a spread near 1. Train on (y - mean) / deviation, and undo ",
          "that on the predictions.");
    });
  }

 private:
  /// Moderately large targets are to blame only if the predictions were still approaching them.
  static bool is_slow(const Run& run) {
    return went_badly(run) && run.highest_loss < 10 * run.first_loss;
  }

  /// With large inputs, large initial predictions are no sign that the model scales its output.
  static bool has_large_inputs(const Run& run) {
    return UnscaledInputs<Run>().examine(run).has_value();
  }
};

}  // namespace traintap::detail::diagnosis
