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
  /// Determines the initial weights, the order in which `fit` shuffles the rows, and dropout. The
  /// same seed gives the same run, and no global random state is used.
  Count seed = 0;
  /// The name under which `Model::apply` puts the model's values. It cannot contain '/' or ':'.
  /// Models without a name are called "model", "model_1" and so on, in the order of their first use
  /// in a step.
  std::string name{};
};

/// A graph of layers with named inputs. Declare the shape of one input row, and then add the
/// layers:
///
/// ```cpp
/// tt::Model model({.seed = 7});
/// model.input({28, 28, 1});
/// model.add(tt::Conv2D(32, 3, {.activation = tt::Activation::relu}));
/// model.add(tt::MaxPooling2D());
/// model.add(tt::Flatten());
/// model.add(tt::Dense(10, {.activation = tt::Activation::softmax, .name = "out"}));
/// std::cout << model.summary();
/// ```
///
/// `input` and `add` return a `Node`, with which you can build branches, shared layers and several
/// outputs:
///
/// ```cpp
/// const tt::Node left = model.input("left", {tt::any, 8});
/// const tt::Node right = model.input("right", {tt::any, 8});
/// const tt::Node a = model.add(tt::GRU(16, {.name = "encoder"}), left);
/// const tt::Node b = model.reuse("encoder", right);
/// const tt::Node both = model.add(tt::Concatenate(), {a, b});
/// model.set_outputs({model.add(tt::Dense(1, {.name = "same"}), both),
///                    model.add(tt::Dense(5, {.name = "topic"}), both)});
/// ```
///
/// A `Trainer` trains the model. `T` is `float` or `double`, and the layers, the data and the
/// optimizer must have the same type, as in `Dense<double>(5)`.
///
/// A model holds weights and nothing of any step. So its const members, such as `predict`, may run
/// inside a hook, and on several threads at once as long as no other thread trains the model.
template <class T = float>
class Model {
  static_assert(std::same_as<T, float> || std::same_as<T, double>,
                "traintap: a Model's scalar is float or double.");

 public:
  /// Makes an empty model with seed 0.
  Model();
  /// Makes an empty model. Call `input`, and then `add` its layers.
  explicit Model(const ModelOptions& options);
  /// A model can be moved, though not while a Trainer borrows it, and cannot be copied.
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// Adds an input. `shape` is that of one row, with `any` for a length that differs between
  /// batches. The last axis of an input to a layer with weights must be fixed, except for an
  /// `Embedding`.
  Node input(const Shape& shape);
  /// Adds a named input. With several inputs, the data's field for this one is "x/<name>".
  Node input(std::string_view name, const Shape& shape);

  /// Adds a layer after the last node, and returns its node. The last node is the model's output,
  /// unless `set_outputs` chooses others. The shapes and options are checked at once. If they do
  /// not fit, this throws an error that names the layer, and leaves the model as it was.
  template <class L>
  Node add(L layer) {
    return add(std::move(layer), last());
  }
  /// Adds a layer whose input is `source`.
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
  /// Applies a layer that has several inputs once more, with the same weights.
  Node reuse(std::string_view layer, const std::vector<Node>& sources);

  /// Chooses the outputs. Several outputs are named after their layers: hooks read
  /// `y_pred/<layer>`, and the data's targets are the fields `y_true/<layer>`.
  void set_outputs(const std::vector<Node>& nodes);

  /// Freezes a layer, or lets it train again, from the next step on. A frozen layer keeps its
  /// weights, and uses its moving statistics in training too. It cannot be called from inside a
  /// hook of this model.
  void set_trainable(std::string_view layer, bool trainable);

  /// The seed that the model was made with.
  Index seed() const;
  /// Returns a table of the layers, their output shapes and their numbers of parameters.
  std::string summary() const;
  /// The names of the layers that are outputs.
  std::vector<std::string> output_names() const;

  /// The name of each weight, as `<layer>/<weight>`, in the order of the layers.
  std::vector<std::string> weight_names() const;
  /// Returns a weight such as "hidden/kernel". Weights have Keras's names, shapes and gate order.
  Tensor<T> weight(std::string_view name) const;
  /// Replaces a weight with an array of its shape.
  void set_weight(std::string_view name, const Array& value);
  /// Returns all weights, for `Optimizer::update`. The list is valid until the graph changes.
  std::span<Weight<T>* const> weights();

  /// Writes the whole model to one safetensors file, which `load_model` reads. The file is replaced
  /// atomically. It holds the graph, each layer's settings, the weights and their penalties, which
  /// layers are frozen, and the seed. It does not hold the optimizer; for that, use
  /// `CheckpointOptions`.
  ///
  /// A layer that is not built in must have been given to `register_layer`. Nothing is written if a
  /// layer would be loaded with other weights, another output shape or other settings.
  void save(const std::filesystem::path& path, const SaveOptions& options = {}) const;
  /// Writes the weights to a safetensors file, which is replaced atomically. It has one tensor for
  /// each `<layer>/<weight>`, in Keras's layouts.
  void save_weights(const std::filesystem::path& path) const;
  /// Reads the weights from a weights file, a saved model or a checkpoint. If names or shapes
  /// differ, the error lists them all, and nothing changes. It warns if the file's layers had other
  /// settings, such as another activation.
  void load_weights(const std::filesystem::path& path);
  /// Reads weights as the other overload does. With `partial` it loads those that fit, as for
  /// fine-tuning, and returns the names of the others.
  ///
  /// ```cpp
  /// const auto skipped = model.load_weights("pretrained.safetensors", {.partial = true});
  /// for (const std::string& name : skipped.in_model) std::cout << name << " starts afresh\n";
  /// ```
  SkippedWeights load_weights(const std::filesystem::path& path, const LoadWeightsOptions& options);

  /// Returns the output for each row of `x`. Dropout is off, and batch normalization uses its
  /// moving statistics.
  [[gnu::always_inline]] xt::xarray<T> predict(const Array& x,
                                               const PredictOptions<T>& options = {}) const {
    return predictions(x, options).xarray();
  }
  /// Returns the output for each row of a dataset, which is how a model with several inputs gets
  /// them. If a masked output has more steps in some batches than in others, the shorter ones are
  /// padded with zeros.
  [[gnu::always_inline]] xt::xarray<T> predict(const Dataset<T>& data,
                                               const PredictOptions<T>& options = {}) const {
    return predictions(data, options).xarray();
  }

  /// Returns all outputs from one pass, in the order of `output_names`. It ignores the option
  /// `output`.
  std::vector<Tensor<T>> predict_all(const Array& x, const PredictOptions<T>& options = {}) const;
  /// Returns all outputs for a dataset.
  std::vector<Tensor<T>> predict_all(const Dataset<T>& data,
                                     const PredictOptions<T>& options = {}) const;

  /// Runs the layers on any value of the step, and returns the first output. So models can feed
  /// each other, and one model can run several times in a step:
  ///
  /// ```cpp
  /// const auto train_generator = [](tt::Model<>& generator, const tt::Model<>& critic,
  ///                                 const tt::Tensor<>& noise, tt::Adam<>& adam) {
  ///   tt::Tape tape;
  ///   tape.begin({.training = true, .step = adam.iterations()});
  ///   const tt::Var<> logit = critic.apply(tape, generator.apply(tape, tape.input(noise)));
  ///   tape.backward(tt::mean(tt::softplus(-logit)));
  ///   adam.update(generator.weights(), tape);
  /// };
  /// ```
  ///
  /// A mask goes along with its value. With `ModelLoop(tape)`, hooks read the results as
  /// `output/<model>/<layer>` and the weights as `weight/<model>/<layer>/<weight>`. If the step
  /// applies the model again, those results are under `output/<model>:1`, and so on.
  ///
  /// Penalties and the terms of `Call::add_loss` are added only by a `Loss`. To use one after
  /// `apply`, name "y_pred" and "y_true" with `Tape::name`.
  Var<T> apply(Tape<T>& tape, const Var<T>& input) const;
  /// Runs the layers on one value for each input, in the order in which the inputs were added.
  Var<T> apply(Tape<T>& tape, const std::vector<Var<T>>& inputs) const;
  /// Runs the layers as `apply` does, and returns all outputs, in the order of `output_names`.
  std::vector<Var<T>> apply_all(Tape<T>& tape, const std::vector<Var<T>>& inputs) const;

  /// Checks a batch against the model's inputs, and puts its fields on the tape under their names.
  /// `Tape` shows a whole training step.
  ///
  /// If a second call in one step replaces an input by other rows, the earlier batch's targets,
  /// sample weights and extra fields are dropped, and the loss needs a new `forward`. A call with
  /// the same rows, or with other inputs, adds to what is there.
  void feed(Tape<T>& tape, const Batch<T>& batch) const;
  /// Runs the layers on the tape's newest "x", or on `x/<input>` if the model has several inputs,
  /// and returns the first output. It names each layer's result `output/<layer>`, and the model's
  /// output "y_pred", or `y_pred/<layer>` if there are several.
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
