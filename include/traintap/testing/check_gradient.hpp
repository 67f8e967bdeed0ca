#pragma once

#include <utility>
#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/detail/loss_checks/argument_traits.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/testing/gradient_options.hpp"
#include "traintap/testing/loss_data.hpp"

namespace traintap {

namespace detail {
template <class T>
Report check_erased_gradient(const Loss<T>& loss, const std::vector<NamedArray>& fields,
                             const GradientOptions& options);
}

/// Compares the gradient of a loss with finite differences, for "y_pred" or each "y_pred/<output>"
/// among the fields.
///
/// The report names the worst entry, whether it passes or not. Its findings are "wrong gradient",
/// "not finite" and "nothing to check". Near a kink an entry is judged loosely, and one without
/// finite values on both sides is left out. Finite differences see through `stop_gradient` here, so
/// a dependence that it hides shows as a mismatch.
///
/// The check computes in double, or more loosely in float if the loss is written for float alone.
/// It is an error unless all fields have the same number of rows.
template <detail::NotLayerOrModel F>
Report check_gradient(F loss, const std::vector<NamedArray>& fields,
                      const GradientOptions& options = {}) {
  return detail::check_erased_gradient(Loss<detail::ScalarFor<F, double>>(std::move(loss)), fields,
                                       options);
}

/// Checks the gradient of a loss that reads only `y_true` and `y_pred`, both with rows first.
template <detail::NotLayerOrModel F>
Report check_gradient(F loss, const Array& y_true, const Array& y_pred,
                      const GradientOptions& options = {}) {
  return check_gradient(std::move(loss), detail::named_arrays(y_true, y_pred, {}), options);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/check_gradient-inl.hpp"
#endif
