#pragma once

#include <concepts>
#include <filesystem>
#include <string>
#include <type_traits>
#include <utility>

#include "traintap/detail/model_file/layer_type.hpp"
#include "traintap/model/model.hpp"

namespace traintap {

namespace detail {
template <class T>
void register_layer_type(LayerType<T> type);
}

/// Reads a model that `Model::save` wrote. It predicts the same bits as the saved one, and can be
/// trained further. `load_model<double>` converts the weights of a `float` model, and the reverse
/// works too.
///
/// ```cpp
/// tt::Model<> loaded = tt::load_model("model.safetensors");
/// ```
///
/// The file holds only names and numbers, so loading runs no code from it. A damaged file is
/// refused, and every size is checked against the file's own tensors before memory is allocated.
/// Layers of your own must first be given to `register_layer`. The script
/// examples/python/from_keras.py converts a Keras model to such a file.
template <class T = float>
Model<T> load_model(const std::filesystem::path& path);

/// Reads the schema that `Model::save` was given, with which new rows get the numbers that the
/// model expects. It is an error if the file has none.
TableSchema load_schema(const std::filesystem::path& path);

/// Lets this program save and load a layer of your own, under the type `name`. Call it both in the
/// program that saves and in the one that loads. `make` takes the `State` that the layer's
/// `save_config` filled, and returns a new layer.
///
/// ```cpp
/// struct Scale : tt::Layer<> {
///   explicit Scale(double by) : Layer("scale"), factor(by) {}
///   tt::Var<> call(const Call& call) const override { return call.input() * factor; }
///   void save_config(tt::State& config) const override { config.set("factor", factor); }
///   double factor;
/// };
///
/// tt::register_layer("scale", [](const tt::State& config) {
///   return Scale(config.number("factor"));
/// });
/// tt::register_layer("cube", [](const tt::State&) {
///   return tt::Lambda([](auto x) { return x * x * x; });
/// });
/// ```
///
/// A subclass is recognized by its class. A `Lambda` is recognized by its layer's name, which must
/// equal `name`. Registering a name again replaces its function.
template <std::invocable<const State&> Make>
void register_layer(std::string name, Make make) {
  using Scalar = typename std::invoke_result_t<Make&, const State&>::Scalar;
  detail::register_layer_type(detail::layer_type<Scalar>(std::move(name), std::move(make)));
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/model/load_model-inl.hpp"
#endif
