#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <utility>

#include "traintap/core/count.hpp"
#include "traintap/core/tensor.hpp"

namespace traintap {

/// The type of the option `CollectorOptions::reduce`: a function whose result a collector keeps in
/// place of each tensor. Pass `Summary()` or a lambda.
///
/// ```cpp
/// tt::Collector peaks({.tensors = {"output/hidden"},
///                      .reduce = [](const tt::Tensor<>& t) { return t.matrix().maxCoeff(); }});
/// ```
template <class T = float>
class Reducer {
 public:
  /// Keeps tensors whole.
  Reducer() = default;

  /// Keeps what `f(tensor)` or `f(name, tensor)` returns, which is a number or any array.
  template <class F>
    requires(std::invocable<F&, const Tensor<T>&> ||
             std::invocable<F&, const std::string&, const Tensor<T>&>)
  Reducer(F f)
      : function_([f = std::move(f)]([[maybe_unused]] const std::string& name,
                                     const Tensor<T>& tensor) mutable {
          if constexpr (std::invocable<F&, const Tensor<T>&>) {
            return Tensor<T>(f(tensor));
          } else {
            return Tensor<T>(f(name, tensor));
          }
        }) {}

  /// Replaces `tensor` by what is to be kept of it.
  void apply(const std::string& name, Tensor<T>& tensor) const {
    if (function_) tensor = function_(name, tensor);
  }

 private:
  std::function<Tensor<T>(const std::string&, const Tensor<T>&)> function_;
};

/// A reducer that keeps six statistics in place of each tensor. They form one row, so
/// `Store::concat` returns a table with a row for each batch.
///
/// ```cpp
/// tt::Collector collector({.tensors = {"grad/weight"}, .reduce = tt::Summary()});
/// trainer.fit(x, y, {.callbacks = {collector}});
/// const xt::xarray<float> table = collector.store().concat("grad/weight/hidden/kernel");
/// std::cout << "The first gradient's norm was " << table(0, tt::Summary::norm) << '\n';
/// ```
///
/// The first five statistics cover the finite values, and are 0 if there are none.
struct Summary {
  /// The column of the mean.
  static constexpr Index mean = 0;
  /// The column of the standard deviation.
  static constexpr Index deviation = 1;
  /// The column of the smallest value.
  static constexpr Index minimum = 2;
  /// The column of the largest value.
  static constexpr Index maximum = 3;
  /// The column of the Euclidean norm.
  static constexpr Index norm = 4;
  /// The column that counts NaNs and infinities.
  static constexpr Index non_finite = 5;
  /// The number of columns.
  static constexpr Index columns = 6;

  /// Returns the statistics of `tensor`, in shape (1, 6).
  template <class T>
  Tensor<T> operator()(const Tensor<T>& tensor) const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/capture/reducer-inl.hpp"
#endif
