#pragma once

#include "traintap/layers/masking.hpp"

#include "traintap/detail/ops/masks.hpp"
#include "traintap/detail/support/number_text.hpp"

namespace traintap {

template <class T>
Masking<T>::Masking(const MaskingOptions& options)
    : Layer<T>("masking", options.name), mask_value_(options.mask_value) {}

template <class T>
Shape Masking<T>::build(Build<T>& build) {
  if (build.input_shape().rank() < 2) {
    build.fail("Masking needs rows of shape (steps, features), but they have shape ",
               build.input_shape(), ". Give the input a last axis of 1 or, for ids, set mask_zero ",
               "on the Embedding.");
  }
  return build.input_shape();
}

template <class T>
Var<T> Masking<T>::call(const Call<T>& call) const {
  const Var<T>& x = call.input();
  const Var<T> mask =
      detail::find_real_steps(x, x.shape().without(-1), static_cast<T>(mask_value_));
  Var<T> output = detail::fill_padding(x, mask, T(0));
  detail::node_of(output).padding_mask = &detail::node_of(mask);
  return output;
}

template <class T>
std::optional<Var<T>> Masking<T>::compute_mask(const Call<T>& /*call*/,
                                               const Var<T>& output) const {
  return detail::mask_of(output);
}

template <class T>
std::string Masking<T>::settings() const {
  return "mask_value " + detail::number_text(mask_value_);
}

template <class T>
void Masking<T>::save_config(State& config) const {
  config.set("mask_value", mask_value_);
}

}  // namespace traintap
