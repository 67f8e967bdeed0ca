#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "traintap/detail/diagnosis/applied_models.hpp"
#include "traintap/detail/diagnosis/score.hpp"
#include "traintap/detail/diagnosis/step_view.hpp"

// Works out from a step's values what its loop does not describe: the layers, the outputs, and
// which of the common losses a function of the user's is.
namespace traintap::detail::diagnosis {

/// Assumes that each model's layers form a chain, in the order in which the step lists them.
template <class T>
std::vector<LayerDescription> guess_layers(const StepView<T>& step) {
  std::vector<LayerDescription> layers;
  const auto layer_named = [&](std::string_view name) -> LayerDescription& {
    for (LayerDescription& layer : layers) {
      if (layer.name == name) return layer;
    }
    LayerDescription added{.name = std::string(name), .inputs = {std::string(value_name::x)}};
    if (!layers.empty() && model_of(layers.back()) == model_of(added))
      added.inputs[0] = child_name(value_name::output, layers.back().name);
    return layers.emplace_back(added);
  };
  const std::vector<std::string> names = step.names();
  for (const std::string& name : names) {
    if (const auto layer = child_part(name, value_name::output)) layer_named(*layer);
  }
  for (const std::string& name : names) {
    const std::string_view weight = child_part(name, value_name::gradient).value_or(name);
    const auto part = child_part(weight, value_name::weight);
    if (!part) continue;
    // libtorch writes "hidden.weight" where traintap writes "hidden/kernel".
    auto& weights = layer_named(part->substr(0, part->find_last_of("/."))).trainable_weights;
    if (std::find(weights.begin(), weights.end(), weight) == weights.end()) {
      weights.emplace_back(weight);
    }
  }
  remove_applied_inputs(layers);
  return layers;
}

template <class T>
std::vector<OutputDescription> guess_outputs(const StepView<T>& step) {
  std::vector<OutputDescription> outputs;
  for (const std::string& name : step.names()) {
    if (!is_within(name, value_name::y_pred)) continue;
    const std::string child = name.substr(value_name::y_pred.size());
    outputs.push_back({.y_pred = name, .y_true = std::string(value_name::y_true) + child});
  }
  return outputs;
}

/// A loss that is a sum over the units of `cost(target, activated prediction)`.
struct CommonLoss {
  const char* name;
  LossExpects expects;
  double (*cost)(double y, double p);
  /// Whether it first divides the predictions by their sum, as Keras does.
  bool normalizes = false;
};

/// Whether the losses of the rows, or the one of the batch, are those of `common`. They may be a
/// sum over the units or a mean, and may be halved.
template <class T>
bool equals_loss(const Tensor<T>& losses, const Answers<double>& answers,
                 const CommonLoss& common) {
  std::vector<double> predictions = activated(answers, common.expects);
  for (Index line = 0; line < answers.lines && common.normalizes; ++line) {
    double* first = &predictions[line * answers.width];
    const double sum = std::max(std::accumulate(first, first + answers.width, 0.0), 1e-30);
    for (Index unit = 0; unit < answers.width; ++unit) first[unit] /= sum;
  }
  const bool clips =
      common.expects == LossExpects::probabilities || common.expects == LossExpects::distribution;
  std::vector<double> costs(losses.size());
  std::vector<double> margins(losses.size());
  const Index each = answers.lines * answers.width / losses.size();
  for (Index i = 0; i < each * losses.size(); ++i) {
    const double cost = common.cost(answers.targets[i], predictions[i]);
    costs[i / each] += cost / static_cast<double>(each);
    // The cost of a clipped probability depends on the bound, which may be from 1e-3 to 1e-11.
    margins[i / each] += (clips && cost > 7 ? 0.6 : 1e-3) * cost / static_cast<double>(each);
  }
  const auto width = static_cast<double>(answers.width);
  for (const double factor : {1.0, 0.5, width, width / 2}) {
    Index equal = 0;
    for (Index i = 0; i < losses.size(); ++i) {
      equal += std::abs(factor * costs[i] - losses[i]) <= factor * margins[i] + 1e-6;
    }
    if (10 * equal >= 9 * losses.size()) return true;
  }
  return false;
}

/// Fills in the loss of `output` if the step's losses are those of a common one.
template <class T>
void guess_loss(const StepView<T>& step, OutputDescription& output) {
  using enum LossExpects;
  static constexpr auto log_of = [](double p) { return std::log(std::clamp(p, 1e-7, 1 - 1e-7)); };
  const auto binary = [](double y, double p) { return -y * log_of(p) - (1 - y) * log_of(1 - p); };
  const auto categorical = [](double y, double p) { return -y * log_of(p); };
  const std::array<CommonLoss, 7> candidates{
      {{"MeanSquaredError", numbers, [](double y, double p) { return (y - p) * (y - p); }},
       {"MeanAbsoluteError", numbers, [](double y, double p) { return std::abs(y - p); }},
       {"BinaryCrossentropy", probabilities, binary},
       {"BinaryCrossentropy", binary_logits, binary},
       {"CategoricalCrossentropy", distribution, categorical},
       {"CategoricalCrossentropy", distribution, categorical, true},
       {"CategoricalCrossentropy", class_logits, categorical}}};

  Batch<double> batch;
  for (const std::string& name : {output.y_true, output.y_pred}) {
    if (const auto value = step.find(name)) batch.set(name, *value);
  }
  const Answers<double> answers(batch, output);
  const std::string child = output.y_pred.substr(value_name::y_pred.size());
  // The step's loss says nothing of one output among several.
  const Tensor<T> losses = step.find(std::string(value_name::sample_loss) + child)
                               .value_or(Tensor<T>::full({child.empty() ? 1 : 0}, step.loss()));
  if (answers.lines == 0 || losses.size() == 0 || answers.lines % losses.size() != 0) return;
  if (*std::max_element(losses.begin(), losses.end()) < 1e-3) return;  // any loss would match
  const CommonLoss* match = nullptr;
  for (const CommonLoss& candidate : candidates) {
    const bool needs_classes =
        candidate.expects == distribution || candidate.expects == class_logits;
    if ((needs_classes && answers.width == 1) || !equals_loss(losses, answers, candidate)) continue;
    if (match != nullptr && match->expects == distribution && candidate.normalizes) continue;
    if (match != nullptr)
      return;  // Predictions that are all 0, or all huge, cannot tell them apart.
    match = &candidate;
  }
  if (match == nullptr) return;
  output.loss = match->name;
  output.expects = match->expects;
}

}  // namespace traintap::detail::diagnosis
