#pragma once

// Hooks and loss checks for a libtorch program. Link ${TORCH_LIBRARIES}.

#include <c10/core/InferenceMode.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/nn/module.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/types.h>
#include <torch/utils.h>

#include <string_view>

#include "traintap/detail/adapters/torch_module_pointer.hpp"
#include "traintap/hooks/hooks.hpp"
#include "traintap/losses/with_gradient.hpp"

namespace traintap {

namespace detail {
template <class T>
class TorchLoopOwner;
}

/// Lets a `torch::Tensor` serve wherever an array does. It may have any real type and any strides,
/// be sparse, or require a gradient. Nothing is copied to the host until its numbers are needed.
/// Only tensors on the CPU are tested.
template <>
struct ArrayTraits<torch::Tensor> {
  /// True, since a `torch::Tensor` keeps its numbers alive.
  static constexpr bool owns_data = true;

  /// The tensor's shape. An undefined tensor is an error.
  static Shape shape(const torch::Tensor& tensor);

  /// The numbers on the host. It is an error if the tensor is complex or on the meta device.
  static Array view(const torch::Tensor& tensor);
};

/// Copies a tensor to a `torch::Tensor` on the host.
template <class T>
torch::Tensor to_torch(const Tensor<T>& tensor);

/// Makes a loss for `check_loss`, `check_gradient` or the Trainer out of a libtorch function.
///
/// `function(y_true, y_pred)` receives host tensors of `T`, even for class numbers. Note that
/// libtorch's own losses take these two in the other order. It returns one number, or a tensor with
/// rows first, whose other axes are averaged. libtorch's autograd supplies the gradient, even
/// inside a `torch::NoGradGuard` or a `c10::InferenceMode`.
template <class T = double, class F>
auto with_autograd(F function);

/// The `Hooks` for a loop that trains a libtorch module. Callbacks can read the module's weights
/// and their gradients without your publishing them.
///
/// ```cpp
/// #include <traintap/adapters/torch.hpp>
/// #include <torch/torch.h>
///
/// void train(torch::nn::Sequential& net, torch::optim::SGD& optimizer,
///            const torch::Tensor& inputs, const torch::Tensor& targets) {
///   tt::Collector collector({.tensors = {"output", "grad"}});
///   tt::TorchHooks hooks(*net, {collector});
///   hooks.begin_epoch();
///   hooks.begin_batch({{"x", inputs}, {"y_true", targets}});
///   const torch::Tensor y_pred = tt::tap(net, inputs);  // in place of net->forward(inputs)
///   const torch::Tensor loss = torch::mse_loss(y_pred, targets);
///   hooks.loss(loss.item<double>(), {{"y_pred", y_pred}});
///   optimizer.zero_grad();
///   loss.backward();
///   if (hooks.gradients()) optimizer.step();
///   hooks.end_batch();
///   hooks.end_epoch();
///   hooks.finish();
/// }
/// ```
///
/// The parameter `encoder.0.bias` has the name "weight/encoder/0/bias". Buffers such as
/// `running_mean` are weights too, except for complex ones and masks that hold -inf. Callbacks can
/// call `set_gradient`, and `set_weight` in any hook but `inside_loss`. To let them read the
/// layers' outputs, use `tt::tap`.
///
/// Make this object once the module has all of its parameters and submodules.
template <class T = float>
class TorchHooks : private detail::TorchLoopOwner<T>, public Hooks<T> {
 public:
  /// Takes the callbacks, and fires no hook yet. The option `loop` must not be set.
  TorchHooks(const torch::nn::Module& module, Callbacks<T> callbacks,
             const HooksOptions<T>& options = {});
};

/// Returns `value`, and lets hooks read it as "output/<path>" and its gradient as
/// "grad/output/<path>". A second use of a path in one batch is named "<path>:1".
///
/// A tap needs no handle to the hooks, so it can stay in any `forward`. It acts only between
/// `begin_batch` and `loss` of a `TorchHooks`, on the thread that made that object, and copies only
/// what a callback wants. A view that is later changed in place has no gradient of its own.
inline torch::Tensor tap(std::string_view path, torch::Tensor value);

/// Returns `module->forward(inputs...)`, and taps the result or its first tensor. For a
/// `torch::nn::Sequential` it taps the result of every child.
///
/// `module` is a holder, such as `torch::nn::Linear`, or a pointer. It must be a part of the module
/// of the `TorchHooks`, and its path there, such as "encoder/0", names the value.
template <detail::TorchModulePointer Module, class... Inputs>
auto tap(Module&& module, Inputs&&... inputs);

/// Publishes each parameter and buffer to plain `Hooks` as "weight/<module>/<name>". A `TorchHooks`
/// does not need this.
///
/// Hooks read that copy until the next call, so call it before the first epoch and after each
/// update. Complex buffers, and masks that hold -inf, are left out.
template <class T>
void publish_weights(Hooks<T>& hooks, const torch::nn::Module& module);

/// Publishes "grad/weight/<module>/<name>" to plain `Hooks`, for each parameter that has a
/// gradient. Call it between `backward()` and `Hooks::gradients`.
template <class T>
void publish_gradients(Hooks<T>& hooks, const torch::nn::Module& module);

}  // namespace traintap

// This adapter needs another library, so it is header-only with traintap::compiled too.
#include "traintap/detail/impl/adapters/torch-inl.hpp"
