#pragma once

#include "traintap/autodiff/sums.hpp"

#include <algorithm>
#include <initializer_list>

#include "traintap/detail/autodiff/axes.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/ops/sum_lanes.hpp"

namespace traintap {

namespace detail {

enum class Total { sum, mean };

constexpr const char* name_of(Total kind) { return kind == Total::sum ? "sum" : "mean"; }

template <class T>
Var<T> finish_total(Operation<T>& op, Total kind, const Lanes& lanes, T* out) {
  if (kind == Total::mean && lanes.length == 0) {
    op.fail("shape ", op.input(0).shape, " leaves nothing to average.");
  }
  sum_lanes(op.input(0).data, lanes, out);
  const T divisor = kind == Total::mean ? static_cast<T>(lanes.length) : 1;
  for (Index lane = 0; divisor != 1 && lane < lanes.count(); ++lane) out[lane] /= divisor;
  return op.finish([lanes, factor = 1 / divisor](Backward<T>& back) {
    const auto to = back.target(0);
    if (to.data == nullptr) return;
    const T* gradient = back.gradient();
    if (factor != 1) {
      T* scaled = back.scratch(lanes.count());
      TRAINTAP_KERNEL(scale(gradient, lanes.count(), factor, T(0), scaled));
      gradient = scaled;
    }
    const Index count = back.input(0).size();
    T* terms = to.accumulate ? back.scratch(count) : to.data;
    fill_lanes(gradient, lanes, terms);
    if (to.accumulate) TRAINTAP_KERNEL(add(terms, count, to.data));
  });
}

template <class T>
Var<T> total(Total kind, const Var<T>& x, SourceLocation where) {
  Operation<T> op(name_of(kind), where, x);
  return finish_total(op, kind, {.length = op.input(0).size()}, op.output({}, no_rows));
}

/// Reduces the highest of the axes first, so that removing it does not renumber the others.
template <class T>
Var<T> total(Total kind, const Var<T>& x, const AxisList& axes, KeepDims keep,
             SourceLocation where) {
  if (axes.list.rank() == 0) return x;
  Operation<T> op(name_of(kind), where, x);
  Index last = 0;
  for (const Index axis : axes.list) last = std::max(last, resolve_axis(op, axis));
  AxisList rest = std::initializer_list<Count>();
  for (const Index axis : axes.list) {
    if (resolve_axis(op, axis) != last) rest.list.push_back(resolve_axis(op, axis));
  }
  if (rest.list.rank() + 1 != axes.list.rank()) op.fail("axis ", last, " is listed twice.");
  const Lanes lanes = Lanes::along(op.input(0).shape, last);
  Var<T> result = finish_total(op, kind, lanes, reduced_output(op, last, keep));
  return rest.list.rank() == 0 ? result : total(kind, result, rest, keep, where);
}

}  // namespace detail

template <class T>
Var<T> sum(const Var<T>& x, detail::SourceLocation where) {
  return detail::total(detail::Total::sum, x, where);
}

template <class T>
Var<T> sum(const Var<T>& x, const detail::AxisList& axes, KeepDims keep,
           detail::SourceLocation where) {
  return detail::total(detail::Total::sum, x, axes, keep, where);
}

template <class T>
Var<T> mean(const Var<T>& x, detail::SourceLocation where) {
  return detail::total(detail::Total::mean, x, where);
}

template <class T>
Var<T> mean(const Var<T>& x, const detail::AxisList& axes, KeepDims keep,
            detail::SourceLocation where) {
  return detail::total(detail::Total::mean, x, axes, keep, where);
}

}  // namespace traintap
