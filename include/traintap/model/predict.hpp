#pragma once

#include <string>

#include "traintap/core/count.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// The options of `Model::predict`.
template <class T = float>
struct PredictOptions {
  /// The number of rows in each forward pass.
  Count batch_size = 32;
  /// The callbacks, which receive all hooks but `inside_loss` and `on_gradients`.
  Callbacks<T> callbacks{};
  /// The number of threads that large operations may use.
  Count threads = 1;
  /// The name of the layer whose output to return, which may be any layer. By default it is the
  /// model's only output.
  std::string output{};
};

}  // namespace traintap
