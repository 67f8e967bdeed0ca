#pragma once

#include <type_traits>

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

namespace detail {
template <class T>
Var<T> record_maximum(const Operand<T>& a, const Operand<T>& b);
template <class T>
Var<T> record_minimum(const Operand<T>& a, const Operand<T>& b);
template <class T>
Var<T> record_clip(const Operand<T>& x, const Operand<T>& low, const Operand<T>& high);
template <class T>
Var<T> record_clip_to_numbers(const Var<T>& x, T low, T high, SourceLocation where);
template <class T>
Var<T> record_where(const Operand<T>& condition, const Operand<T>& then,
                    const Operand<T>& otherwise);
}  // namespace detail

/// Returns the larger of `a` and `b` for each element, or NaN if either is NaN. They broadcast, and
/// one of them may be a constant or a number. At a tie, each gets half of the gradient.
template <class A, class B, class T = detail::ScalarOf<A, B>>
Var<T> maximum(const A& a, const B& b,
               detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_maximum<T>({a, where}, {b, where});
}

/// Returns the smaller of `a` and `b` for each element, or NaN if either is NaN. They broadcast,
/// and one of them may be a constant or a number. At a tie, each gets half of the gradient.
template <class A, class B, class T = detail::ScalarOf<A, B>>
Var<T> minimum(const A& a, const B& b,
               detail::SourceLocation where = detail::SourceLocation::here()) {
  return detail::record_minimum<T>({a, where}, {b, where});
}

/// Limits `x` to the range from `low` to `high`, each of which may be a `Var`, a constant or a
/// number. The derivative with respect to `x` is 1 in that range, both ends included, and 0 outside
/// it. If both limits are numbers, `low` above `high` is an error.
template <class T, class Low, class High>
Var<T> clip(const Var<T>& x, const Low& low, const High& high,
            detail::SourceLocation where = detail::SourceLocation::here()) {
  if constexpr (std::is_arithmetic_v<Low> && std::is_arithmetic_v<High>) {
    return detail::record_clip_to_numbers(x, static_cast<T>(low), static_cast<T>(high), where);
  } else {
    return detail::record_clip<T>({x, where}, {low, where}, {high, where});
  }
}

/// Returns `then` where `condition` is not 0, and `otherwise` elsewhere. The arguments broadcast,
/// and may be constants or numbers as long as one is a `Var`.
///
/// A NaN in the branch that is not taken reaches neither the result nor the gradient. So
/// `where(isnan(y_true), 0, y_true - y_pred)` leaves out missing targets.
template <class Condition, class Then, class Otherwise,
          class T = detail::ScalarOf<Condition, Then, Otherwise>>
Var<T> where(const Condition& condition, const Then& then, const Otherwise& otherwise,
             detail::SourceLocation caller = detail::SourceLocation::here()) {
  return detail::record_where<T>({condition, caller}, {then, caller}, {otherwise, caller});
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/selection-inl.hpp"
#endif
