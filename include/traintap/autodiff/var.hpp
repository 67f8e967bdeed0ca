#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <utility>

#include "traintap/autodiff/constant.hpp"
#include "traintap/core/error.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/fwd.hpp"

namespace traintap {

namespace detail {
template <class T>
class Recording;
template <class T>
struct TapeNode;
struct VarAccess;
}  // namespace detail

/// An array of numbers in the current step, which remembers how it was computed so that gradients
/// can flow back through it. Losses and layers are functions of `Var`s: you write the value, and
/// the gradient is derived.
///
/// ```cpp
/// const auto relative_error = [](const tt::Var<>& y_true, const tt::Var<>& y_pred) {
///   const tt::Var<> error = tt::abs(y_pred - y_true) / (1 + tt::abs(y_true));
///   std::cout << error << '\n';  // prints real numbers, on every step
///   return tt::mean(error, -1);
/// };
/// ```
///
/// A `Var` is a cheap handle. Using it after its step has ended is an error, so keep its `value()`
/// instead. `T` is `float`, which is the default, or `double`.
///
/// The other side of an operator may be a `Var` of the same step, a `Constant` or a number. Shapes
/// broadcast as in NumPy, except that it is an error to align the batch's rows with another axis.
template <class T>
class Var {
  using Operand = detail::Operand<T>;

 public:
  /// The type of the numbers.
  using Scalar = T;

  /// Makes an empty `Var`. Using it before it is assigned is an error.
  Var() = default;
  Var(const Var&) = default;
  Var& operator=(const Var&) = default;
  // With a destructor, `auto p = tt::probe("p", x);` draws no warning of an unused variable.
  [[gnu::always_inline]] ~Var() {}

  /// The lengths of the axes.
  Shape shape() const;

  /// Returns the numbers, without a copy, as a tensor that stays valid after the step.
  Tensor<T> value() const;

  /// Never compiles. It exists to give a clear error for `if (var)`.
  template <class Used = T>
  explicit operator bool() const {
    static_assert(
        detail::never<Used>,
        "traintap: a Var is many numbers, so it cannot choose a branch. To choose for each "
        "element, use tt::where; to read one number, use value().");
    return false;
  }

  /// Prints `value()`.
  friend std::ostream& operator<<(std::ostream& out, const Var& var) { return out << var.value(); }

  /// Adds element by element.
  friend Var operator+(Operand a, Operand b) { return add(a, b); }
  /// Subtracts element by element.
  friend Var operator-(Operand a, Operand b) { return subtract(a, b); }
  /// Multiplies element by element. For the matrix product, see `matmul`.
  friend Var operator*(Operand a, Operand b) { return multiply(a, b); }
  /// Divides element by element.
  friend Var operator/(Operand a, Operand b) { return divide(a, b); }
  /// Negates each element.
  friend Var operator-(Operand a) { return negate(a); }

  /// Makes this variable refer to the sum. The old value, and any probe of it, stay as they were.
  Var& operator+=(Operand b) { return *this = *this + b; }
  /// Makes this variable refer to the difference. The old value stays as it was.
  Var& operator-=(Operand b) { return *this = *this - b; }
  /// Makes this variable refer to the product. The old value stays as it was.
  Var& operator*=(Operand b) { return *this = *this * b; }
  /// Makes this variable refer to the quotient. The old value stays as it was.
  Var& operator/=(Operand b) { return *this = *this / b; }

  /// Returns 1 where `a` is less than `b`, and 0 elsewhere. No gradient passes through a
  /// comparison. As in NumPy, every comparison with a NaN is false, except `!=`.
  friend Var operator<(Operand a, Operand b) { return less(a, b); }
  /// Returns 1 where `a` is at most `b`, and 0 elsewhere.
  friend Var operator<=(Operand a, Operand b) { return less_equal(a, b); }
  /// Returns 1 where `a` is greater than `b`, and 0 elsewhere.
  friend Var operator>(Operand a, Operand b) { return greater(a, b); }
  /// Returns 1 where `a` is at least `b`, and 0 elsewhere.
  friend Var operator>=(Operand a, Operand b) { return greater_equal(a, b); }
  /// Returns 1 where `a` equals `b`, and 0 elsewhere.
  friend Var operator==(Operand a, Operand b) { return equal(a, b); }
  /// Returns 1 where `a` differs from `b`, and 0 elsewhere.
  friend Var operator!=(Operand a, Operand b) { return not_equal(a, b); }

 private:
  friend detail::VarAccess;

  Var(detail::Recording<T>* recording, detail::TapeNode<T>& node, std::uint64_t generation)
      : recording_(recording), node_(&node), generation_(generation) {}

  static Var negate(const Operand& a);
  static Var add(const Operand& a, const Operand& b);
  static Var subtract(const Operand& a, const Operand& b);
  static Var multiply(const Operand& a, const Operand& b);
  static Var divide(const Operand& a, const Operand& b);
  static Var less(const Operand& a, const Operand& b);
  static Var less_equal(const Operand& a, const Operand& b);
  static Var greater(const Operand& a, const Operand& b);
  static Var greater_equal(const Operand& a, const Operand& b);
  static Var equal(const Operand& a, const Operand& b);
  static Var not_equal(const Operand& a, const Operand& b);

  [[noreturn, gnu::cold]] void throw_unusable() const;

  detail::Recording<T>* recording_ = nullptr;
  detail::TapeNode<T>* node_ = nullptr;
  std::uint64_t generation_ = 0;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/var-inl.hpp"
#endif
