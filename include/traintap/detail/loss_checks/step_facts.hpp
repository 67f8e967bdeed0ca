#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/non_finite_trace.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/ops/held_values.hpp"
#include "traintap/detail/support/finite.hpp"

// What the checks read from a finished step in order to explain a finding.
namespace traintap::detail {

template <class T>
std::string operation_text(const TapeNode<T>& node) {
  return str_cat(node.operation, node.layer ? str_cat(" in layer \"", *node.layer, '"') : "",
                 node.where);
}

/// Where the loss, or the gradient of a variable or a weight, stopped being finite, as a clause;
/// empty if none did.
template <class T>
std::string non_finite_cause(Recording<T>& recording) {
  const TapeNode<T>& loss = *recording.loss;
  if (!is_finite(*loss.data)) {
    const auto origin = NonFiniteTrace<T>(recording).forward(loss, 0);
    return str_cat("the loss is ", number_text(*loss.data), ": ",
                   origin ? origin->cause : "an infinite constant reaches it");
  }
  for (const auto& node : recording.nodes()) {
    const auto slot = node->gradient(Sweep::training);
    if (!node->inputs.empty() || !slot.reached) continue;
    if (find_non_finite(slot.buffer.template data<T>(), node->size()) < 0) continue;
    return "the gradient is not finite: " + NonFiniteTrace<T>(recording).backward(*node).cause;
  }
  return "";
}

/// The first `stop_gradient` that hides something trainable, as text; empty if none does.
template <class T>
std::string stopped_gradient(const Recording<T>& recording) {
  for (const auto& node : recording.nodes()) {
    if (is_stop_gradient(*node) && node->inputs[0]->trainable) return operation_text(*node);
  }
  return "";
}

/// The fraction of the labels that an `ignore_class` has left out.
template <class T>
double ignored_share(const Recording<T>& recording) {
  Index ignored = 0;
  Index labels = 0;
  for (const auto& node : recording.nodes()) {
    if (std::string_view(node->operation) != ignore_operation) continue;
    ignored += std::count(node->data, node->data + node->size(), T(0));
    labels += node->size();
  }
  return labels > 0 ? static_cast<double>(ignored) / static_cast<double>(labels) : 0;
}

/// The first softmax or sigmoid whose input already is a probability; empty if there is none.
/// `probabilities` is y_pred if it holds those, else null.
template <class T>
std::string repeated_activation(const Recording<T>& recording, const TapeNode<T>* probabilities) {
  for (const auto& node : recording.nodes()) {
    const std::string_view name = node->operation;
    const bool fused = name.ends_with("Crossentropy") && node->inputs.size() == 2;
    if (!fused && node->activation == OutputActivation::none && name != "log_softmax") continue;
    const TapeNode<T>* input = node->inputs.back();
    if (input == probabilities || input->activation != OutputActivation::none)
      return operation_text(*node);
  }
  return "";
}

}  // namespace traintap::detail
