#pragma once

#include <type_traits>
#include <vector>

#include "traintap/model/model.hpp"
#include "traintap/testing/check_layer_gradient.hpp"

namespace traintap {

/// Compares the gradients of all trainable weights with finite differences, through the same
/// passes that the Trainer runs. `fields` is one batch, named as in a dataset: "x", "y_true" and so
/// on. The model is left as it was. Use a `Model<double>`, since float allows only a loose check.
template <class T>
Report check_gradient(Model<T>& model, const std::type_identity_t<Loss<T>>& loss,
                      const std::vector<NamedArray>& fields, const GradientOptions& options = {});

/// Checks the gradients of a model with one input and one output. `x` and `y` have rows first.
template <class T>
Report check_gradient(Model<T>& model, const std::type_identity_t<Loss<T>>& loss, const Array& x,
                      const Array& y, const GradientOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/check_model_gradient-inl.hpp"
#endif
