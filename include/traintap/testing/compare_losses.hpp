#pragma once

#include <optional>
#include <type_traits>

#include "traintap/core/report.hpp"
#include "traintap/detail/loss_checks/plain_reference.hpp"
#include "traintap/losses/loss.hpp"
#include "traintap/testing/check_loss_options.hpp"

namespace traintap {

namespace detail {
template <class T, class U>
Report compare_erased_losses(const Loss<T>& loss, const Loss<U>& reference, bool has_gradient,
                             const CheckLossOptions& options, std::optional<double> tolerance);
}

/// Compares a loss with a reference implementation, in its value, each row's value and its
/// gradient. It uses the batches that `check_loss` generates from the same options.
///
/// ```cpp
/// const auto mine = [](auto y_true, auto y_pred) {
///   return tt::sum(tt::abs(y_true - y_pred), -1);
/// };
/// // This reports a factor of 3, since the reference takes the mean and not the sum.
/// std::cout << tt::compare_losses(mine, tt::MeanAbsoluteError(), {.shape = {3}});
/// ```
///
/// The reference is any loss, such as a built-in one or the result of `with_autograd`. It may also
/// be a plain function of two Eigen matrices or tensors, with declared types, that returns one
/// number or one for each row. Its gradient is then estimated, unless it returns that too, as for
/// `with_gradient`.
///
/// These are its findings:
///
/// - "differs by a factor": one is a multiple of the other, as a sum is of a mean. The factor may
///   follow the number of rows.
/// - "differs by a constant": the gradients agree, and the values are a fixed distance apart.
/// - "values differ" or "gradients differ": any other difference, with an input that shows it.
/// - "not finite": the loss is NaN or infinite where the reference is not.
/// - "does not run": the loss throws where the reference does not, or the reference always throws.
/// - "nothing to check": the reference is never finite.
///
/// Batches on which the reference fails or is not finite are left out, and so are the gradients at
/// a kink. Two different guards against log(0) count as a difference, and a note then says that the
/// losses agree at ordinary points.
///
/// `tolerance` is relative. By default it is 1e-5, or 1e-3 if either loss is written for float
/// alone. For errors or logits beyond 8 it is at least 1e-2, because two ways of writing one
/// formula lose different digits there.
template <class F, class Reference>
Report compare_losses(F loss, Reference reference, const CheckLossOptions& options = {},
                      std::optional<double> tolerance = {}) {
  const auto theirs = detail::as_loss(reference);
  using Theirs = std::remove_const_t<decltype(theirs)>;
  using T = detail::ScalarFor<F, detail::ScalarFor<Theirs, double>>;
  return detail::compare_erased_losses(Loss<T>(loss), Loss<detail::ScalarFor<Theirs, T>>(theirs),
                                       !detail::GivesOnlyValues<Reference>, options, tolerance);
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/testing/compare_losses-inl.hpp"
#endif
