#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/support/column_names.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/detail/support/sorted_order.hpp"
#include "traintap/detail/support/tensor_access.hpp"

// Finds where a NaN or an infinity began. The search starts from what would do harm, the loss or a
// weight's gradient, and follows only values that are not finite. An infinity that was masked away
// is therefore never met.
namespace traintap::detail {

template <class T>
struct Origin {
  std::string cause;
  /// The values that show it.
  Tensor<T> evidence;
  bool has_rows = false;
};

template <class T>
class NonFiniteTrace {
 public:
  explicit NonFiniteTrace(Recording<T>& recording) : recording_(recording) {}

  /// The origin of `node`'s value at `place`. Empty if all that lies behind it is an infinite
  /// constant, which is a mask and no fault.
  [[gnu::cold]] std::optional<Origin<T>> forward(const TapeNode<T>& node, Index place) {
    if (node.inputs.empty()) return leaf(node, place);
    if (masks_.contains(AddressKey(&node)) && !is_nan(value(node, place))) return std::nullopt;
    const std::vector<Lead> leads = leads_of(node, place);
    const auto stronger = [&](std::size_t a, std::size_t b) {
      return leads[a].strength > leads[b].strength;
    };
    for (const std::size_t i : sorted_order(leads.size(), stronger)) {
      const Lead& lead = leads[i];
      if (std::optional<Origin<T>> origin = forward(*lead.node, lead.place)) return origin;
    }
    if (!leads.empty() && !is_nan(value(node, place))) {
      masks_[AddressKey(&node)] = to_size(place);
      return std::nullopt;
    }
    return origin(node, str_cat(operation(node), " gave ", number_text(value(node, place)),
                                " in the forward pass", operand_values(node, place)));
  }

  /// The origin of the gradient of `weight`.
  [[gnu::cold]] Origin<T> backward(TapeNode<T>& weight) {
    const IndexMap spoilers = find_spoilers();
    const auto spoiler_of = [&](const TapeNode<T>* node) {
      const std::size_t position = spoilers.find(AddressKey(node));
      return position != no_position ? recording_.nodes()[position].get() : nullptr;
    };
    TapeNode<T>* spoiled = &weight;
    if (spoiler_of(spoiled) == nullptr) {
      return origin(weight, str_cat("the gradient of \"", weight.weight_name(),
                                    "\" is not finite, though the backward pass left it so: a "
                                    "callback or another rank changed it"));
    }
    while (spoiler_of(spoiler_of(spoiled)) != nullptr) spoiled = spoiler_of(spoiled);
    return blame_backward(*spoiler_of(spoiled), *spoiled);
  }

  static Origin<T> origin(const TapeNode<T>& node, std::string cause) {
    return {std::move(cause), node.tensor(), has_rows(node)};
  }

 private:
  struct Lead {
    const TapeNode<T>* node;
    Index place;
    int strength;
  };

  static bool has_rows(const TapeNode<T>& node) { return (node.row_axes & rows_first) != 0; }
  static T value(const TapeNode<T>& node, Index place) { return node.tensor()[place]; }

  [[gnu::cold]] static std::string operation(const TapeNode<T>& node) {
    return str_cat(node.operation, " in ",
                   node.layer ? str_cat("layer \"", *node.layer, '"') : "the loss", node.where);
  }

  /// ", from 0 and 2" where the operands line up with the result.
  [[gnu::cold]] static std::string operand_values(const TapeNode<T>& node, Index place) {
    std::string values;
    for (const TapeNode<T>* input : node.inputs) {
      if (input->shape != node.shape && input->size() != 1) return "";
      values += values.empty() ? ", from " : " and ";
      values += number_text(value(*input, input->size() == 1 ? 0 : place));
    }
    return values;
  }

  /// An input of `node`, with zeros in place of the elements that it leaves out.
  static Tensor<T> unmasked(const TapeNode<T>& node, std::size_t input) {
    Tensor<T> values = node.inputs[input]->tensor();
    for (Index i = 0; node.leaves_out != nullptr && i < values.size(); ++i) {
      if (node.leaves_out(node, input, i)) modify(values)[i] = 0;
    }
    return values;
  }

  /// The inputs that could have spoiled `node` at `place`. The same element is a stronger lead
  /// than the same row, and a NaN is stronger than an infinity.
  [[gnu::cold]] static std::vector<Lead> leads_of(const TapeNode<T>& node, Index place) {
    std::vector<Lead> leads;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const TapeNode<T>* input = node.inputs[i];
      const Tensor<T> values = unmasked(node, i);
      if (input->shape == node.shape && !is_finite(values[place])) {
        leads.push_back({input, place, is_nan(values[place]) ? 4 : 3});
        continue;
      }
      const bool same_rows = has_rows(node) && has_rows(*input) && input->shape[0] == node.shape[0];
      const Index count = same_rows ? input->shape.elements(1) : input->size();
      const T* first = values.data() + (same_rows ? place / node.shape.elements(1) * count : 0);
      const T* found = std::find_if(first, first + count, is_nan<T>);
      if (found == first + count) found = std::find_if_not(first, first + count, is_finite<T>);
      if (found != first + count) {
        leads.push_back({input, found - values.data(), is_nan(*found) ? 2 : 1});
      } else if (const Index other = find_non_finite(values.data(), values.size());
                 other >= 0 && node.layer != nullptr) {
        leads.push_back({input, other, 0});  // batch statistics carry it from row to row
      }
    }
    return leads;
  }

  [[gnu::cold]] std::optional<Origin<T>> leaf(const TapeNode<T>& node, Index place) const {
    const std::string number = number_text(value(node, place));
    if (node.weight != nullptr) {
      return origin(node, str_cat("weight \"", node.weight_name(), "\" already holds ", number,
                                  " at index ", unravel(place, node.shape)));
    }
    for (const auto& entry : recording_.values.entries()) {
      if (entry.node != &node || !has_rows(node)) continue;
      const Shape row = node.shape.without(0);
      const Index column = place % row.elements();
      const std::string place_in_row =
          row.rank() > 1
              ? str_cat("at index ", unravel(column, row))
              : "in column " + column_label(column_names_in(recording_.column_names, entry.name),
                                            column, row.elements());
      return origin(node, str_cat("input \"", entry.name, "\" holds ", number, ' ', place_in_row));
    }
    if (!is_nan(value(node, place))) return std::nullopt;
    return origin(node, str_cat("a ", operation(node), " holds nan"));
  }

  /// For each value whose gradient is not finite, the position of the operation whose backward pass
  /// first made it so. The pass runs again for this, into buffers of its own.
  [[gnu::cold]] IndexMap find_spoilers() {
    IndexMap spoilers;
    recording_.sweep(Sweep::diagnosis, [&](TapeNode<T>& node, std::size_t position) {
      for (TapeNode<T>* input : node.inputs) {
        if (spoilers.contains(AddressKey(input))) continue;
        const auto slot = input->gradient(Sweep::diagnosis);
        if (slot.reached && find_non_finite(slot.buffer.template data<T>(), input->size()) >= 0) {
          spoilers[AddressKey(input)] = position;
        }
      }
    });
    return spoilers;
  }

  /// `node` got a finite gradient and gave `spoiled` one that is not.
  [[gnu::cold]] Origin<T> blame_backward(const TapeNode<T>& node, TapeNode<T>& spoiled) {
    for (const TapeNode<T>* input : node.inputs) {
      const Index place = find_non_finite(input->data, input->size());
      if (place < 0) continue;
      if (std::optional<Origin<T>> earlier = forward(*input, place)) return *std::move(earlier);
    }
    const auto gradient =
        TensorAccess::make<T>(spoiled.gradient(Sweep::diagnosis).buffer, spoiled.shape);
    const Index place = find_non_finite(gradient.data(), gradient.size());
    return {
        str_cat(operation(node), " gave a gradient of ", number_text(gradient[place]),
                " in the backward pass, where its operand is ", number_text(value(spoiled, place))),
        gradient, has_rows(spoiled)};
  }

  Recording<T>& recording_;
  /// The nodes whose infinities have turned out to be masks.
  IndexMap masks_;
};

/// Empty if the loss, the staged statistics and the weights' gradients, as far as they exist yet,
/// are finite.
template <class T>
std::optional<Origin<T>> trace_non_finite(Tape<T>& tape) {
  Recording<T>& recording = recording_of(tape);
  using Trace = NonFiniteTrace<T>;
  const TapeNode<T>* loss = recording.values.find(Role::loss);
  if (loss == nullptr) loss = recording.loss;
  if (loss != nullptr && !is_finite(*loss->data)) {
    return Trace(recording).forward(*loss, 0).value_or(
        Trace::origin(*loss, "an infinite constant reaches the loss unmasked"));
  }
  for (TapeNode<T>* node : recording.weights) {
    const auto slot = node->gradient(Sweep::training);
    const T* gradient = slot.buffer.template data<T>();
    // The sum of squares is faster than the search, but may overflow where no number does.
    if (!slot.reached || is_finite(TRAINTAP_KERNEL(dot(gradient, gradient, node->size()))) ||
        find_non_finite(gradient, node->size()) < 0) {
      continue;
    }
    if (!recording.sealed) return Trace(recording).backward(*node);
    return Trace::origin(*node, str_cat("the gradient of \"", node->weight_name(),
                                        "\" was not finite; ask in on_gradients to learn why"));
  }
  for (const auto& [weight, values] : recording.staging.entries()) {
    if (find_non_finite(values.data(), values.size()) < 0) continue;
    return Origin<T>{str_cat("the statistic \"", weight->name, "\" overflowed in the forward pass"),
                     values};
  }
  return std::nullopt;
}

}  // namespace traintap::detail
