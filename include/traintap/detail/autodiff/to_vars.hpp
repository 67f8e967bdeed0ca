#pragma once

#include <array>

#include "traintap/detail/autodiff/operand.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/support/array_readers.hpp"

namespace traintap::detail {

/// `operand` as a `Var`. A constant or a number is recorded in the step that `sibling` belongs to.
template <class T>
Var<T> to_var(const Operand<T>& operand, const Var<T>& sibling) {
  if (operand.var() != nullptr) return *operand.var();
  Recording<T>* recording = VarAccess::recording(sibling);
  const Constant* constant = operand.constant();
  TapeNode<T>& node = recording->add("constant", operand.where(), no_rows);
  node.shape = constant != nullptr ? constant->shape() : Shape{};
  T* data = node.storage.template overwrite<T>(node.size());
  if (constant != nullptr) {
    read_run<double, T>(constant->value().data(), 0, 1, node.size(), data);
  } else {
    *data = static_cast<T>(operand.number());
  }
  node.data = data;
  return VarAccess::make(recording, node);
}

/// All operands of one operation as `Var`s, in order. At least one must be a `Var` already.
template <class T, class... More>
std::array<Var<T>, 1 + sizeof...(More)> to_vars(const Operand<T>& first, const More&... more) {
  const Var<T>* sibling = first.var();
  ((sibling = sibling != nullptr ? sibling : more.var()), ...);
  return {to_var(first, *sibling), to_var(more, *sibling)...};
}

}  // namespace traintap::detail
