#pragma once

#include <optional>
#include <string>
#include "traintap/core/shape.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// Merges the axes of each row into one, in row-major order. A mask on the input is dropped, with a
/// warning.
template <class T = float>
class Flatten : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Flatten(const LayerOptions& options = {});

  /// The output's length is `any` if one of the input's is.
  Shape build(Build<T>& build) override;
  /// Flattens one batch.
  Var<T> call(const Call<T>& call) const override;
  /// The output has no mask.
  std::optional<Var<T>> compute_mask(const Call<T>& /*call*/,
                                     const Var<T>& /*output*/) const override {
    return std::nullopt;
  }
};

/// Gives each row another shape. Its values keep their row-major order. A mask on the input is
/// dropped, with a warning.
template <class T = float>
class Reshape : public Layer<T> {
 public:
  /// `target` is the shape of one output row. One of its lengths may be `any`, or -1, and is then
  /// inferred from the number of values.
  explicit Reshape(const Shape& target, const LayerOptions& options = {});

  /// Throws if the target is not a valid shape, or does not fit an input of fixed shape.
  Shape build(Build<T>& build) override;
  /// Reshapes one batch, and throws if its rows do not fit the target.
  Var<T> call(const Call<T>& call) const override;
  /// The output has no mask.
  std::optional<Var<T>> compute_mask(const Call<T>& /*call*/,
                                     const Var<T>& /*output*/) const override {
    return std::nullopt;
  }
  /// Returns the target shape as text.
  std::string settings() const override;

  /// Saves the target shape.
  void save_config(State& config) const override;

 private:
  Shape target_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/reshape-inl.hpp"
#endif
