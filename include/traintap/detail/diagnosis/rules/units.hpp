#pragma once

#include <algorithm>
#include <string>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/signal.hpp"

namespace traintap::detail::diagnosis {

/// Whether the layer might be a function of the user's that ends in an activation.
inline bool hides_activation(const LayerDescription& layer) {
  return layer.activation.empty() && !only_moves_numbers(layer) &&
         layer.kind.find("pooling") == std::string::npos && layer.kind != "concatenate";
}

/// The fraction of a ReLU layer's units that were zero for every row. It is 0 for other layers.
inline double dead_share(const LayerDescription& layer, const ValueSummary* values) {
  if (values == nullptr || values->min != 0) return 0;
  if (layer.activation != "relu" && !hides_activation(layer)) return 0;
  double dead = 0;
  for (const double mean : values->means) dead += mean == 0;
  return dead / static_cast<double>(values->means.size());
}

/// The fraction of a tanh or sigmoid layer's values that lay where the function is flat.
inline double saturated_share(const LayerDescription& layer, const ValueSummary* values) {
  if (values == nullptr || values->min < -1 || values->max > 1) return 0;
  const bool hidden = hides_activation(layer) && values->near_one > 0.2;
  if (layer.activation == "sigmoid" || (hidden && values->min >= 0)) {
    return values->near_one + values->near_zero;
  }
  return layer.activation == "tanh" || hidden ? values->near_one : 0;
}

/// Whether a layer with weights comes at or before this one. If not, its values depend only on the
/// data.
template <class Run>
bool follows_weights(const Run& run, const LayerDescription& layer) {
  return layer.kind.empty() || std::any_of(run.layers.data(), &layer + 1, has_weights);
}

template <class Run>
bool began_saturated(const Run& run, const LayerDescription& layer) {
  return is_hidden(run, layer) && follows_weights(run, layer) &&
         saturated_share(layer, summary_in(run.first, layer)) > 0.55;
}

template <class Run>
bool began_saturated(const Run& run) {
  return std::any_of(run.layers.begin(), run.layers.end(),
                     [&](const LayerDescription& layer) { return began_saturated(run, layer); });
}

/// The largest `dead_share` among the layers, in `run.first` or `run.recent`.
template <class Run, class Summaries>
double most_dead(const Run& run, const Summaries& summaries) {
  double most = 0;
  for (const LayerDescription& layer : run.layers) {
    most = std::max(most, dead_share(layer, summary_in(summaries, layer)));
  }
  return most;
}

/// A layer's units began equal, so they get equal gradients and stay equal.
template <class Run>
class IdenticalUnits final : public BuiltInRule {
 public:
  IdenticalUnits() : BuiltInRule(fault::identical_units, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (update_count(run) < 8)
      return {};  // Random weights further on soon part units that began equal.
    return first_verdict(run.layers, [&](const LayerDescription& layer) -> Verdict {
      const ValueSummary* now = summary_in(run.recent, layer);
      if (now == nullptr || now->means.size() < 2 || !is_hidden(run, layer)) return {};
      if (now->unit_difference > 1e-4 * now->rms) return {};
      const WeightSummary* kernel = kernel_of(run, layer);
      const bool began_equal = kernel != nullptr
                                   ? kernel->first_deviation <= 1e-5 * kernel->first_rms
                                   : layer.kind.empty() && now->rms > 0 && now->near_one < 0.5;
      if (!began_equal) return {};
      return str_cat("after ", run.steps, " steps all ", now->means.size(), " units of ",
                     layer_text(layer.name),
                     " give the same value, since their weights began equal",
                     kernel != nullptr ? ", at a size of " + figure(kernel->first_rms) : "",
                     ". Use a random initializer, such as the default GlorotUniform.");
    });
  }
};

/// Nearly all ReLUs of a layer are off for every row, so no gradient passes.
template <class Run>
class DeadUnits final : public BuiltInRule {
 public:
  DeadUnits() : BuiltInRule(fault::dead_units, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    if (run.steps < 8 || run.non_finite) return {};
    return first_verdict(run.layers, [&](const LayerDescription& layer) -> Verdict {
      const ValueSummary* now = summary_in(run.recent, layer);
      const double dead = dead_share(layer, now);
      const double at_first = dead_share(layer, summary_in(run.first, layer));
      const bool sure =
          dead == 1 || (dead >= 0.9 && at_first >= 0.9 && rows_are_representative(run));
      if (!follows_weights(run, layer) || !(sure || (dead >= 0.7 && ended_below(run, 0.3))))
        return {};
      // With nothing to learn, switching its units off is the best that a model can do.
      if (at_first < 0.7 && is_hidden(run, layer) && signal_in(run) == Signal::absent) return {};
      return str_cat(percent(dead), " of the ", now->means.size(), " units of ",
                     layer_text(layer.name), " were zero for all of the ", now->rows,
                     " rows sampled, and ", percent(at_first),
                     " in the first step. A ReLU that is off gets no gradient. ",
                     advice(is_hidden(run, layer), at_first));
    });
  }

 private:
  static const char* advice(bool hidden, double dead_at_first) {
    if (!hidden)
      return "End the model in Activation::linear, or in sigmoid or softmax for classes.";
    if (dead_at_first < 0.7) return "Give the layer more units, or use Activation::tanh.";
    return "Begin its bias at zero and its kernel at random, as the defaults do, and center its "
           "inputs.";
  }
};

/// Most of a hidden tanh or sigmoid layer begins where the function is flat. If training drives it
/// there, the rate is to blame.
template <class Run>
class SaturatedUnits final : public BuiltInRule {
 public:
  SaturatedUnits() : BuiltInRule(fault::saturated_units, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    // A model that was trained before may begin saturated, and be right.
    if (!run.non_finite && !scores_below(run, run.finished ? 0.5 : 0.3)) return {};
    return first_verdict(run.layers, [&](const LayerDescription& layer) -> Verdict {
      if (!began_saturated(run, layer)) return {};
      const double share = saturated_share(layer, summary_in(run.first, layer));
      if (share < 0.85 && !run.non_finite && !has_outcome(run)) return {};  // It may yet learn.
      return str_cat(
          "in the first step ", percent(share), " of the values of ", layer_text(layer.name),
          " lay at the ends of its activation, where the slope is nearly zero. Give it inputs of a "
          "size near 1, ",
          "a bias of zero, and first weights no larger than those of the default GlorotUniform.");
    });
  }
};

}  // namespace traintap::detail::diagnosis
