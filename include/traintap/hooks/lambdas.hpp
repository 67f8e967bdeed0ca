#pragma once

#include <utility>

#include "traintap/detail/hooks/one_hook.hpp"
#include "traintap/hooks/callback.hpp"

// One hook as a lambda: `tt::on_batch_end([](const auto& e) { std::cout << e.y_pred(); })`.
namespace traintap {

/// The options of a batch hook that is a lambda.
struct LambdaHookOptions {
  /// Whether to fire for validation batches inside `fit` too.
  bool validation = false;
};

/// Makes a callback that calls `function` with the `TrainBegin` event, at the start of a run.
template <class T = float, class F>
auto on_train_begin(F function) {
  return detail::OneHook<T, TrainBegin<T>>(std::move(function));
}

/// Makes a callback that calls `function` with the `EpochBegin` event, before each epoch.
template <class T = float, class F>
auto on_epoch_begin(F function) {
  return detail::OneHook<T, EpochBegin<T>>(std::move(function));
}

/// Makes a callback that calls `function` with the `BatchBegin` event, before each forward pass.
template <class T = float, class F>
auto on_batch_begin(F function, const LambdaHookOptions& options = {}) {
  return detail::OneHook<T, BatchBegin<T>>(std::move(function), options.validation);
}

/// Makes a callback that calls `function` with the `InsideLoss` event, once each loss is computed.
template <class T = float, class F>
auto inside_loss(F function, const LambdaHookOptions& options = {}) {
  return detail::OneHook<T, InsideLoss<T>>(std::move(function), options.validation);
}

/// Makes a callback that calls `function` with the `Gradients` event, before each update.
template <class T = float, class F>
auto on_gradients(F function) {
  return detail::OneHook<T, Gradients<T>>(std::move(function));
}

/// Makes a callback that calls `function` with the `BatchEnd` event, after each step.
template <class T = float, class F>
auto on_batch_end(F function, const LambdaHookOptions& options = {}) {
  return detail::OneHook<T, BatchEnd<T>>(std::move(function), options.validation);
}

/// Makes a callback that calls `function` with the `EpochEnd` event, after each epoch.
template <class T = float, class F>
auto on_epoch_end(F function) {
  return detail::OneHook<T, EpochEnd<T>>(std::move(function));
}

/// Makes a callback that calls `function` with the `TrainEnd` event, at the end of a run.
template <class T = float, class F>
auto on_train_end(F function) {
  return detail::OneHook<T, TrainEnd<T>>(std::move(function));
}

}  // namespace traintap
