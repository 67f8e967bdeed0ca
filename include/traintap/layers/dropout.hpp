#pragma once

#include <string>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// While training, sets each value to zero with probability `rate`, and divides the others by
/// 1 - `rate` so that the expected value is unchanged. Outside training it returns its input.
template <class T = float>
class Dropout : public Layer<T> {
 public:
  /// `rate` must be at least 0 and below 1.
  explicit Dropout(double rate, const LayerOptions& options = {});

  /// Checks the rate. The output has the input's shape.
  Shape build(Build<T>& build) override;
  /// Chooses the values to drop with `Call::random`, so a replayed step drops the same ones.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the rate as text.
  std::string settings() const override;
  /// Saves the rate.
  void save_config(State& config) const override;

 private:
  double rate_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/dropout-inl.hpp"
#endif
