#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/core/batch.hpp"
#include "traintap/data/dataset.hpp"
#include "traintap/hooks/hooks.hpp"
#include "traintap/layers/layer.hpp"
#include "traintap/model/model_files.hpp"
#include "traintap/model/model_loop.hpp"
#include "traintap/model/node.hpp"
#include "traintap/model/predict.hpp"

namespace traintap {

namespace detail {
struct ModelAccess;
}

/// The options of a `Model`.
struct ModelOptions {
  /// Decides the first weights, the order of the rows, and dropout.
  Count seed = 0;
  /// The name under which `apply` puts the model's values. By default it is "model".
  std::string name{};
};

/// A graph of layers with named inputs. It holds weights and nothing of any step, so its const
/// members may run on several threads at once, and inside a hook.
template <class T = float>
class Model {
  static_assert(std::same_as<T, float> || std::same_as<T, double>,
                "traintap: a Model's scalar is float or double.");

 public:
  /// An empty model with seed 0.
  Model();
  /// An empty model. Call `input`, and then `add` its layers.
  explicit Model(const ModelOptions& options);
  /// A model can be moved, though not while a Trainer borrows it, and cannot be copied.
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// Adds an input. `shape` is that of one row, with `any` for a length that varies.
  Node input(const Shape& shape);
  /// Adds a named input. With several inputs, the data's field for this one is "x/<name>".
  Node input(std::string_view name, const Shape& shape);

  /// Adds a layer after the last node. The last node is the output, unless `set_outputs` chose.
  template <class L>
  Node add(L layer) {
    return add(std::move(layer), last());
  }
  /// Adds a layer that `source` feeds.
  template <class L>
  Node add(L layer, const Node& source) {
    return add(std::move(layer), std::vector<Node>{source});
  }
  /// Adds a layer with several inputs, such as `Concatenate`.
  template <class L>
  Node add(L layer, const std::vector<Node>& sources) {
    if constexpr (std::derived_from<L, Layer<T>>) {
      return add_layer(std::unique_ptr<Layer<T>>(new L(std::move(layer))), sources);
    } else {
      static_assert(
          detail::never<L>,
          "traintap: add takes a Layer of the model's scalar. With a Model<double>, write "
          "Dense<double>(...); to add a function, wrap it in Lambda.");
    }
  }

  /// Applies a layer once more, with the same weights. The new node is "<layer>:1", and so on.
  Node reuse(std::string_view layer, const Node& source);
  /// The same for a layer with several inputs.
  Node reuse(std::string_view layer, const std::vector<Node>& sources);

  /// Chooses the outputs. Several are named after their layers: "y_pred/<layer>" goes with
  /// "y_true/<layer>".
  void set_outputs(const std::vector<Node>& nodes);

  /// Freezes a layer, or lets it train again. A frozen layer keeps its weights, and uses its moving
  /// statistics in training too.
  void set_trainable(std::string_view layer, bool trainable);

  /// The seed that the model was made with.
  Index seed() const;
  /// A table of the layers, their output shapes and their sizes.
  std::string summary() const;
  /// The names of the layers that are outputs.
  std::vector<std::string> output_names() const;

  /// "<layer>/<weight>" for each weight, in the order of the layers.
  std::vector<std::string> weight_names() const;
  /// A weight such as "hidden/kernel", with Keras's names, shapes and gate order.
  Tensor<T> weight(std::string_view name) const;
  /// Replaces a weight with an array of its shape.
  void set_weight(std::string_view name, const Array& value);
  /// All weights, for an optimizer. The list is valid until the graph changes.
  std::span<Weight<T>* const> weights();

  /// Writes the graph and the weights to one safetensors file, atomically, for `load_model`. A
  /// layer that is not built in must have been given to `register_layer`.
  void save(const std::filesystem::path& path, const SaveOptions& options = {}) const;
  /// Writes the weights to a safetensors file, atomically.
  void save_weights(const std::filesystem::path& path) const;
  /// Reads a safetensors file, a saved model or a checkpoint. Unless names and shapes all fit,
  /// nothing changes. It warns if the file says that its layers had other settings.
  void load_weights(const std::filesystem::path& path);
  /// The same, but with `partial` it loads what fits, and returns the rest.
  SkippedWeights load_weights(const std::filesystem::path& path, const LoadWeightsOptions& options);

  /// The output for each row of `x`, without dropout and with the moving statistics.
  [[gnu::always_inline]] xt::xarray<T> predict(const Array& x,
                                               const PredictOptions<T>& options = {}) const {
    return predictions(x, options).xarray();
  }
  /// The same for a dataset, as a model with several inputs needs.
  [[gnu::always_inline]] xt::xarray<T> predict(const Dataset<T>& data,
                                               const PredictOptions<T>& options = {}) const {
    return predictions(data, options).xarray();
  }

  /// All outputs from one pass, in the order of `output_names`. It ignores the option `output`.
  std::vector<Tensor<T>> predict_all(const Array& x, const PredictOptions<T>& options = {}) const;
  /// The same for a dataset.
  std::vector<Tensor<T>> predict_all(const Dataset<T>& data,
                                     const PredictOptions<T>& options = {}) const;

  /// Runs the layers on any value of the step, such as another model's output, and returns the
  /// first output. A mask goes along with its value. Hooks read the results as
  /// "output/<model>/<layer>", and the weights as "weight/<model>/<layer>/<weight>". If a step
  /// applies the model again, those results are under "<model>:1", and so on. It names no "y_pred".
  Var<T> apply(Tape<T>& tape, const Var<T>& input) const;
  /// The same with one value for each input, in the order in which the inputs were added.
  Var<T> apply(Tape<T>& tape, const std::vector<Var<T>>& inputs) const;
  /// As `apply`, but it returns all outputs, in the order of `output_names`.
  std::vector<Var<T>> apply_all(Tape<T>& tape, const std::vector<Var<T>>& inputs) const;

  /// Checks a batch against the inputs and puts its fields on the tape under their names. If it
  /// replaces an input of the same step by other rows, the earlier batch's targets, weights and
  /// extras are gone.
  void feed(Tape<T>& tape, const Batch<T>& batch) const;
  /// Runs the layers on the inputs that were fed or named last, and names "output/<layer>" and
  /// "y_pred" or its children. Returns the first output.
  Var<T> forward(Tape<T>& tape) const;

 private:
  friend detail::ModelAccess;

  Node last() const;
  Node add_layer(std::unique_ptr<Layer<T>> layer, const std::vector<Node>& sources);
  Weight<T>& named(std::string_view name, std::string_view operation) const;
  Tensor<T> predictions(const Array& x, const PredictOptions<T>& options) const;
  Tensor<T> predictions(const Dataset<T>& data, const PredictOptions<T>& options) const;

  /// Never null, and always the same object: a move takes its content.
  std::unique_ptr<detail::Graph<T>> graph_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/model/model-inl.hpp"
#endif
