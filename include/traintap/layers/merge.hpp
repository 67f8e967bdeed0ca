#pragma once

#include <optional>
#include <string>

#include "traintap/layers/layer.hpp"

// Layers that merge several inputs into one: `model.add(Add(), {left, right})`.

namespace traintap {

/// The elementwise sum of inputs that all have the same shape.
template <class T = float>
class Add : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Add(const LayerOptions& options = {});

  /// Throws if the inputs differ in rank or in a fixed length.
  Shape build(Build<T>& build) override;
  /// Adds the inputs. It does not broadcast, and throws if their shapes differ in this batch.
  Var<T> call(const Call<T>& call) const override;
  /// A step is real if it is in any of the inputs that have a mask.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
};

/// The options of `Concatenate`.
struct ConcatenateOptions {
  /// The axis to join along. A negative one counts from the end. Axis 0 is the rows, and cannot be
  /// joined.
  Count axis = -1;
  /// If this is empty, the model chooses a name.
  std::string name{};
};

/// Joins its inputs along one axis.
template <class T = float>
class Concatenate : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Concatenate(const ConcatenateOptions& options = {});

  /// Throws if the axis does not exist, or if the inputs differ on any other axis.
  Shape build(Build<T>& build) override;
  /// Joins the inputs in the order in which they were given to the model.
  Var<T> call(const Call<T>& call) const override;
  /// Along the last axis, a step is real if it is in any of the inputs that have a mask. Along
  /// another, the masks are joined as the inputs are, and an input without one is all real.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
  /// Gives the axis.
  std::string settings() const override;

  /// The axis.
  void save_config(State& config) const override;

 private:
  Index axis_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/merge-inl.hpp"
#endif
