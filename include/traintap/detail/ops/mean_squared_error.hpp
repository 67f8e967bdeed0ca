#pragma once

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/kernels/kernels.hpp"

namespace traintap::detail {

template <class T>
void mean_squared_error_backward(Backward<T>& back, Index count, Index width) {
  for (const Index side : {0, 1}) {
    const auto to = back.target(side);
    if (to.data == nullptr) continue;
    TRAINTAP_KERNEL(squared_differences_gradient(back.gradient(), back.input(side).data,
                                                 back.input(1 - side).data, count, width, to.data,
                                                 to.accumulate));
  }
}

/// The mean of (y_pred - y_true)² over the last axis, as one operation. An input of shape (rows)
/// keeps that shape. The caller checks that both inputs have one shape.
template <class T>
Var<T> mean_squared_error(const char* loss, const Var<T>& y_true, const Var<T>& y_pred) {
  Operation<T> op(loss, {}, y_true, y_pred);
  const TapeNode<T>& predicted = op.input(1);
  const Shape shape = predicted.shape.rank() > 1 ? predicted.shape.without(-1) : predicted.shape;
  const Index count = shape.elements();
  const Index width = predicted.shape.elements(shape.rank());
  T* out = op.output(shape, predicted.row_axes & rows_first);
  TRAINTAP_KERNEL(mean_squared_differences(predicted.data, op.input(0).data, count, width, out));
  return op.finish(
      [count, width](Backward<T>& back) { mean_squared_error_backward(back, count, width); });
}

}  // namespace traintap::detail
