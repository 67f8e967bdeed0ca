#pragma once

#include "traintap/autodiff/selection.hpp"
#include "traintap/detail/ops/masks.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/layers/merge.hpp"

#include "traintap/autodiff/slice.hpp"
#include "traintap/core/error.hpp"
#include "traintap/detail/ops/add_all.hpp"

namespace traintap {

namespace detail {

inline constexpr const char* add_rule = "Add needs inputs of one shape";

/// The row shape that all inputs have in common. A length is fixed if it is in any input. They may
/// differ on `free_axis`; any other difference is an error that begins with `rule`.
template <class T>
Shape common_shape(const Build<T>& build, Index free_axis, const char* rule) {
  Shape common = build.input_shapes().front();
  for (const Shape& shape : build.input_shapes()) {
    bool fits = shape.rank() == common.rank();
    for (Index axis = 0; fits && axis < shape.rank(); ++axis) {
      if (common[axis] == any) common = common.with(axis, shape[axis]);
      fits = axis == free_axis || shape[axis] == any || shape[axis] == common[axis];
    }
    if (!fits) build.fail(rule, ", but their rows have shapes ", join(build.input_shapes()), ".");
  }
  return common;
}

template <class T>
std::optional<Var<T>> union_of_masks(const Call<T>& call) {
  std::optional<Var<T>> all;
  for (const Var<T>& input : call.inputs()) {
    const std::optional<Var<T>> mask = mask_of(input);
    if (!mask || (all && &node_of(*all) == &node_of(*mask))) continue;
    all = all ? maximum(*all, *mask, {}) : *mask;
  }
  return all;
}

template <class T>
std::optional<Var<T>> joined_masks(const Call<T>& call, Index axis) {
  const auto has_mask = [](const Var<T>& input) { return mask_data(input) != nullptr; };
  if (std::none_of(call.inputs().begin(), call.inputs().end(), has_mask)) return std::nullopt;
  std::vector<Var<T>> masks;
  masks.reserve(call.inputs().size());
  for (const Var<T>& input : call.inputs()) {
    masks.push_back(has_mask(input) ? *mask_of(input)
                                    : call.data(Tensor<T>::full(input.shape().without(-1), 1)));
  }
  return concat(std::span<const Var<T>>(masks), axis, {});
}

}  // namespace detail

template <class T>
Add<T>::Add(const LayerOptions& options) : Layer<T>("add", options.name) {}

template <class T>
Shape Add<T>::build(Build<T>& build) {
  return detail::common_shape(build, -1, detail::add_rule);
}

template <class T>
Var<T> Add<T>::call(const Call<T>& call) const {
  const Shape shape = call.input().shape();
  for (const Var<T>& input : call.inputs()) {
    if (input.shape() == shape) continue;
    call.fail(detail::add_rule, ", but they have shapes ", shape, " and ", input.shape(), ".");
  }
  return detail::add_all(call.inputs());
}

template <class T>
std::optional<Var<T>> Add<T>::compute_mask(const Call<T>& call, const Var<T>& /*output*/) const {
  return detail::union_of_masks(call);
}

template <class T>
Concatenate<T>::Concatenate(const ConcatenateOptions& options)
    : Layer<T>("concatenate", options.name), axis_(options.axis) {}

template <class T>
Shape Concatenate<T>::build(Build<T>& build) {
  const Shape first = build.input_shapes().front();
  const Index axis = axis_ < 0 ? axis_ + first.rank() : axis_ - 1;
  if (axis < 0 || axis >= first.rank()) {
    build.fail("Concatenate cannot join along axis ", axis_, " of shape ", first.with_rows(any),
               ". Name one of the axes after the rows.");
  }
  const Shape common = detail::common_shape(
      build, axis, "Concatenate needs inputs that differ only on the axis that it joins");
  Index length = 0;
  for (const Shape& shape : build.input_shapes()) {
    length = length == any || shape[axis] == any
                 ? any
                 : detail::checked_elements({length + shape[axis]}, this->kind());
  }
  return common.with(axis, length);
}

template <class T>
Var<T> Concatenate<T>::call(const Call<T>& call) const {
  return concat(call.inputs(), axis_, {});
}

template <class T>
std::optional<Var<T>> Concatenate<T>::compute_mask(const Call<T>& call,
                                                   const Var<T>& output) const {
  const Index rank = output.shape().rank();
  const Index axis = axis_ < 0 ? axis_ + rank : axis_;
  return axis == rank - 1 ? detail::union_of_masks(call) : detail::joined_masks(call, axis);
}

template <class T>
std::string Concatenate<T>::settings() const {
  return detail::str_cat("axis ", axis_);
}

template <class T>
void Concatenate<T>::save_config(State& config) const {
  config.set("axis", axis_);
}

}  // namespace traintap
