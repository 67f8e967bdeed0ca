#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/loss_checks/argument_traits.hpp"
#include "traintap/detail/support/name_map.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/testing/loss_data.hpp"

namespace traintap {

/// The result of `evaluate_loss`: the values that a hook would have read in a training step with
/// these predictions. It owns them, so it may outlive the arrays that it was computed from.
template <class T = double>
class LossResult : private detail::NameMap<Tensor<T>> {
 public:
  /// Runs `function` and its backward pass on `arrays`. Call `evaluate_loss` instead.
  LossResult(const Loss<T>& function, const std::vector<NamedArray>& arrays);

  /// The number that would be trained on.
  double loss() const;

  /// One unweighted value for each row. It is an error if the loss returned one scalar.
  Tensor<T> sample_loss() const;

  /// The gradient of `loss()` for "y_pred", "y_pred/<output>" or "probe/<name>".
  Tensor<T> gradient(std::string_view name = detail::value_name::y_pred) const;

  /// The value that the loss passed to `probe` under this name.
  Tensor<T> probe(std::string_view name) const;

  /// Any value of the step, by the [name](@ref hooks) that hooks use. An unknown name is an error.
  Tensor<T> tensor(std::string_view name) const;

  /// The names that `tensor` accepts.
  using detail::NameMap<Tensor<T>>::names;
};

/// Runs a loss and its backward pass as the Trainer would, but with no model, and returns a
/// `LossResult`.
///
/// ```cpp
/// const auto loss = [](auto y_true, auto y_pred) {
///   return tt::square(tt::probe("error", y_pred - y_true));
/// };
/// const auto result = tt::evaluate_loss(loss, std::vector{1.0, 2.0}, std::vector{1.5, 2.0});
/// std::cout << result.loss() << result.probe("error") << result.gradient();
/// ```
///
/// All arrays have rows first, and equally many. It computes in float if `y_pred` holds floats, and
/// otherwise in double. `evaluate_loss<double>` chooses the scalar, and so does a loss that is
/// written for only one.
template <class T = void, class F, ArrayLike Predictions>
auto evaluate_loss(F loss, const Array& y_true, const Predictions& y_pred,
                   const LossData& data = {}) {
  using Scalar = decltype(detail::evaluation_scalar<T, F, Predictions>());
  return LossResult<Scalar>(Loss<Scalar>(std::move(loss)),
                            detail::named_arrays(y_true, y_pred, data));
}

/// Evaluates a loss with a weight for each row.
template <class T = void, class F, ArrayLike Predictions, ArrayLike Weights>
auto evaluate_loss(F loss, const Array& y_true, const Predictions& y_pred,
                   const Weights& sample_weight) {
  return evaluate_loss<T>(std::move(loss), y_true, y_pred, {.sample_weight = sample_weight});
}

/// Evaluates a loss on any named fields, as one of several outputs needs:
/// `{{"y_true/box", boxes}, {"y_pred/box", guesses}}`. The default scalar is double.
template <class T = void, class F>
auto evaluate_loss(F loss, const std::vector<NamedArray>& fields) {
  using Scalar = decltype(detail::evaluation_scalar<T, F, Tensor<double>>());
  return LossResult<Scalar>(Loss<Scalar>(std::move(loss)), fields);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/evaluate_loss-inl.hpp"
#endif
