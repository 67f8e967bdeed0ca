#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/model/attach_mask.hpp"
#include "traintap/detail/model/feed.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/seed_branches.hpp"
#include "traintap/detail/value_names.hpp"

// Runs a graph's layers on the inputs that a tape holds, and names their results.
namespace traintap::detail {

/// While it lives, the tape's new nodes are that layer's.
template <class T>
class RunningLayer {
 public:
  RunningLayer(Recording<T>& step, const std::shared_ptr<const std::string>& name)
      : step_(step), outer_(std::exchange(step.layer, &name)) {}
  RunningLayer(const RunningLayer&) = delete;
  RunningLayer& operator=(const RunningLayer&) = delete;
  ~RunningLayer() { step_.layer = outer_; }

 private:
  Recording<T>& step_;
  const std::shared_ptr<const std::string>* outer_;
};

/// A sentence on the first input whose number of rows is not that of the first one; empty if all
/// agree.
template <class T>
[[gnu::cold]] std::string unequal_rows(const Graph<T>& graph, const Recording<T>& step) {
  const std::string& first = graph.inputs.front()->value_name;
  if (step.values.find(first) == nullptr) return "";
  const Index rows = step.values.find(first)->shape.elements(0, 1);
  for (const Vertex* input : graph.inputs) {
    const TapeNode<T>* node = step.values.find(input->value_name);
    if (node == nullptr || node->shape.elements(0, 1) == rows) continue;
    return str_cat("model: ", first, " has ", rows, " rows but ", input->value_name, " has shape ",
                   node->shape, ". Give every input the same rows.");
  }
  return "";
}

/// The value that the tape holds for `input`, which `Tape::name` may have replaced since `feed`.
template <class T>
Var<T> fed_input(const Graph<T>& graph, const Vertex& input, const std::vector<Var<T>>& values,
                 const Tape<T>& tape) {
  TapeNode<T>* node = recording_of(tape).values.find(input.value_name);
  if (node == nullptr) fail_unknown("step", "value", input.value_name, tape.names());
  const Shape& shape = node->shape;
  if (!rows_fit(shape, input.row_shape)) throw_wrong_shape(input, shape);
  // It is no error yet, because a layer of the user's may combine such inputs.
  if (!values.empty() && shape[0] != node_of(values.front()).shape[0] &&
      recording_of(tape).first_time(TapeWarning::unequal_rows)) {
    warn(unequal_rows(graph, recording_of(tape)));
  }
  return var_of(tape, *node);
}

template <class T>
[[noreturn, gnu::cold]] void throw_wrong_result(const Graph<T>& graph, const Vertex& vertex,
                                                const Shape& shape, Index rows,
                                                const Recording<T>& step) {
  if (const std::string inputs = unequal_rows(graph, step); !inputs.empty()) fail(inputs);
  fail("layer \"", graph.layers[vertex.layer].name, "\": it returned shape ", shape, " where ",
       vertex.row_shape.with_rows(rows), " was due. A Lambda must keep its input's shape; ",
       "subclass Layer and return another from build.");
}

/// Runs one layer under the given `name`, and names its mask. `values` holds the results of the
/// earlier vertices, and `random` is that of all layers.
template <class T>
Var<T> call_layer(const Graph<T>& graph, const Vertex& vertex,
                  const std::shared_ptr<const std::string>& name, const Random& random,
                  std::vector<Var<T>>& values, Tape<T>& tape) {
  const auto& entry = graph.layers[vertex.layer];
  std::span<const Var<T>> arguments(&values[vertex.sources.front()], 1);
  if (vertex.sources.size() > 1) {
    for (const std::size_t source : vertex.sources) values.push_back(values[source]);
    arguments = std::span(values).subspan(vertex.place);
  }
  Recording<T>& step = recording_of(tape);
  const RunningLayer<T> running(step, name);
  Call<T> call(tape, arguments, random.fork(vertex.place), entry.trainable);
  if (step.has_masks) CallAccess::set_output_row(vertex.row_shape, call);
  Var<T> result = entry.layer->call(call);

  TapeNode<T>& node = node_in(step, result);
  if (&node != &node_of(result)) result = var_of(tape, node);
  const Index rows = node_of(values.front()).shape[0];
  if (!rows_fit(node.shape, vertex.row_shape) || node.shape[0] != rows) {
    throw_wrong_result(graph, vertex, node.shape, rows, step);
  }
  node.row_axes |= rows_first;
  attach_mask(step, *entry.layer, call, result);
  if (TapeNode<T>* mask = node_of(result).padding_mask)
    step.values.set_child(value_name::mask, *name, *mask);
  values.resize(vertex.place);
  return result;
}

/// Names "y_pred" or its children, which outdates those of the step's earlier forward passes.
template <class T>
void name_predictions(const Graph<T>& graph, const std::vector<Var<T>>& values,
                      Recording<T>& step) {
  if (std::exchange(step.forward_rows, node_of(values.front()).shape[0]) >= 0) {
    for (auto& entry : step.values.entries()) {
      if (entry.age == Age::current && is_within(entry.name, value_name::y_pred))
        entry.age = Age::earlier_forward;
    }
  }
  for (const Vertex* output : graph.outputs) {
    const std::string_view name = graph.outputs.size() == 1 ? std::string_view() : output->name;
    step.values.set(Role::y_pred, name, node_of(values[output->place]));
  }
}

/// The terms from `first` on are those of `graph`'s latest forward pass, and replace any that it
/// added before.
template <class T>
[[gnu::noinline]] void keep_latest_terms(const Graph<T>& graph, std::size_t first,
                                         Recording<T>& step) {
  std::vector<AddedLoss<T>>& terms = step.added_losses;
  for (std::size_t i = terms.size(); i-- > 0;) {
    if (i >= first) {
      terms[i].graph = &graph;
    } else if (terms[i].graph == &graph) {
      terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

template <class T>
Var<T> forward(const Graph<T>& graph, Tape<T>& tape) {
  require_input(graph);
  Recording<T>& step = recording_of(tape);
  step.require_open("forward");
  const Random random = Random(graph.seed).fork(branch::layers);
  const std::size_t earlier_terms = step.added_losses.size();
  std::vector<Var<T>> values = std::move(step.spare_list);
  for (const auto& vertex : graph.vertices) {
    if (vertex->is_input()) {
      values.push_back(fed_input(graph, *vertex, values, tape));
    } else {
      values.push_back(call_layer(graph, *vertex, vertex->shared_name, random, values, tape));
      tape.name(vertex->value_name, values.back());
    }
  }
  if (!step.added_losses.empty()) keep_latest_terms(graph, earlier_terms, step);
  name_predictions(graph, values, step);
  Var<T> first = values[graph.outputs.front()->place];
  values.clear();
  step.spare_list = std::move(values);
  return first;
}

}  // namespace traintap::detail
