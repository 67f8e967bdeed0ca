#pragma once

#include <utility>

#include "traintap/detail/losses/loss_with_gradient.hpp"

namespace traintap {

/// Makes a loss of plain Eigen code that computes its own gradient, to train on or to check.
///
/// ```cpp
/// using Matrix = Eigen::MatrixXd;
/// const auto loss = tt::with_gradient([](const Matrix& y_true, const Matrix& y_pred) {
///   const Matrix error = y_pred - y_true;
///   const auto count = static_cast<double>(error.size());
///   return std::pair(error.squaredNorm() / count, Matrix(2 * error / count));
/// });
/// ```
///
/// `function(y_true, y_pred)` receives Eigen matrices, with one row for each row of the batch and
/// the other axes merged into the columns, or `Tensor`s if it declares those. It may declare them
/// in `float` or `double`, or as `auto` for the model's scalar.
///
/// It returns a `std::pair` of the loss and its gradient with respect to y_pred. The loss is one
/// number for the batch, or a vector with one for each row. In the second case, each row of the
/// gradient holds the derivatives of that row's loss, and sample weights work. Return matrices
/// rather than Eigen expressions, which would outlive the function's variables. Such a loss
/// allocates memory on every step.
template <class F>
detail::WithGradient<F> with_gradient(F function) {
  return detail::WithGradient<F>(std::move(function));
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/with_gradient-inl.hpp"
#endif
