#pragma once

#include <optional>
#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `Masking`.
struct MaskingOptions {
  /// The number that padding is made of. It may be NaN.
  double mask_value = 0;
  /// If this is empty, the model chooses a name.
  std::string name{};
};

/// Marks a step as padding if all of its features equal `mask_value`. Later layers, the loss and
/// the metrics then leave that step out.
template <class T = float>
class Masking final : public Layer<T> {
 public:
  /// The layer has no weights.
  explicit Masking(const MaskingOptions& options = {});

  /// Keeps the shape, and throws unless a row has steps and features.
  Shape build(Build<T>& build) override;
  /// The input, with zeros in the steps that are padding.
  Var<T> call(const Call<T>& call) const override;
  /// 0 for each step that is padding, and 1 for the others.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
  /// The mask value.
  std::string settings() const override;
  /// The mask value.
  void save_config(State& config) const override;

 private:
  double mask_value_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/masking-inl.hpp"
#endif
