#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "traintap/detail/value_names.hpp"
#include "traintap/diagnosis/run_summary.hpp"

// Questions about a model's layers.
namespace traintap::detail::diagnosis {

/// The layer that computes `value`, or null for an input.
template <class Run>
const LayerDescription* layer_behind(const Run& run, std::string_view value) {
  for (const LayerDescription& layer : run.layers) {
    if (child_part(value, value_name::output) == layer.name) return &layer;
  }
  return nullptr;
}

/// The layer that computes the predictions, if the loop says.
template <class Run>
const LayerDescription* layer_behind(const Run& run, const OutputDescription& output) {
  return layer_behind(run, child_name(value_name::output, output.layer));
}

inline bool only_moves_numbers(const LayerDescription& layer) {
  return layer.kind == "flatten" || layer.kind == "reshape" || layer.kind == "dropout";
}

/// Whether it multiplies its input by a kernel, and then applies its activation.
inline bool is_product(const LayerDescription& layer) {
  return layer.kind == "dense" || layer.kind == "conv1d" || layer.kind == "conv2d";
}

inline bool has_weights(const LayerDescription& layer) {
  return layer.frozen || !layer.trainable_weights.empty();
}

/// The "critic" of a layer "critic/hidden" that ran under `Model::apply`. It is empty for others.
inline std::string_view model_of(const LayerDescription& layer) {
  const std::size_t slash = layer.name.find('/');
  return std::string_view(layer.name).substr(0, slash != std::string::npos ? slash : 0);
}

inline bool owns(const LayerDescription& layer, const WeightSummary& weight) {
  const auto& own = layer.trainable_weights;
  return std::find(own.begin(), own.end(), weight.name) != own.end();
}

/// The last layer before the predictions that changes their values.
template <class Run>
const LayerDescription* deciding_layer(const Run& run, const OutputDescription& output) {
  const LayerDescription* layer = layer_behind(run, output);
  while (layer != nullptr && only_moves_numbers(*layer))
    layer = layer_behind(run, layer->inputs[0]);
  return layer;
}

/// Whether a later layer of the same model has weights. If the layers were guessed, their weights
/// may be unknown, so any later layer counts.
template <class Run>
bool is_hidden(const Run& run, const LayerDescription& layer) {
  const auto decides = [&](const OutputDescription& output) {
    return deciding_layer(run, output) == &layer;
  };
  const auto learns = [&](const LayerDescription& later) {
    return model_of(later) == model_of(layer) && (has_weights(later) || later.kind.empty());
  };
  return std::none_of(run.outputs.begin(), run.outputs.end(), decides) &&
         std::any_of(&layer + 1, run.layers.data() + run.layers.size(), learns);
}

/// Null if `name` was not measured.
template <class Summaries>
const ValueSummary* summary_in(const Summaries& summaries, std::string_view name) {
  const auto found = summaries.find(name);
  return found != summaries.end() && !found->second.means.empty() ? &found->second : nullptr;
}

template <class Summaries>
const ValueSummary* summary_in(const Summaries& summaries, const LayerDescription& layer) {
  return summary_in(summaries, child_name(value_name::output, layer.name));
}

/// The layer's first weight of several axes, or null.
template <class Run>
const WeightSummary* kernel_of(const Run& run, const LayerDescription& layer) {
  for (const WeightSummary& weight : run.weights) {
    if (weight.is_kernel && owns(layer, weight)) return &weight;
  }
  return nullptr;
}

}  // namespace traintap::detail::diagnosis
