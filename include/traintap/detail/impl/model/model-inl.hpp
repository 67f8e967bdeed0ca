#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/formats/checksums.hpp"
#include "traintap/detail/model/apply.hpp"
#include "traintap/detail/model/feed.hpp"
#include "traintap/detail/model/forward.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/model/load_weights.hpp"
#include "traintap/detail/model/prediction.hpp"
#include "traintap/detail/model/summary.hpp"
#include "traintap/detail/model/weights_state.hpp"
#include "traintap/detail/model_file/write_graph.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/model/model.hpp"

namespace traintap {

template <class T>
Model<T>::Model() : Model(ModelOptions{}) {}

template <class T>
Model<T>::Model(const ModelOptions& options)
    : graph_(std::make_unique<detail::Graph<T>>(options.seed)) {
  if (options.name.find_first_of("/:") != std::string::npos) {
    detail::fail("model: \"", options.name, "\" cannot name a model, as '/' and ':' separate the ",
                 "parts of a value's name. Choose another.");
  }
  graph_->model_name = options.name;
}

template <class T>
Model<T>::Model(Model&& other) noexcept : Model() {
  *this = std::move(other);
}

template <class T>
Model<T>& Model<T>::operator=(Model&& other) noexcept {
  *graph_ = std::exchange(*other.graph_, detail::Graph<T>(other.seed()));
  return *this;
}

template <class T>
Model<T>::~Model() = default;

template <class T>
Node Model<T>::input(const Shape& shape) {
  return input("", shape);
}

template <class T>
Node Model<T>::input(std::string_view name, const Shape& shape) {
  graph_->calls.require_none("input");
  return graph_->add_input(name, shape);
}

template <class T>
Node Model<T>::reuse(std::string_view layer, const Node& source) {
  return reuse(layer, std::vector<Node>{source});
}

template <class T>
Node Model<T>::reuse(std::string_view layer, const std::vector<Node>& sources) {
  graph_->calls.require_none("reuse");
  return graph_->reuse_layer(layer, sources);
}

template <class T>
void Model<T>::set_outputs(const std::vector<Node>& nodes) {
  graph_->calls.require_none("set_outputs");
  graph_->set_outputs(nodes);
}

template <class T>
void Model<T>::set_trainable(std::string_view layer, bool trainable) {
  graph_->calls.require_none("set_trainable");
  auto& entry = graph_->layers[graph_->find_layer(layer, "set_trainable")];
  entry.trainable = trainable;
  for (const auto& weight : entry.weights) weight->set_trainable(trainable);
}

template <class T>
Index Model<T>::seed() const {
  return graph_->seed;
}

template <class T>
std::string Model<T>::summary() const {
  return detail::summary(*graph_);
}

template <class T>
std::vector<std::string> Model<T>::output_names() const {
  std::vector<std::string> names;
  names.reserve(graph_->outputs.size());
  for (const detail::Vertex* output : graph_->outputs) names.push_back(output->name);
  return names;
}

template <class T>
std::vector<std::string> Model<T>::weight_names() const {
  std::vector<std::string> names;
  names.reserve(graph_->weights.size());
  for (const Weight<T>* weight : graph_->weights) names.push_back(weight->name());
  return names;
}

template <class T>
Tensor<T> Model<T>::weight(std::string_view name) const {
  return named(name, "weight").value();
}

template <class T>
void Model<T>::set_weight(std::string_view name, const Array& value) {
  named(name, "set_weight").assign(value);
}

template <class T>
std::span<Weight<T>* const> Model<T>::weights() {
  return graph_->weights;
}

template <class T>
void Model<T>::save(const std::filesystem::path& path, const SaveOptions& options) const {
  State file = detail::model_file_entries(*graph_);
  if (options.schema) {
    file.set_part("schema", options.schema->to_state());
    detail::warn_unless_it_fits(*options.schema, *graph_);
  }
  detail::write_with_checksums(path, std::move(file));
}

template <class T>
void Model<T>::save_weights(const std::filesystem::path& path) const {
  State file = detail::weights_state<T>(graph_->weights);
  file.set_part("setup", detail::layer_settings(*graph_));
  detail::write_with_checksums(path, std::move(file));
}

template <class T>
void Model<T>::load_weights(const std::filesystem::path& path) {
  load_weights(path, {});
}

template <class T>
SkippedWeights Model<T>::load_weights(const std::filesystem::path& path,
                                      const LoadWeightsOptions& options) {
  return detail::load_weights(*graph_, path, options.partial);
}

template <class T>
std::vector<Tensor<T>> Model<T>::predict_all(const Array& x,
                                             const PredictOptions<T>& options) const {
  return predict_all(from_arrays<T>({{std::string(detail::value_name::x), x}}), options);
}

template <class T>
std::vector<Tensor<T>> Model<T>::predict_all(const Dataset<T>& data,
                                             const PredictOptions<T>& options) const {
  return detail::predict<T>(*this, data, graph_->outputs, options);
}

template <class T>
Var<T> Model<T>::apply(Tape<T>& tape, const Var<T>& input) const {
  return detail::apply_graph<T>(*graph_, tape, {&input, 1}).front();
}

template <class T>
Var<T> Model<T>::apply(Tape<T>& tape, const std::vector<Var<T>>& inputs) const {
  return apply_all(tape, inputs).front();
}

template <class T>
std::vector<Var<T>> Model<T>::apply_all(Tape<T>& tape, const std::vector<Var<T>>& inputs) const {
  return detail::apply_graph<T>(*graph_, tape, inputs);
}

template <class T>
void Model<T>::feed(Tape<T>& tape, const Batch<T>& batch) const {
  detail::feed(*graph_, batch, tape);
}

template <class T>
Var<T> Model<T>::forward(Tape<T>& tape) const {
  return detail::forward(*graph_, tape);
}

template <class T>
Node Model<T>::last() const {
  return graph_->last();
}

template <class T>
Node Model<T>::add_layer(std::unique_ptr<Layer<T>> layer, const std::vector<Node>& sources) {
  graph_->calls.require_none("add");
  return graph_->add_layer(std::move(layer), sources);
}

template <class T>
Weight<T>& Model<T>::named(std::string_view name, std::string_view operation) const {
  Weight<T>* weight = graph_->find_weight(name);
  if (weight == nullptr) detail::fail_unknown(operation, "weight", name, weight_names());
  return *weight;
}

template <class T>
Tensor<T> Model<T>::predictions(const Array& x, const PredictOptions<T>& options) const {
  return predictions(from_arrays<T>({{std::string(detail::value_name::x), x}}), options);
}

template <class T>
Tensor<T> Model<T>::predictions(const Dataset<T>& data, const PredictOptions<T>& options) const {
  const detail::Vertex* wanted = &detail::predicted_vertex(*graph_, options.output);
  return detail::predict<T>(*this, data, {&wanted, 1}, options).front();
}

}  // namespace traintap
