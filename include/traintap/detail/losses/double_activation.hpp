#pragma once

#include <string_view>

#include "traintap/detail/autodiff/recording.hpp"

namespace traintap::detail {

/// Refuses a loss that takes a layer's probabilities for logits, which would train badly and show
/// no other sign.
template <class T>
void check_no_double_activation(const Recording<T>& recording) {
  for (const auto& node : recording.nodes()) {
    if (node->inputs.size() != 1 || node->layer != nullptr) continue;
    const TapeNode<T>& input = *node->inputs.front();
    if (input.activation == OutputActivation::none || input.layer == nullptr) continue;
    const std::string_view name = node->operation;
    const bool is_softmax = name == "log_softmax" || name == "logsumexp";
    if (input.activation != (is_softmax ? OutputActivation::softmax : node->activation)) continue;
    fail(name, " in the loss", node->where, ": it takes logits, but gets the ", input.operation,
         " of layer \"", *input.layer, "\", which would be applied twice. Drop the layer's ",
         "activation, or write the loss for probabilities. If you mean it, multiply them by 1 "
         "first.");
  }
}

}  // namespace traintap::detail
