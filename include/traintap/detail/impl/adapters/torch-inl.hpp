#pragma once

#include "traintap/adapters/torch.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "traintap/core/error.hpp"
#include "traintap/detail/adapters/torch_loop.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap {
namespace detail {

/// An array that keeps `host` alive and points into it.
template <class Number>
Array host_array(const torch::Tensor& host, const Shape& lengths) {
  Array::Strides strides{};
  std::copy(host.strides().begin(), host.strides().end(), strides.begin());
  return {static_cast<const Number*>(host.const_data_ptr()), lengths, strides,
          std::make_shared<const torch::Tensor>(host)};
}

/// The parameter "encoder.0.bias" is the value "weight/encoder/0/bias".
inline std::string parameter_name(std::string name) {
  return child_name(value_name::weight, torch_path(std::move(name)));
}

/// Zeros if no gradient reaches `input`. Parameters that the loss uses keep their own `grad()`.
inline torch::Tensor gradient_of_sum(const torch::Tensor& loss, const torch::Tensor& input) {
  if (!loss.requires_grad()) return torch::zeros_like(input);
  const torch::Tensor gradient =
      torch::autograd::grad({loss.sum()}, {input}, {}, /*retain_graph=*/true,
                            /*create_graph=*/false, /*allow_unused=*/true)[0];
  return gradient.defined() ? gradient : torch::zeros_like(input);
}

/// The tensor that stands for a module's result or arguments: the first of several, or null.
inline torch::Tensor* first_tensor(torch::Tensor& value) { return &value; }
template <class... Rest>
torch::Tensor* first_tensor(std::tuple<torch::Tensor, Rest...>& values) {
  return &std::get<0>(values);
}
inline torch::Tensor* first_tensor(torch::nn::AnyValue& value) {
  using torch::Tensor;
  if (auto* one = value.try_get<Tensor>()) return one;
  if (auto* two = value.try_get<std::tuple<Tensor, Tensor>>()) return first_tensor(*two);
  auto* of_lstm = value.try_get<std::tuple<Tensor, std::tuple<Tensor, Tensor>>>();
  return of_lstm != nullptr ? first_tensor(*of_lstm) : nullptr;
}
template <class Other>
torch::Tensor* first_tensor(Other& /*value*/) {
  return nullptr;
}

/// The first argument if that is a tensor, and else an undefined one.
inline torch::Tensor first_input() { return {}; }
template <class First, class... Rest>
torch::Tensor first_input(const First& first, const Rest&... /*rest*/) {
  if constexpr (std::is_same_v<First, torch::Tensor>) {
    return first;
  } else {
    return {};
  }
}

template <class Result>
void tap_result(const torch::nn::Module& module, Result& result, const torch::Tensor& input,
                bool only_reader) {
  torch::Tensor* value = first_tensor(result);
  for (const auto& each : TorchTaps::of_this_thread()) {
    const std::shared_ptr<TorchTaps> taps = each.lock();
    const std::string* path = taps && value != nullptr ? taps->path_of(module) : nullptr;
    if (path != nullptr) taps->tap(*path, *value, input, only_reader);
  }
}

/// Does what `Sequential::forward` does.
template <class... Inputs>
torch::Tensor tap_children(torch::nn::SequentialImpl& children, Inputs&&... inputs) {
  if (children.is_empty()) fail("tap: the Sequential is empty.");
  auto child = children.begin();
  torch::Tensor input = first_input(inputs...);
  torch::nn::AnyValue value = child->any_forward(std::forward<Inputs>(inputs)...);
  tap_result(*child->ptr(), value, input, /*only_reader=*/false);
  while (++child != children.end()) {
    const torch::Tensor* given = first_tensor(value);
    input = given != nullptr ? *given : torch::Tensor();
    value = child->any_forward(std::move(value));
    tap_result(*child->ptr(), value, input, /*only_reader=*/true);
  }
  if (const auto* result = value.try_get<torch::Tensor>()) return *result;
  fail(
      "tap: the last module of the Sequential must return one tensor. Tap its modules one by one.");
}

}  // namespace detail

inline Shape ArrayTraits<torch::Tensor>::shape(const torch::Tensor& tensor) {
  if (!tensor.defined()) {
    detail::fail("array: this torch::Tensor is undefined. If it is a gradient, call backward() ",
                 "first, and retain_grad() on a tensor that is no leaf.");
  }
  return {tensor.sizes().begin(), tensor.sizes().end()};
}

inline Array ArrayTraits<torch::Tensor>::view(const torch::Tensor& tensor) {
  const Shape lengths = shape(tensor);
  const torch::Tensor host = detail::on_host(tensor);
  switch (host.scalar_type()) {
    case torch::kFloat: return detail::host_array<float>(host, lengths);
    case torch::kDouble: return detail::host_array<double>(host, lengths);
    case torch::kLong: return detail::host_array<std::int64_t>(host, lengths);
    case torch::kUInt64: return detail::host_array<std::uint64_t>(host, lengths);
    default:
      return host.is_floating_point()
                 ? detail::host_array<float>(host.to(torch::kFloat), lengths)
                 : detail::host_array<std::int64_t>(host.to(torch::kLong), lengths);
  }
}

template <class T>
torch::Tensor to_torch(const Tensor<T>& tensor) {
  const std::vector<std::int64_t> lengths(tensor.shape().begin(), tensor.shape().end());
  torch::Tensor copy = torch::empty(lengths, c10::CppTypeToScalarType<T>::value);
  std::copy(tensor.begin(), tensor.end(), copy.data_ptr<T>());
  return copy;
}

template <class T, class F>
auto with_autograd(F function) {
  return with_gradient(
      [loss_of = std::move(function)](const Tensor<T>& y_true, const Tensor<T>& y_pred) mutable {
        const c10::InferenceMode inference(false);
        const torch::AutoGradMode recording(true);
        const torch::Tensor leaf = to_torch(y_pred).requires_grad_();
        torch::Tensor loss =
            loss_of(to_torch(y_true), leaf.clone());  // a clone may be changed in place
        if (!loss.is_floating_point()) loss = loss.to(leaf.scalar_type());
        if (loss.dim() > 1) loss = loss.flatten(1).mean(1);
        return std::pair(loss, detail::gradient_of_sum(loss, leaf));
      });
}

template <class T>
TorchHooks<T>::TorchHooks(const torch::nn::Module& module, Callbacks<T> callbacks,
                          const HooksOptions<T>& options)
    : detail::TorchLoopOwner<T>(module, options),
      Hooks<T>(std::move(callbacks), this->with_loop(options)) {
  this->attach(*this);
}

inline torch::Tensor tap(std::string_view path, torch::Tensor value) {
  for (const auto& each : detail::TorchTaps::of_this_thread()) {
    if (const auto taps = each.lock()) taps->tap(path, value, {}, false);
  }
  return value;
}

template <detail::TorchModulePointer Module, class... Inputs>
auto tap(Module&& module, Inputs&&... inputs) {
  if constexpr (std::is_same_v<std::remove_cvref_t<decltype(*module)>, torch::nn::SequentialImpl>) {
    return detail::tap_children(*module, std::forward<Inputs>(inputs)...);
  } else {
    const torch::Tensor input = detail::first_input(inputs...);
    auto result = module->forward(std::forward<Inputs>(inputs)...);
    detail::tap_result(*module, result, input, /*only_reader=*/false);
    return result;
  }
}

template <class T>
void publish_weights(Hooks<T>& hooks, const torch::nn::Module& module) {
  for (const auto& parameter : module.named_parameters()) {
    hooks.publish({{detail::parameter_name(parameter.key()), parameter.value()}});
  }
  for (const auto& buffer : module.named_buffers()) {
    const std::string name = detail::parameter_name(buffer.key());
    if (detail::is_statistic(buffer.value(), hooks.wants(name)))
      hooks.publish({{name, buffer.value()}});
  }
}

template <class T>
void publish_gradients(Hooks<T>& hooks, const torch::nn::Module& module) {
  for (const auto& parameter : module.named_parameters()) {
    if (const torch::Tensor& gradient = parameter.value().grad(); gradient.defined()) {
      hooks.publish({{detail::gradient_name(detail::parameter_name(parameter.key())), gradient}});
    }
  }
}

}  // namespace traintap
