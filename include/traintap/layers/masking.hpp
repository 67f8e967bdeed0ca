#pragma once

#include <optional>
#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `Masking`.
struct MaskingOptions {
  /// The number that the padding consists of. It may be NaN.
  double mask_value = 0;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Marks a step as padding if all of its features equal `mask_value`, and sets them to 0. Later
/// layers, the loss and the metrics then leave that step out.
///
/// ```cpp
/// model.input({tt::any, 3});
/// model.add(tt::Masking({.mask_value = -1}));
/// model.add(tt::GRU(16));
/// ```
///
/// For sequences of ids, set `mask_zero` on the `Embedding` instead.
template <class T = float>
class Masking final : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Masking(const MaskingOptions& options = {});

  /// Keeps the shape, and throws unless a row has steps and features.
  Shape build(Build<T>& build) override;
  /// Returns the input, with zeros in the steps that are padding.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the mask that `call` found for `output`: 0 for padding, and 1 for the other steps.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
  /// Returns the mask value as text.
  std::string settings() const override;
  /// Saves the mask value.
  void save_config(State& config) const override;

 private:
  double mask_value_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/masking-inl.hpp"
#endif
