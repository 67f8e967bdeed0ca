#pragma once

#include <utility>
#include <vector>

#include "traintap/layers/layer.hpp"
#include "traintap/testing/check_gradient.hpp"

namespace traintap {

namespace detail {
template <class T>
Report check_layer_gradient(Layer<T>& layer, const std::vector<Array>& inputs,
                            const GradientOptions& options);
}

/// Compares a layer's gradients, for its inputs and its weights, with finite differences. It builds
/// the layer for these inputs, which have rows first.
///
/// An input that the layer takes only as whole numbers is left out. Use a `Layer<double>`, since
/// float allows only a loose check.
template <detail::AnyLayer L>
Report check_gradient(L layer, const std::vector<Array>& inputs,
                      const GradientOptions& options = {}) {
  return detail::check_layer_gradient<typename L::Scalar>(layer, inputs, options);
}

/// Checks the gradients of a layer that has one input.
template <detail::AnyLayer L, ArrayLike Input>
Report check_gradient(L layer, const Input& input, const GradientOptions& options = {}) {
  return check_gradient(std::move(layer), std::vector<Array>{input}, options);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/check_layer_gradient-inl.hpp"
#endif
