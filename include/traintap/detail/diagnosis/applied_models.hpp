#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/diagnosis/wiring.hpp"

// Questions about a step that runs several models with `Model::apply`.
namespace traintap::detail::diagnosis {

/// Removes what `apply` names like a layer but is the data, or a later pass of a model. Neither has
/// weights at or before it. If no weights were seen, only each pass's first value is known as data.
template <class Layers>
void remove_applied_inputs(Layers& layers) {
  const bool knows_weights = std::any_of(layers.begin(), layers.end(), has_weights);
  std::vector<std::string> begun;
  Layers kept;
  for (const LayerDescription& layer : layers) {
    const std::string_view model = model_of(layer);
    const bool has_begun = std::find(begun.begin(), begun.end(), model) != begun.end();
    if (model.empty() || has_begun || has_weights(layer)) kept.push_back(layer);
    if (!has_begun && (has_weights(layer) || !knows_weights)) begun.emplace_back(model);
  }
  layers = kept;
}

/// The models that do not learn while another does, as a target network or a teacher does not. A
/// weight whose gradient was not seen learns if it has moved.
template <class Run>
std::vector<std::string> fixed_models(const Run& run) {
  std::vector<std::string> learning;
  std::vector<std::string> fixed;
  for (const LayerDescription& layer : run.layers) {
    const auto learns = [&](const WeightSummary& weight) {
      return owns(layer, weight) && weight.largest_gradient.value_or(weight.moved) > 0;
    };
    const std::string_view model = model_of(layer);
    if (std::any_of(run.weights.begin(), run.weights.end(), learns)) learning.emplace_back(model);
    if (!model.empty() && has_weights(layer) && std::count(fixed.begin(), fixed.end(), model) == 0)
      fixed.emplace_back(model);
  }
  std::erase_if(fixed, [&](const std::string& model) {
    return learning.empty() || std::count(learning.begin(), learning.end(), model) > 0;
  });
  return fixed;
}

/// Keeps the rules from judging the weights of `fixed_models`.
template <class Run>
void remove_fixed_weights(Run& run) {
  for (const std::string& model : fixed_models(run)) {
    const std::string parent = child_name(value_name::weight, model);
    std::erase_if(run.weights, [&](const auto& weight) { return is_child(weight.name, parent); });
  }
}

}  // namespace traintap::detail::diagnosis
