#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/ops/sum_lanes.hpp"

namespace traintap::detail {

/// Refuses operands whose rows would meet another axis. NumPy would align them from the right, and
/// whenever two lengths happen to be equal, the loss would be silently wrong.
template <class T>
void check_rows_align(const Operation<T>& op, const TapeNode<T>& a, const TapeNode<T>& b) {
  if (a.row_axes == no_rows) return;
  const bool clash = b.row_axes != no_rows
                         ? a.shape.rank() != b.shape.rank()
                         : b.shape.rank() > a.shape.rank() ||
                               (a.shape.rank() == 1 && b.shape.rank() == 1 && b.shape[0] != 1);
  if (!clash) return;
  op.fail(
      "shapes ", a.shape, " and ", b.shape, " would broadcast the rows against another axis. ",
      b.row_axes != no_rows
          ? "Two values that both have rows need equal rank: reduce with keepdims, reshape one, "
            "or give one target for each prediction."
          : "Only the first has rows: give it the other's axes with keepdims or reshape, or "
            "pass values that differ by row as an extra field of the data.");
}

template <class T>
Shape join_shapes(const Operation<T>& op, const Shape& a, const Shape& b) {
  if (a == b) return a;
  Shape result = a.rank() >= b.rank() ? a : b;
  for (Index axis = -1; axis >= -std::min(a.rank(), b.rank()); --axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
      op.fail("shapes ", a, " and ", b, " do not broadcast. Counted from the right, the lengths ",
              "of each axis must be equal or 1.");
    }
    result = result.with(axis, a[axis] == 1 ? b[axis] : a[axis]);
  }
  return result;
}

/// `op.output` in the shape that its first `count` inputs broadcast to, by NumPy's rules. It is an
/// error if there is none. An axis of the result runs over the rows if it does so in any input.
template <class T>
T* broadcast_output(Operation<T>& op, Index count) {
  Shape shape = op.input(0).shape;
  for (Index i = 1; i < count; ++i) {
    for (Index j = 0; j < i; ++j) {
      check_rows_align(op, op.input(j), op.input(i));
      check_rows_align(op, op.input(i), op.input(j));
    }
    shape = join_shapes(op, shape, op.input(i).shape);
  }
  RowAxes axes = no_rows;
  for (Index i = 0; i < count; ++i)
    axes |= op.input(i).row_axes << (shape.rank() - op.input(i).shape.rank());
  return op.output(shape, axes);
}

/// How an array is repeated to fill a larger shape: along one run of neighbouring axes after the
/// other, from the innermost to the outermost.
struct Repetitions {
  std::array<Lanes, Shape::max_rank> steps;
  std::size_t count = 0;

  Repetitions(const Shape& from, const Shape& to) {
    bool continues = false;
    for (Index axis = to.rank() - 1; axis >= 0; --axis) {
      if (to[axis] == 1) continue;
      const Index own = axis - (to.rank() - from.rank());
      const bool repeats = own < 0 || from[own] == 1;
      if (repeats && !continues) steps[count++] = {from.elements(0, own), 1, to.elements(axis + 1)};
      if (repeats) steps[count - 1].length *= to[axis];
      continues = repeats;
    }
  }
};

/// The numbers of input `i`, repeated to the shape of the output. They last to the end of the step.
template <class T>
const T* broadcast_input(Operation<T>& op, Index i) {
  const T* values = op.input(i).data;
  if (op.input(i).size() == op.result().size()) return values;
  const Repetitions repetitions(op.input(i).shape, op.result().shape);
  for (std::size_t step = 0; step < repetitions.count; ++step) {
    const Lanes& lanes = repetitions.steps[step];
    T* repeated = op.scratch(lanes.count() * lanes.length);
    fill_lanes(values, lanes, repeated);
    values = repeated;
  }
  return values;
}

/// Gives input `i` the sum of the `terms` that came from each of its numbers. There is a term for
/// each element of the result.
template <class T>
void sum_gradient_terms(Backward<T>& back, Index i, const T* terms,
                        const typename Backward<T>::Target& to) {
  const Repetitions repetitions(back.input(i).shape, back.result().shape);
  for (std::size_t step = repetitions.count; step-- > 0;) {
    const Lanes& lanes = repetitions.steps[step];
    T* sums = step == 0 && !to.accumulate ? to.data : back.scratch(lanes.count());
    sum_lanes(terms, lanes, sums);
    terms = sums;
  }
  if (to.accumulate) TRAINTAP_KERNEL(add(terms, back.input(i).size(), to.data));
}

}  // namespace traintap::detail
