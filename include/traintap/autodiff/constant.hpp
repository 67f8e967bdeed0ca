#pragma once

#include <initializer_list>
#include <ostream>

#include "traintap/core/tensor.hpp"

namespace traintap {

/// Fixed numbers, such as class weights, for use in a loss or a layer. Make one with `constant`. It
/// belongs to no step, so it can be kept and reused. It has no row axis and gets no gradient, and
/// like a plain number it can be combined with any `Var`.
///
/// ```cpp
/// const auto weighted = [factors = tt::constant({1, 1, 5})](auto y_true, auto y_pred) {
///   return tt::mean(factors * tt::square(y_true - y_pred), -1);
/// };
/// ```
class Constant {
 public:
  /// Copies any array. The numbers are kept as `double`.
  explicit Constant(const Array& values) : values_(values) {}

  /// The lengths of the axes.
  Shape shape() const { return values_.shape(); }

  /// The numbers.
  Tensor<double> value() const { return values_; }

  /// Negates each element.
  friend Constant operator-(const Constant& a) { return a.times(-1); }
  /// Adds a number to each element.
  friend Constant operator+(const Constant& a, double b) { return a.plus(b); }
  /// Subtracts a number from each element.
  friend Constant operator-(const Constant& a, double b) { return a.plus(-b); }
  /// Multiplies each element by a number.
  friend Constant operator*(const Constant& a, double b) { return a.times(b); }
  /// Divides each element by a number.
  friend Constant operator/(const Constant& a, double b) { return a.divided_by(b); }
  /// Adds each element to a number.
  friend Constant operator+(double a, const Constant& b) { return b.plus(a); }
  /// Subtracts each element from a number.
  friend Constant operator-(double a, const Constant& b) { return (-b).plus(a); }
  /// Multiplies a number by each element.
  friend Constant operator*(double a, const Constant& b) { return b.times(a); }
  /// Divides a number by each element.
  friend Constant operator/(double a, const Constant& b) { return b.dividing(a); }

  /// Prints `value()`.
  friend std::ostream& operator<<(std::ostream& out, const Constant& a) { return out << a.values_; }

 private:
  Constant plus(double number) const;
  Constant times(double number) const;
  Constant divided_by(double number) const;
  Constant dividing(double number) const;

  template <class Function>
  Constant map(Function function) const;

  Tensor<double> values_;
};

/// Makes a `Constant` from a copy of any array.
Constant constant(const Array& values);

/// Makes a `Constant` of rank 1, as in `constant({1, 2, 3})`.
Constant constant(std::initializer_list<double> values);

/// Makes a `Constant` of rank 2, as in `constant({{1, 2}, {3, 4}})`. Rows of different lengths are
/// an error.
Constant constant(std::initializer_list<std::initializer_list<double>> rows);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/constant-inl.hpp"
#endif
