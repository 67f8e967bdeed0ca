#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/autodiff/weight.hpp"
#include "traintap/core/error.hpp"
#include "traintap/core/random.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/layers/initializers.hpp"

namespace traintap {

namespace detail {
struct BuildAccess;
template <class T>
class StoredWeights;
}  // namespace detail

/// The options of `Build::add_weight`.
struct WeightOptions {
  /// Makes the weight's initial value.
  Initializer initializer = GlorotUniform();
  /// The penalty that the weight adds to the loss while it is trainable. None by default.
  Regularizer regularizer{};
  /// False for a weight that gets no gradient, such as a moving mean. The layer changes such a
  /// weight itself, with `Call::stage`.
  bool learned = true;
};

/// What `Layer::build` receives when the layer is added to a model. Every shape here is that of one
/// row, without the batch axis, and may hold `any` for a length that differs between batches. Only
/// the library makes this object, so its constructor is not part of the stable API.
template <class T = float>
class Build {
 public:
  /// The weights of one layer, which the model owns.
  using Weights = std::vector<std::unique_ptr<Weight<T>>>;

  /// The model calls this constructor. `weights` must outlive the object. It is empty, unless the
  /// layer is shared and has been built before.
  Build(std::string layer, std::vector<Shape> input_shapes, const Random& random, Weights& weights);

  /// The row shape of each input.
  const std::vector<Shape>& input_shapes() const { return input_shapes_; }

  /// The row shape of the only input. Throws if the layer has several.
  Shape input_shape() const;

  /// The length of the only input's last axis. Throws if that length is `any`.
  Index features() const;

  /// Makes the weight `<layer>/<name>`, which lives as long as the model. Keep the pointer for
  /// `Call::weight`. When a shared layer is built again, this returns the existing weight, and
  /// throws if its shape is not `shape`.
  const Weight<T>* add_weight(std::string_view name, const Shape& shape,
                              const WeightOptions& options = {});

  /// Throws an `Error` whose message is the layer's name and then the printed `parts`.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    throw_error(detail::str_cat(parts...));
  }

 private:
  friend detail::BuildAccess;

  /// The words with which an error names the layer.
  std::string label() const;
  [[noreturn]] void throw_error(const std::string& message) const;
  Tensor<double> first_value(std::string_view name, const Shape& shape,
                             const WeightOptions& options) const;

  std::string layer_;
  std::vector<Shape> input_shapes_;
  Random random_;
  Weights& weights_;
  /// Null, or where the weights come from in place of their initializers.
  const detail::StoredWeights<T>* stored_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/build-inl.hpp"
#endif
