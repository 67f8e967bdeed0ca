#pragma once

#include "traintap/detail/layers/config_entries.hpp"
#include "traintap/layers/reshape.hpp"

#include <algorithm>

#include "traintap/autodiff/reshape.hpp"

namespace traintap {

namespace detail {

inline bool is_fixed(const Shape& shape) {
  return std::find(shape.begin(), shape.end(), any) == shape.end();
}

/// `target` with its `any` inferred from `row`. `context` is the `Build` or `Call` that reports an
/// error.
template <class Context>
Shape reshaped_row(const Shape& row, const Shape& target, const Context& context) {
  Index inferred = row.elements();
  for (const Index length : target) inferred /= length == any ? 1 : length;
  Shape result;
  for (const Index length : target) result.push_back(length == any ? inferred : length);
  if (inferred == 0 || result.elements() != row.elements()) {
    context.fail("Reshape cannot give shape ", target, " to a row of shape ", row, ", which has ",
                 row.elements(), " values.");
  }
  return result;
}

}  // namespace detail

template <class T>
Flatten<T>::Flatten(const LayerOptions& options) : Layer<T>("flatten", options.name) {}

template <class T>
Shape Flatten<T>::build(Build<T>& build) {
  const Shape input = build.input_shape();
  return {detail::is_fixed(input) ? input.elements() : any};
}

template <class T>
Var<T> Flatten<T>::call(const Call<T>& call) const {
  return reshape(call.input(), {call.rows(), call.input().shape().elements(1)}, {});
}

template <class T>
Reshape<T>::Reshape(const Shape& target, const LayerOptions& options)
    : Layer<T>("reshape", options.name), target_(target) {}

template <class T>
Shape Reshape<T>::build(Build<T>& build) {
  const auto inferred = std::count(target_.begin(), target_.end(), any);
  const auto not_positive =
      std::count_if(target_.begin(), target_.end(), [](Index length) { return length < 1; });
  if (inferred > 1 || inferred != not_positive) {
    build.fail("Reshape needs positive lengths, of which one may be any, but got ", target_, ".");
  }
  const Shape input = build.input_shape();
  return detail::is_fixed(input) ? detail::reshaped_row(input, target_, build) : target_;
}

template <class T>
Var<T> Reshape<T>::call(const Call<T>& call) const {
  const Shape row = detail::reshaped_row(call.input().shape().without(0), target_, call);
  return reshape(call.input(), row.with_rows(call.rows()), {});
}

template <class T>
std::string Reshape<T>::settings() const {
  return detail::str_cat("target ", target_);
}

template <class T>
void Reshape<T>::save_config(State& config) const {
  config.set("target_shape", detail::lengths_of(target_));
}

}  // namespace traintap
