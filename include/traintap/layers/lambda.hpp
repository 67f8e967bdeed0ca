#pragma once

#include <functional>
#include <type_traits>
#include <utility>

#include "traintap/layers/layer.hpp"

namespace traintap {

/// Makes a layer of a function that keeps the shape of its input. The gradient is derived, and a
/// mask is passed on.
///
/// ```cpp
/// model.add(tt::Lambda([](auto x) { return x * tt::tanh(tt::softplus(x)); }));
/// ```
///
/// For weights or another shape, subclass `Layer`. To save a model that has a `Lambda`, give the
/// layer a name and pass that to `register_layer`.
template <class T = float>
class Lambda : public Layer<T> {
 public:
  /// `function` takes a `Var<T>` and returns one. The layer keeps it, and calls it only on real
  /// batches, never while the model is being built.
  template <class Function>
    requires(!std::is_base_of_v<Lambda, Function>)
  explicit Lambda(Function function, const LayerOptions& options = {})
      : Layer<T>("lambda", options.name) {
    if constexpr (std::is_invocable_r_v<Var<T>, Function&, Var<T>&>) {
      function_ = std::move(function);
    } else {
      static_assert(
          detail::never<Function>,
          "traintap: Lambda takes a function from a Var to a Var of the same scalar. With "
          "a Model<double>, write Lambda<double>(...).");
    }
  }

  /// Calls the function, and throws if its result does not have the input's shape.
  Var<T> call(const Call<T>& call) const override;

 private:
  std::function<Var<T>(Var<T>&)> function_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/lambda-inl.hpp"
#endif
