#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/rules/units.hpp"
#include "traintap/detail/diagnosis/score.hpp"

namespace traintap::detail::diagnosis {

/// Updates so large that the loss explodes, units are knocked out, or the loss cannot settle.
template <class Run>
class RateTooHigh final : public BuiltInRule {
 public:
  RateTooHigh() : BuiltInRule(fault::rate_too_high, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    const std::vector<double> updates = over_kernels(run, &WeightSummary::largest_update);
    const double update = updates.empty() ? 0 : updates.back();
    Verdict harm = divergence(run, update);
    // The largest update may have come between the sampled steps. It then shows in how far the
    // weights have moved.
    const bool leapt =
        update > 0.03 && over_kernels(run, &WeightSummary::moved).back() > 2 && run.score < 0.1;
    if (!harm && (update > 0.2 || leapt)) harm = lost_units(run);
    if (!harm) harm = unrest(run, updates);
    if (!harm) return {};
    // The update of a run that diverges says little of the rate, so the advice is limited.
    const double factor = std::clamp(0.02 / std::max(update, 0.2), 0.001, 0.1);
    return str_cat(*harm,
                   update > 0
                       ? str_cat(" One step changed a kernel by ", percent(update), " of its size.")
                       : "",
                   ' ', rate_advice(run, factor));
  }

 private:
  static Verdict divergence(const Run& run, double update) {
    const double start = std::abs(run.first_loss);
    const bool overflowed =
        run.non_finite && !run.losses.empty() && (run.highest_loss > 3 * start || update > 1);
    // One small batch, or a model that was trained before, may begin at a loss of almost 0.
    const bool is_bad =
        (run.batch_size >= 8 || run.highest_loss > 1e6 * start) && !(run.score > 0.3);
    const bool still_high = run.steps >= 8 && mean_loss(run, 0.75, 1) > 100 * start && is_bad;
    if (!overflowed && !still_high) return {};
    return str_cat("the loss rose from ", figure(run.first_loss), " to ", figure(run.highest_loss),
                   " in step ", run.highest_loss_step,
                   overflowed ? str_cat(", and was not finite in step ", run.non_finite->step) : "",
                   '.');
  }

  static Verdict lost_units(const Run& run) {
    const bool poor = ended_below(run, 0.6);
    return first_verdict(run.layers, [&](const LayerDescription& layer) -> Verdict {
      if (!follows_weights(run, layer) || run.steps < 8) return {};
      const ValueSummary* first = summary_in(run.first, layer);
      const ValueSummary* now = summary_in(run.recent, layer);
      const double dead = dead_share(layer, now);
      if (dead >= (poor ? 0.6 : 0.97) && dead > dead_share(layer, first) + 0.3) {
        return str_cat("training switched off ", percent(dead), " of the units of ",
                       layer_text(layer.name), '.');
      }
      const double flat = saturated_share(layer, now);
      if (!poor || flat < 0.7 || flat < saturated_share(layer, first) + 0.3) return {};
      return str_cat("training drove ", percent(flat), " of the values of ", layer_text(layer.name),
                     " to the ends of its activation.");
    });
  }

  static Verdict unrest(const Run& run, const std::vector<double>& updates) {
    if (!has_outcome(run)) return {};
    const bool shot_up = run.batch_size >= 8 && run.highest_loss > 5 * std::abs(run.first_loss);
    const bool got_worse =
        late_loss(run) > 1.2 * std::abs(run.first_loss) && scores_below(run, -0.2);
    const bool never_recovered = got_worse || (shot_up && scores_below(run, 0.2));
    // The larger the median kernel's updates were, the less damage is needed to blame the rate.
    const double update = updates.empty() ? 0 : updates[updates.size() / 2];
    const bool is_blamed = ((updates.empty() || update > 0.1) && never_recovered) ||
                           (update > 0.5 && scores_below(run, shot_up ? 0.75 : 0.3));
    if (!is_blamed) return {};
    return str_cat("the loss went from ", figure(run.first_loss), " up to ",
                   figure(run.highest_loss), ", and is ", figure(late_loss(run)), " after ",
                   run.steps, " steps.");
  }
};

/// The run ends long before its small updates add up to anything.
template <class Run>
class RateTooLow final : public BuiltInRule {
 public:
  RateTooLow() : BuiltInRule(fault::rate_too_low, Explains::slow_training) {}

  Verdict examine(const Run& run) const override {
    const std::vector<double> moves = over_kernels(run, &WeightSummary::moved);
    const double moved = moves.empty() ? 0.1 : moves.back();
    if (!has_far_to_go(run)) return {};
    const bool is_slow =
        moves.empty() ? crawls(run) : is_stuck(run, moved) || is_on_its_way(run, moved);
    if (!is_slow) return {};
    if (moved > 0.05 && !crawls(run) && signal_in(run) == Signal::absent) return {};
    return str_cat("after ", run.steps, " steps the loss has gone only from ",
                   figure(mean_loss(run, 0, 0.15)), " to ", figure(late_loss(run)),
                   moves.empty() ? ""
                                 : str_cat(", and no kernel has moved by more than ",
                                           percent(moved), " of its size"),
                   ". ", rate_advice(run, std::clamp(0.5 / moved, 10.0, 1e5)),
                   moved > 0.03 ? " Or train for ten times as many epochs." : "");
  }

 private:
  /// A run that has beaten a constant may be merely short, or may have begun near its optimum.
  static bool has_far_to_go(const Run& run) {
    if (run.non_finite || !scores_below(run, 0.3)) return false;
    const double fall = 1 - late_loss(run) / mean_loss(run, 0, 0.15);
    const bool is_merely_short = run.score > 0.04 && fall > 0.3;
    const bool began_well = run.score > 0.08 && fall < 0.03;
    return !is_merely_short && !began_well;
  }

  static bool is_stuck(const Run& run, double moved) {
    // With nothing to learn, the weights move little too, but the model does reach the constant.
    if (has_outcome(run)) {
      const bool is_constant = run.score && std::abs(*run.score) < 0.01;
      return moved < (is_constant ? 0.03 : 0.15) ||
             (moved < 0.3 && scores_below(run, 0.06) && signal_in(run) == Signal::present);
    }
    // A rate that is still to be warmed up has usually begun to rise by a third of the run.
    if (!run.planned_steps ||
        run.steps < std::max<Index>(20 * run.batches_per_update, *run.planned_steps / 3))
      return false;
    return moved < 0.005 && run.learning_rate <= run.first_learning_rate && run.learning_rate != 0;
  }

  /// The loss was still falling by small steps, and not merely by memorising the rows.
  static bool is_on_its_way(const Run& run, double moved) {
    if (!has_outcome(run) || over_kernels(run, &WeightSummary::update).back() > 0.01) return false;
    if (crawls(run)) return true;
    const bool generalizes =
        !run.validation_score || *run.validation_score > 0.5 * run.score.value_or(0);
    return moved < 0.45 && scores_below(run, 0.22) && generalizes && late_fall(run) > 0.01;
  }

  /// The predictions are still worse than a constant, and improving steadily.
  static bool crawls(const Run& run) {
    if (!std::all_of(run.outputs.begin(), run.outputs.end(), aims_at_targets)) return false;
    const double early_fall = mean_loss(run, 0, 1.0 / 3) - mean_loss(run, 1.0 / 3, 2.0 / 3);
    const double fall = late_fall(run) * std::abs(mean_loss(run, 1.0 / 3, 2.0 / 3));
    return ended_below(run, -0.05) && early_fall > 0 && fall > 0.25 * early_fall &&
           fall < 2 * early_fall;
  }
};

}  // namespace traintap::detail::diagnosis
