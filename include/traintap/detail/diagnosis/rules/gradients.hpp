#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/rules/units.hpp"
#include "traintap/detail/diagnosis/value_sums.hpp"

namespace traintap::detail::diagnosis {

/// The initial weights magnify the signal from layer to layer, or a gradient is not finite while
/// the loss is.
template <class Run>
class ExplodingGradients final : public BuiltInRule {
 public:
  ExplodingGradients() : BuiltInRule(fault::exploding_gradients, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (Verdict verdict = examine_growth(run)) return verdict;
    if (!run.non_finite) return {};
    const bool was_stopped = run.non_finite->value == value_name::gradient;
    if (!was_stopped && !is_within(run.non_finite->value, value_name::y_pred)) return {};
    const std::vector<double> updates = over_kernels(run, &WeightSummary::largest_update);
    if (run.highest_loss > 3 * std::abs(run.first_loss) ||
        (!updates.empty() && updates.back() > 1)) {
      return {};
    }
    return str_cat("the loss was calm until step ", run.non_finite->step, ", when ",
                   run.non_finite->cause,
                   ". A derivative can be infinite where its function is not, as that of sqrt is "
                   "at 0. Keep such an argument away from there",
                   was_stopped ? "." : "; tt::NanGuard() among the callbacks names the operation.");
  }

 private:
  static Verdict examine_growth(const Run& run) {
    if ((!run.non_finite && !scores_below(run, 0.3)) || began_saturated(run)) return {};
    double inputs = 1;
    for (const auto& [name, values] : run.first) {
      if (is_within(name, value_name::x)) inputs = std::max(inputs, values.rms);
    }
    const LayerDescription* loudest = nullptr;
    double size = (run.non_finite || has_outcome(run) ? 8 : 20) * inputs;
    for (const LayerDescription& layer : run.layers) {
      const ValueSummary* values = summary_in(run.first, layer);

      const WeightSummary* kernel = kernel_of(run, layer);
      if (values == nullptr || values->rms <= size || (kernel == nullptr && !layer.kind.empty()))
        continue;
      if (largest_deviation(*values) < size / 8 && values->rows > 1) continue;  // only a large bias
      loudest = &layer;
      size = values->rms;
    }
    if (loudest == nullptr) return examine_steepness(run);
    return str_cat("before any update, the values of ", layer_text(loudest->name),
                   " have a size of ", figure(size), " where the inputs have at most ",
                   figure(inputs), gradient_text(run), advice);
  }

  /// A recurrence can magnify gradients while its bounded outputs look as usual.
  static Verdict examine_steepness(const Run& run) {
    const WeightSummary* steepest = steepest_weight(run);
    if (steepest == nullptr || *steepest->first_gradient < 300 * (1 + std::abs(run.first_loss)))
      return {};
    return str_cat("the first loss is ", figure(run.first_loss), gradient_text(run), advice);
  }

  static const WeightSummary* steepest_weight(const Run& run) {
    const WeightSummary* steepest = nullptr;
    for (const WeightSummary& weight : run.weights) {
      if (weight.first_gradient > (steepest ? steepest->first_gradient : 0)) steepest = &weight;
    }
    return steepest;
  }

  static std::string gradient_text(const Run& run) {
    const WeightSummary* steepest = steepest_weight(run);
    if (steepest == nullptr) return {};
    return str_cat(", and the gradient of \"", steepest->name, "\" has a norm of ",
                   figure(*steepest->first_gradient));
  }

  static constexpr const char* advice =
      ". The first weights are too large for this model. Use the default GlorotUniform. In a deep "
      "or residual model, also put a LayerNormalization before each block.";
};

/// A layer gets no gradient or no update, or is frozen where the model needs it.
template <class Run>
class WeightNeverChanges final : public BuiltInRule {
 public:
  WeightNeverChanges() : BuiltInRule(fault::weight_never_changes, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (run.steps < 8 || run.steps * run.batch_size < 128 || run.non_finite) return {};
    if (Verdict verdict = examine_updates(run)) return verdict;
    const bool all_frozen = run.weights.empty();
    return first_verdict(run.layers, [&](const LayerDescription& layer) -> Verdict {
      if (layer.frozen && (all_frozen || ended_below(run, 0.4))) {
        return str_cat(layer_text(layer.name), " is frozen. ", loss_text(run),
                       ". Unless its weights ", "were trained before, call model.set_trainable(\"",
                       layer.name, "\", true).");
      }
      if (!is_cut_off(run, layer)) return {};
      return str_cat(
          "in ", run.steps, " steps no sampled gradient reached ", layer_text(layer.name),
          ", and its weights are as they began. Connect it to an output that has a loss, ",
          "and look between the two for a stop_gradient, a comparison or an argmax.");
    });
  }

 private:
  static bool is_cut_off(const Run& run, const LayerDescription& layer) {
    bool seen = false;
    for (const WeightSummary& weight : run.weights) {
      if (!owns(layer, weight)) continue;
      // A guessed layer that has no gradient may be frozen on purpose.
      seen = seen || weight.largest_gradient || !layer.kind.empty() ||
             (weight.is_kernel && ended_below(run, 0.4));
      if (weight.largest_gradient > 0 || weight.moved > 0) return false;
    }
    return seen && run.highest_loss != 0;
  }

  static Verdict examine_updates(const Run& run) {
    const auto has_moved = [](const WeightSummary& weight) { return weight.moved > 0; };
    const auto is_pushed = [](const WeightSummary& weight) {
      return weight.is_kernel && weight.largest_gradient > 1e-4;
    };
    if (std::any_of(run.weights.begin(), run.weights.end(), has_moved)) return {};
    const auto pushed = std::find_if(run.weights.begin(), run.weights.end(), is_pushed);
    if (pushed == run.weights.end() || (update_count(run) < 64 && !has_outcome(run))) return {};
    const std::optional<double> rate = run.learning_rate;
    if (rate > 0 && rate < 1e-6) return {};     // The updates are lost in rounding.
    if (rate == 0 && !run.finished) return {};  // A warm-up may begin with a rate of 0.
    return str_cat('"', pushed->name, "\" has a gradient of norm ",
                   figure(*pushed->largest_gradient), ", yet no weight changed in ", run.steps,
                   " steps. ",
                   rate == 0 ? "The learning rate is 0. Give the optimizer its default."
                             : "See that the loop applies its update, and that no callback "
                               "skips it.");
  }
};

/// Hardly any gradient reaches the first layers.
template <class Run>
class VanishingGradients final : public BuiltInRule {
 public:
  VanishingGradients() : BuiltInRule(fault::vanishing_gradients, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    const WeightSummary* first = nullptr;
    const WeightSummary* steepest = nullptr;
    Index kernels = 0;
    for (const WeightSummary& weight : run.weights) {
      if (!weight.largest_gradient) continue;
      if (weight.is_kernel && kernels++ == 0) first = &weight;
      if (steepest == nullptr || weight.first_gradient > steepest->first_gradient)
        steepest = &weight;
    }
    if (kernels < 2 || !(steepest->first_gradient > 0) || !(first->largest_gradient > 0)) return {};
    const double at_first = *first->first_gradient / *steepest->first_gradient;
    const double at_most = *first->largest_gradient / *steepest->largest_gradient;
    const double ratio = at_first > 0 ? at_first : at_most;
    if (ratio > (kernels > 2 ? 0.01 : 1e-4) || began_saturated(run) ||
        most_dead(run, run.first) >= 0.9)
      return {};
    // Where no signal arrives, the biases alone decide, and soon switch every ReLU off.
    const bool has_died = ratio < 1e-3 && most_dead(run, run.recent) == 1;
    const bool sure =
        has_died || (run.steps >= std::max<Index>(200 * run.batches_per_update,
                                                  run.planned_steps.value_or(0) / 2) &&
                     at_most < 1e-4 && scores_below(run, 0.02));
    const bool likely = ended_below(run, ratio < 1e-3 ? 0.4 : 0.2);
    if (!sure && !likely) return {};
    return str_cat("in the first step the gradient of \"", first->name, "\" had a norm of ",
                   figure(*first->first_gradient), ", against ", figure(*steepest->first_gradient),
                   " for \"", steepest->name, "\". ", loss_text(run), ". Use fewer layers, or ",
                   "Activation::relu with HeNormal, or add BatchNormalization between them.");
  }
};

}  // namespace traintap::detail::diagnosis
