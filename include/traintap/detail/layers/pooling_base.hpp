#pragma once

#include <optional>
#include <string>

#include "traintap/detail/layers/sliding_window.hpp"
#include "traintap/detail/support/pooled.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap::detail {

// Whether a layer takes the maximum or the mean. detail/ops/pool.hpp defines it.

/// The base of the pooling layers that have a window. Its bodies are in pooling-inl.hpp.
template <class T, Pooled rule>
class PoolingBase : public Layer<T> {
 public:
  Shape build(Build<T>& build) override;
  Var<T> call(const Call<T>& call) const override;
  /// A window mixes real steps with padding, so there is no mask.
  std::optional<Var<T>> compute_mask(const Call<T>& /*call*/,
                                     const Var<T>& /*output*/) const override {
    return std::nullopt;
  }
  std::string settings() const override;
  void save_config(State& config) const override;

 protected:
  PoolingBase(const char* kind, const std::string& name, const SlidingWindow& sliding);

 private:
  SlidingWindow sliding_;
};

}  // namespace traintap::detail
