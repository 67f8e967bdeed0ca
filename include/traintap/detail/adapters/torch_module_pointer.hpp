#pragma once

#include <torch/nn/module.h>

#include <concepts>

namespace traintap::detail {

/// A module holder, such as `torch::nn::Linear`, or a pointer to a module.
template <class Module>
concept TorchModulePointer = requires(Module& module) {
  { *module } -> std::convertible_to<const torch::nn::Module&>;
};

}  // namespace traintap::detail
