#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "traintap/detail/check.hpp"
#include "traintap/detail/layers/stored_weights.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/model_file/registry.hpp"
#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/read_count.hpp"

// Builds a graph from the entries of a model file, which docs/design/formats.md lists.
namespace traintap::detail {

inline constexpr std::string_view model_file_kind = "model";
inline constexpr std::string_view model_file_version = "1";

template <class T>
class GraphReader final : private StoredWeights<T> {
 public:
  explicit GraphReader(const State& file) : file_(file) {}

  /// Fills an empty `graph`.
  void read(Graph<T>& graph) {
    check_header();
    graph.seed = file_.integer("seed");
    graph.model_name = file_.text("name");
    graph.stored_weights = this;
    for (const State& node : split_nodes()) nodes_.push_back(add_node(node, graph));
    graph.stored_weights = nullptr;

    const Tensor<Index> outputs = file_.tensor<Index>("outputs");
    if (outputs.size() != 1 || outputs[0] != std::ssize(nodes_) - 1)
      graph.set_outputs(nodes_at(outputs));
    if (nodes_.empty()) fail("it is damaged: it has no input.");
    for (const auto& entry : file_) {
      const auto weight = child_part(entry.first, value_name::weight);
      if (weight && graph.find_weight(*weight) == nullptr)
        fail("no layer has its weight \"", *weight, "\".");
    }
    for (Weight<T>* weight : graph.weights)
      weight->set_trainable(!file_.contains("frozen/" + weight->name()));
  }

 private:
  void check_header() const {
    if (!file_.contains("traintap.format") || file_.text("traintap.format") != model_file_kind) {
      fail(
          "it holds no graph, so Model::save did not write it. Build the model in code, and call "
          "load_weights.");
    }
    if (const std::string version = file_.text("traintap.version"); version != model_file_version) {
      fail("it has format version ", version, ", but this traintap reads version ",
           model_file_version, ". Use a newer traintap.");
    }
  }

  /// The entries under "node/0", "node/1" and so on. Calling `State::part` for each node would take
  /// quadratic time.
  std::vector<State> split_nodes() const {
    const Index count = read_count(file_, "nodes");
    if (count > std::distance(file_.begin(), file_.end()))
      fail("it is damaged: it lacks some of its ", count, " nodes.");
    std::vector<State> nodes(to_size(count));
    IndexMap places;
    for (std::size_t i = 0; i < nodes.size(); ++i) places[std::to_string(i)] = i;
    for (const auto& entry : file_) {
      const std::string_view rest = child_part(entry.first, "node").value_or("");
      const std::size_t slash = rest.find('/');
      const std::size_t place =
          slash != rest.npos ? places.find(rest.substr(0, slash)) : no_position;
      if (place == no_position) continue;
      std::visit([&](const auto& value) { nodes[place].set(rest.substr(slash + 1), value); },
                 entry.second);
    }
    return nodes;
  }

  std::vector<Node> nodes_at(const Tensor<Index>& places) const {
    std::vector<Node> nodes;
    for (const Index place : places) {
      if (place < 0 || place >= std::ssize(nodes_))
        fail("it is damaged: it refers to a node ", place, " that it lacks.");
      nodes.push_back(nodes_[to_size(place)]);
    }
    return nodes;
  }

  Node add_node(const State& node, Graph<T>& graph) const {
    const std::string name = node.text("name");
    if (node.contains("shape")) return graph.add_input(name, read_shape(node, "shape"));
    const std::vector<Node> sources = nodes_at(node.tensor<Index>("sources"));
    if (!node.contains("type")) return graph.reuse_layer(name, sources);
    const auto type = LayerRegistry<T>::instance().find(node.text("type"));
    if (!type) {
      fail("its layer \"", name, "\" is of the unknown type \"", node.text("type"),
           "\". Call register_layer(\"", node.text("type"),
           "\", ...) first, for this scalar type, as the program that saved it did.");
    }
    Node added = graph.add_layer(type->make(node.part("config")), sources, name);
    graph.layers.back().trainable = node.integer("trainable") != 0;
    return added;
  }

  Tensor<T> take(const std::string& name, const Shape& shape, Regularizer& penalty) const override {
    penalty = {};
    if (file_.contains("l1/" + name))
      penalty.l1 = require_non_negative(name, "the l1 penalty", file_.number("l1/" + name));
    if (file_.contains("l2/" + name))
      penalty.l2 = require_non_negative(name, "the l2 penalty", file_.number("l2/" + name));
    const std::string key = child_name(value_name::weight, name);
    if (!file_.contains(key)) fail("it lacks the weight \"", name, "\".");
    Tensor<T> value = file_.text("scalar") == "double" ? Tensor<T>(file_.tensor<double>(key))
                                                       : Tensor<T>(file_.tensor<float>(key));
    if (value.shape() != shape)
      fail("its weight \"", name, "\" has shape ", value.shape(), ", but the layer needs ", shape,
           ".");
    return value;
  }

  const State& file_;
  std::vector<Node> nodes_;
};

}  // namespace traintap::detail
