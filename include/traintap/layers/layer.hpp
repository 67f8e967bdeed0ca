#pragma once

#include <optional>
#include <string>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/core/state.hpp"
#include "traintap/layers/build.hpp"
#include "traintap/layers/call.hpp"

namespace traintap {

/// The options of a layer that has only a name.
struct LayerOptions {
  /// The layer's name in its model. If it is empty, the model chooses one, such as "dropout_1".
  std::string name{};
};

/// The base class of every layer. Subclass it for a layer that has weights or changes the shape.
/// For any other, `Lambda` is enough.
///
/// ```cpp
/// // Squared distances to learned centers.
/// class Distances : public tt::Layer<> {
///  public:
///   explicit Distances(int count) : Layer("distances"), count_(count) {}
///
///   tt::Shape build(Build& build) override {
///     if (build.input_shape().rank() != 1) build.fail("it needs flat rows. Add a Flatten.");
///     centers_ = build.add_weight("centers", {count_, build.features()});
///     return {count_};
///   }
///
///   tt::Var<> call(const Call& call) const override {
///     const tt::Var<> x = tt::reshape(call.input(), {call.rows(), 1, -1});
///     return tt::sum(tt::square(x - call.weight(centers_)), -1);
///   }
///
///  private:
///   int count_;
///   const tt::Weight<>* centers_ = nullptr;
/// };
/// ```
///
/// `build` sees only shapes, and `call` sees only real batches. `call` is const: a layer keeps
/// nothing from a step, so that one model can predict on several threads. To save a model with a
/// layer of your own, override `save_config` and call `register_layer`.
template <class T = float>
class Layer {
 public:
  /// `float` or `double`.
  using Scalar = T;
  /// The argument of `build`.
  using Build = traintap::Build<T>;
  /// The argument of `call`.
  using Call = traintap::Call<T>;

  virtual ~Layer() = default;

  /// Checks the input shapes, makes the weights and returns the shape of one output row. It runs
  /// each time the layer is added or reused, and never sees data. The default takes one input and
  /// keeps its shape.
  virtual Shape build(Build& build);

  /// Computes the output for one batch. The gradient is derived from the operations that it uses.
  virtual Var<T> call(const Call& call) const = 0;

  /// Returns the mask of the `output` that `call` has just returned, or nothing. A mask is 1 for
  /// each real step and 0 for padding, and has the output's shape without its last axis. The
  /// default passes on the first input's mask if that has this shape. If a layer neither reads its
  /// input's mask nor returns one, there is a warning.
  virtual std::optional<Var<T>> compute_mask(const Call& call, const Var<T>& output) const;

  /// Describes the options that change the result without changing a shape or a weight. Checkpoints
  /// and weights files store this text. A run resumes only if it is the same, and
  /// `Model::load_weights` warns if it differs. The default is empty.
  virtual std::string settings() const;

  /// Stores the entries from which the function given to `register_layer` can make this layer
  /// again. The layer's name, its weights and their penalties are saved in any case. The default
  /// stores nothing.
  virtual void save_config(State& config) const;

  /// The stem of default names: "dense" gives "dense", "dense_1" and so on.
  const std::string& kind() const { return kind_; }
  /// The name that the user gave, or an empty string if the model should choose one.
  const std::string& requested_name() const { return name_; }
  /// Whether the layer is trainable when it is added. `Model::set_trainable` can change that later.
  bool starts_trainable() const { return trainable_; }
  /// The name that the layer gave to `declare_activation`, or an empty string.
  const std::string& declared_activation() const { return activation_name_; }

 protected:
  /// The arguments become `kind()`, `requested_name()` and `starts_trainable()`.
  explicit Layer(std::string kind = "layer", std::string name = "", bool trainable = true);

  /// Names the activation that `call` applies last, spelled as in `Activation`, such as "relu".
  /// Call it in the constructor. Hooks see it in the layer's `LayerDescription`, and `Diagnosis`
  /// uses it to look for dead or saturated units.
  void declare_activation(const std::string& name) { activation_name_ = name; }

  /// Copying and moving are protected, so that a subclass cannot be sliced.
  Layer(const Layer&) = default;
  Layer(Layer&&) noexcept = default;
  Layer& operator=(const Layer&) = default;
  Layer& operator=(Layer&&) noexcept = default;

 private:
  std::string kind_;
  std::string name_;
  bool trainable_;
  std::string activation_name_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/layer-inl.hpp"
#endif
