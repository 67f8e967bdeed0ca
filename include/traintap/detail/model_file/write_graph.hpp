#pragma once

#include <algorithm>
#include <string>
#include <typeinfo>
#include <vector>

#include "traintap/data/table_schema.hpp"
#include "traintap/detail/formats/scalar_names.hpp"
#include "traintap/detail/model/layer_settings.hpp"
#include "traintap/detail/model/weights_state.hpp"
#include "traintap/detail/model_file/read_graph.hpp"

// The entries of a model file, which docs/design/formats.md lists.
namespace traintap::detail {

template <class T>
State node_entries(const Graph<T>& graph, const Vertex& vertex) {
  State node;
  if (vertex.is_input()) {
    node.set("name", vertex.name);
    node.set("shape", lengths_of(vertex.row_shape));
    return node;
  }
  const auto& entry = graph.layers[vertex.layer];
  node.set("name", entry.name);
  node.set("sources",
           Tensor<Index>(std::vector<Index>(vertex.sources.begin(), vertex.sources.end())));
  if (vertex.name != entry.name) return node;  // a later use of a shared layer

  const Layer<T>& layer = *entry.layer;
  const std::string type = LayerRegistry<T>::instance().name_for(layer, entry.name);
  if (type.empty()) {
    fail("save: layer \"", entry.name,
         "\" is not built in, and a file holds no code. Before save and load_model, call ",
         "register_layer(\"", entry.name,
         "\", [](const State& config) { return ...; }) with a function that makes it",
         typeid(layer) == typeid(Lambda<T>)
             ? "."
             : ", and override save_config if that needs arguments.");
  }
  State config;
  layer.save_config(config);
  node.set("type", type);
  node.set("trainable", entry.trainable);
  node.set_part("config", config);
  return node;
}

/// Loads the `file` before it is written, and throws if a layer would be loaded differently.
template <class T>
void check_comes_back(const Graph<T>& graph, const State& file) {
  constexpr const char* advice =
      " Let save_config set all that the function given to register_layer needs.";
  Graph<T> copy(0);
  try {
    GraphReader<T>(file).read(copy);
  } catch (const Error& error) {
    fail("save: the file would not load: ", error.message(), advice);
  }
  for (const auto& vertex : graph.vertices) {
    if (vertex->is_input()) continue;
    if (copy.vertices[vertex->place]->row_shape == vertex->row_shape &&
        copy.layers[vertex->layer].layer->settings() ==
            graph.layers[vertex->layer].layer->settings()) {
      continue;
    }
    fail("save: layer \"", vertex->name,
         "\" would load with other settings or another output shape.", advice);
  }
}

/// Warns if the schema does not fit the inputs. That is not an error, since a program may change
/// the table's rows before the model gets them.
template <class T>
void warn_unless_it_fits(const TableSchema& schema, const Graph<T>& graph) {
  for (const Vertex* input : graph.inputs) {
    const auto feeds_it = [&](const TableColumn& column) {
      return column.field == input->value_name;
    };
    if (input->row_shape.rank() != 1 || input->row_shape[0] == any ||
        std::none_of(schema.columns.begin(), schema.columns.end(), feeds_it)) {
      continue;
    }
    if (const Index width = schema.width(input->value_name); width != input->row_shape[0]) {
      warn("save: the schema gives ", width, " numbers for ", input->value_name,
           ", but the model takes ", input->row_shape[0],
           ". Pass the schema of the table that it was trained on.");
    }
  }
}

template <class T>
State model_file_entries(const Graph<T>& graph) {
  if (graph.vertices.empty()) fail("save: the model is empty. Call model.input(shape) first.");
  State file;
  file.set("traintap.format", std::string(model_file_kind));
  file.set("traintap.version", std::string(model_file_version));
  file.set("scalar", std::string(cpp_scalar_name<T>()));
  file.set("seed", graph.seed);
  file.set("name", graph.model_name);
  file.set("nodes", graph.vertices.size());
  for (const auto& vertex : graph.vertices)
    file.set_part(str_cat("node/", vertex->place), node_entries(graph, *vertex));
  std::vector<Index> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Vertex* output : graph.outputs) outputs.push_back(static_cast<Index>(output->place));
  file.set("outputs", Tensor<Index>(outputs));

  file.set_part(value_name::weight, weights_state<T>(graph.weights));
  for (const Weight<T>* weight : graph.weights) {
    if (weight->regularizer().l1 != 0) file.set("l1/" + weight->name(), weight->regularizer().l1);
    if (weight->regularizer().l2 != 0) file.set("l2/" + weight->name(), weight->regularizer().l2);
    if (data_of(*weight)->frozen) file.set("frozen/" + weight->name(), true);
  }
  file.set_part("setup", layer_settings(graph));
  check_comes_back(graph, file);
  return file;
}

}  // namespace traintap::detail
