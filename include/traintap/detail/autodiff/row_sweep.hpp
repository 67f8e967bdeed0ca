#pragma once

#include <algorithm>

#include "traintap/detail/autodiff/recording.hpp"

// The general way to a row's gradient, for weights that any operations may have used. Every path
// from such a weight to the loss comes to a first value that has rows. The sweep starts from that
// row's part of those values' gradients, and runs the backward pass from there to the weights.
namespace traintap::detail {

template <class T>
bool has_rows_first(const TapeNode<T>& node, Index rows) {
  return (node.row_axes & rows_first) != 0 && node.shape.rank() > 0 && node.shape[0] == rows;
}

template <class T>
bool feeds_row_sweep(const TapeNode<T>& node) {
  for (const TapeNode<T>* input : node.inputs) {
    if (input->in_row_sweep) return true;
  }
  return false;
}

/// Marks the weights that need the sweep, and the values between them and the rows. A penalty never
/// meets the rows, so it is left out.
template <class T>
void plan_row_sweep(Recording<T>& step, Index rows) {
  const auto nodes = step.nodes();
  for (std::size_t i = nodes.size(); i-- > 0;) {
    TapeNode<T>& node = *nodes[i];
    const bool has_rows = has_rows_first(node, rows);
    if (!node.gradient(Sweep::training).reached || !(has_rows || node.in_row_sweep)) continue;
    for (TapeNode<T>* input : node.inputs) {
      const bool has_term = has_rows && node.split != nullptr && input->weight != nullptr;
      if (input->trainable && !has_term && !has_rows_first(*input, rows))
        input->in_row_sweep = true;
    }
  }
  for (const auto& node : nodes) {
    if (node->weight == nullptr && !feeds_row_sweep(*node)) node->in_row_sweep = false;
  }
}

/// Gives the marked weights the gradient of the rows from `first` up to but not including `last`.
template <class T>
void sweep_rows(Recording<T>& step, Index rows, Index first, Index last) {
  const auto nodes = step.nodes();
  for (const auto& node : nodes) node->gradient(Sweep::rows).reached = false;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    TapeNode<T>& node = *nodes[i];
    if (node.backward == nullptr || !feeds_row_sweep(node)) continue;
    const auto whole = node.gradient(Sweep::training);
    const auto part = node.gradient(Sweep::rows);
    if (whole.reached && has_rows_first(node, rows)) {
      const Index width = node.size() / rows;
      T* to = part.buffer.template overwrite<T>(node.size());
      std::fill_n(to, node.size(), T(0));
      std::copy_n(whole.buffer.template data<T>() + first * width, (last - first) * width,
                  to + first * width);
    } else if (!part.reached) {
      continue;
    }
    const std::size_t scratch_used = node.scratch_used;
    Backward<T> back(node, Sweep::rows);
    node.backward(node.closure.data(), back);
    node.scratch_used = scratch_used;  // so that all rows share that memory
  }
}

}  // namespace traintap::detail
