#pragma once

#include <type_traits>

#include "traintap/core/report.hpp"
#include "traintap/detail/loss_checks/argument_traits.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/testing/check_gradient.hpp"
#include "traintap/testing/check_loss_options.hpp"

namespace traintap {

namespace detail {
template <class... T>
Report check_erased_loss(const CheckLossOptions& options, const Loss<T>&... in_each_scalar);
}

/// Looks for common mistakes in a loss function, without a model or data.
///
/// ```cpp
/// const auto distance = [](auto y_true, auto y_pred) {
///   return tt::sqrt(tt::sum(tt::square(y_true - y_pred), -1));
/// };
/// std::cout << tt::check_loss(distance);  // The gradient is NaN where y_pred equals y_true.
/// ```
///
/// It generates batches for the task, from mild errors to errors of 1000, and also batches whose
/// rows are all of one kind. Each `LossFault` that it finds comes with a small input that shows it
/// and, for a NaN, the operation and the line where that began. A loss that throws on every batch
/// gets the finding "does not run".
///
/// Read the notes too, because many wrong formulas are sound losses for another purpose. They say
/// what a perfect answer costs, whether the loss is symmetric, how it grows and where it goes flat.
/// For regression and binary rows of up to 256 elements they also name the best constant
/// prediction, which is what a model learns for inputs that it cannot distinguish. A loss with
/// `over_batch` gets no notes on its form.
///
/// The checks take samples, so a pass is no proof. They have these limits:
///
/// - A loss with `auto` arguments is tried in double and in float, and must compile for both. One
///   that is declared for one scalar is tried in that alone.
/// - If y_true and y_pred differ in shape, the right answer is unknown, and answers are not
///   compared. The same holds with `over_batch` and extra fields.
/// - Regression generates targets of either sign and 0, so give counts or amounts as a `sample`. It
///   always tries negative predictions, so a loss for positive ones must guard against them or skip
///   `LossFault::not_finite`.
/// - A wrong factor on y_pred looks like a link function, and shows only in the notes.
/// - A class with weight 0 counts as rewarding wrong answers.
/// - libtorch's `detach` counts as a wrong gradient, though `stop_gradient` does not.
/// - It takes one y_pred. With several outputs, check each one's loss.
template <class F>
Report check_loss(const F& loss, const CheckLossOptions& options = {}) {
  using Function = std::decay_t<F>;
  if constexpr (detail::computes_in<Function, double>() && detail::computes_in<Function, float>()) {
    return detail::check_erased_loss(options, Loss<double>(loss), Loss<float>(loss));
  } else {
    return detail::check_erased_loss(options, Loss<detail::ScalarFor<Function, double>>(loss));
  }
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/check_loss-inl.hpp"
#endif
