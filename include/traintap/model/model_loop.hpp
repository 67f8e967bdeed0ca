#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/hooks/loop.hpp"

namespace traintap {

template <class T>
class Model;

namespace detail {
template <class T>
class Graph;
}

/// Lets hooks read a model's weights and whatever a tape has recorded, by name and without copies,
/// in a training step of your own. They can also set weights and gradients.
///
/// Pass its address to `Hooks` as the option `loop`, and call `hooks.begin_batch(batch.row_ids)`
/// after `Model::feed`.
template <class T = float>
class ModelLoop : public Loop<T> {
 public:
  /// Serves a step that uses `Model::feed` and `Model::forward`. The model and the tape must
  /// outlive this object.
  ModelLoop(Model<T>& model, Tape<T>& tape);
  /// Serves a const model, whose weights hooks cannot set.
  ModelLoop(const Model<T>& model, Tape<T>& tape);
  /// Serves a step that runs its models with `Model::apply`. Hooks read the weights of all those
  /// models, and can set their gradients. A `Diagnosis` takes them for one chain that should all
  /// learn, so run a model that only supplies targets with `predict`.
  explicit ModelLoop(Tape<T>& tape);

  /// Returns a weight of the model, a named value of the step, or the gradient of either. The
  /// values "row_gradient_norm", "gradient_noise_scale" and "grad/x" are computed on demand, so the
  /// first request must come before the update, and `names` does not list them.
  std::optional<Tensor<T>> find(std::string_view name) override;
  /// Lists the step's values, the weights, and the gradients that can be read by now.
  std::vector<std::string> names() override;
  /// Returns a hash of `names()`, without making the list.
  std::uint64_t names_stamp() override;
  /// Describes the model's layers.
  std::vector<LayerDescription> describe_layers() override;
  /// Describes the model's outputs, and what a built-in loss expects of each.
  std::vector<OutputDescription> describe_outputs() override;
  /// Replaces a weight, or the gradient of a trainable one.
  void set(std::string_view name, const Array& value) override;
  /// Searches the tape for the operation or the input that first gave a NaN or an infinity.
  std::optional<NonFinite> first_non_finite() override;

 private:
  detail::TapeNode<T>* find_node(std::string_view name) const;
  void set_gradient(std::string_view name, const Array& value);

  const detail::Graph<T>& graph_;
  Tape<T>& tape_;
  Model<T>* writable_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/model/model_loop-inl.hpp"
#endif
