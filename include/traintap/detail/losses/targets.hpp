#pragma once

#include <algorithm>

#include "traintap/autodiff/var.hpp"
#include "traintap/core/error.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/support/number_text.hpp"

// Fits targets to predictions, and checks them. `loss` is the name that an error gives.

namespace traintap::detail {

/// Adds a last axis of length 1 to `value` if that gives its rows the shape `expected_row`, as for
/// targets of shape (N) and predictions of shape (N, 1). Otherwise returns `value` as it is.
template <class T>
Tensor<T> with_trailing_axis(const Tensor<T>& value, const Shape& expected_row) {
  Shape shape = value.shape();
  if (shape.rank() == 0 || shape.rank() != expected_row.rank() || expected_row[-1] != 1) {
    return value;
  }
  for (Index axis = 1; axis < shape.rank(); ++axis) {
    if (expected_row[axis - 1] != any && expected_row[axis - 1] != shape[axis]) return value;
  }
  shape.push_back(1);
  return value.reshaped(shape);
}

/// Throws unless the targets have the predictions' shape. Notes the loss on the predictions.
template <class T>
void check_one_target_each(const char* loss, const Var<T>& y_true, const Var<T>& y_pred) {
  if (node_of(y_true).shape == node_of(y_pred).shape) return note_predictions(loss, y_pred);
  const Operation<T> op(loss, {}, y_true, y_pred);
  op.fail("y_true has shape ", op.input(0).shape, " but y_pred has ", op.input(1).shape, ".\n",
          "Give one target per prediction, or use SparseCategoricalCrossentropy for class "
          "indices.");
}

/// Throws unless the targets have the predictions' shape and lie from 0 to 1.
template <class T>
void check_binary_targets(const char* loss, const Var<T>& y_true, const Var<T>& y_pred) {
  check_one_target_each(loss, y_true, y_pred);
  constexpr auto tolerance = T(1e-4);  // A blend of labels may round to just outside the range.
  const TapeNode<T>& labels = node_of(y_true);
  const T* end = labels.data + labels.size();
  const T* bad =
      std::find_if(labels.data, end, [](T y) { return y < -tolerance || y > 1 + tolerance; });
  if (bad == end) return;
  const Index row = (bad - labels.data) / labels.shape.elements(1);
  fail(loss, ": ", VarAccess::recording(y_true)->row_name(row), " has the label ",
       number_text(*bad), ", which is outside 0 to 1. Code the two classes as 0 and 1, or use ",
       "SparseCategoricalCrossentropy for more.");
}

/// Throws unless there is one label for each distribution of the predictions.
template <class T>
void check_one_label_each(const char* loss, const Var<T>& y_true, const Var<T>& y_pred) {
  const Shape& labels = node_of(y_true).shape;
  const Shape& shape = node_of(y_pred).shape;
  if (labels == shape.without(-1) || labels == shape.with(-1, 1)) return;
  Operation<T>(loss, {}, y_true)
      .fail("y_true has shape ", labels, " but y_pred has ", shape, ".\nGive labels of shape ",
            shape.without(-1), ", or use CategoricalCrossentropy for one-hot targets.");
}

/// Throws unless the predictions have a last axis of at least two classes.
template <class T>
void check_has_classes(const char* loss, const Var<T>& y_pred) {
  const Shape& shape = node_of(y_pred).shape;
  if (shape.rank() >= 2 && shape[-1] >= 2) return;
  fail(loss, ": y_pred needs a last axis of two or more classes, but has shape ", shape,
       ". For a single score, use a binary loss such as BinaryCrossentropy.");
}

}  // namespace traintap::detail
