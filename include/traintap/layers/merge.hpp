#pragma once

#include <optional>
#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// Adds up several inputs, element by element. Unlike in Keras, they must all have the same shape.
/// This is a residual connection:
///
/// ```cpp
/// const tt::Node in = model.input({8});
/// const tt::Node change = model.add(tt::Dense(8));
/// model.add(tt::Add(), {in, change});
/// ```
template <class T = float>
class Add : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Add(const LayerOptions& options = {});

  /// Throws if the inputs differ in rank or in a fixed length.
  Shape build(Build<T>& build) override;
  /// Adds the inputs. It does not broadcast, and throws if their shapes differ in this batch.
  Var<T> call(const Call<T>& call) const override;
  /// Counts a step as real if it is real in any of the inputs that have a mask.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
};

/// The options of `Concatenate`.
struct ConcatenateOptions {
  /// The axis to join along. A negative one counts from the end. Axis 0 is the rows, and cannot be
  /// joined.
  Count axis = -1;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Joins several inputs along one axis, which is the last by default. They must agree on all other
/// axes.
///
/// ```cpp
/// const tt::Node left = model.input("left", {3});
/// const tt::Node right = model.input("right", {5});
/// model.add(tt::Concatenate(), {left, right});  // rows of shape (8)
/// ```
template <class T = float>
class Concatenate : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Concatenate(const ConcatenateOptions& options = {});

  /// Throws if the axis does not exist, or if the inputs differ on any other axis.
  Shape build(Build<T>& build) override;
  /// Joins the inputs in the order in which they were given to the model.
  Var<T> call(const Call<T>& call) const override;
  /// When joining along the last axis, counts a step as real if it is real in any of the inputs
  /// that have a mask. Along another axis, the masks are joined as the inputs are, and all steps of
  /// an input without a mask are real.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
  /// Returns the axis as text.
  std::string settings() const override;

  /// Saves the axis.
  void save_config(State& config) const override;

 private:
  Index axis_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/merge-inl.hpp"
#endif
