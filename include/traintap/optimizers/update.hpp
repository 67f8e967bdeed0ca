#pragma once

#include <span>
#include <string_view>

#include "traintap/core/count.hpp"

namespace traintap {

/// What `Optimizer::apply` receives for one weight in one step. Each array has `size` elements, in
/// row-major order, and is valid only during that call.
template <class T = float>
struct Update {
  /// The number of elements in the weight.
  Index size = 0;
  /// The weight's numbers, to change in place.
  T* weight = nullptr;
  /// The gradient of the loss with respect to the weight, after any clipping.
  const T* gradient = nullptr;
  /// The optimizer's state for this weight, to change in place. There is one array for each `Slot`,
  /// in the order in which the optimizer declared them.
  std::span<T* const> slots{};
  /// This step's learning rate.
  double learning_rate = 0;
  /// How many updates have been given this weight, including this one and those in which it was
  /// frozen. It counts from 1.
  Index iteration = 1;
  /// The weight's name, as "<layer>/<weight>".
  std::string_view name{};
};

}  // namespace traintap
