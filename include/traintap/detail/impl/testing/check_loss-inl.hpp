#pragma once

#include "traintap/testing/check_loss.hpp"

#include "traintap/detail/loss_checks/examination.hpp"

namespace traintap::detail {

/// The first of the losses is the one in the most precise scalar.
template <class... T>
Report check_erased_loss(const CheckLossOptions& options, const Loss<T>&... in_each_scalar) {
  return examine_loss({LossRunner::of(in_each_scalar)...}, options);
}

}  // namespace traintap::detail
