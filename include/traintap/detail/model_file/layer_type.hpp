#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "traintap/core/state.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap::detail {

/// A layer class that model files can hold, with the name under which they store it.
template <class T>
struct LayerType {
  std::string name;
  const std::type_info* type;
  std::function<std::unique_ptr<Layer<T>>(const State&)> make;
};

template <class T, class Make>
LayerType<T> layer_type(std::string name, Make make) {
  using Made = std::invoke_result_t<Make&, const State&>;
  return {std::move(name), &typeid(Made), [make](const State& config) mutable {
            return std::unique_ptr<Layer<T>>(new Made(make(config)));
          }};
}

}  // namespace traintap::detail
