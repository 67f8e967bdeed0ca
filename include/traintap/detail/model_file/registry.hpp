#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "traintap/detail/model_file/built_in_layers.hpp"
#include "traintap/layers/lambda.hpp"

namespace traintap::detail {

/// The layers that model files can hold: the built-in ones, and those of `register_layer`.
template <class T>
class LayerRegistry {
 public:
  static LayerRegistry& instance() {
    static LayerRegistry registry;
    return registry;
  }

  /// Registers a type, in place of any that the user registered under the same name.
  void add(LayerType<T> type) {
    if (type.name.empty() || named(built_in_, type.name) != nullptr) {
      fail("register_layer: the name \"", type.name,
           "\" is empty, or that of a built-in layer. Choose another.");
    }
    const std::lock_guard lock(mutex_);
    std::erase_if(registered_, [&](const LayerType<T>& other) { return other.name == type.name; });
    registered_.push_back(std::move(type));
  }

  std::optional<LayerType<T>> find(std::string_view name) const {
    const std::lock_guard lock(mutex_);
    const LayerType<T>* type = named(built_in_, name);
    if (type == nullptr) type = named(registered_, name);
    return type != nullptr ? std::optional(*type) : std::nullopt;
  }

  /// The type name of a built-in layer. It is empty for any other layer, even a subclass of one.
  std::string built_in_name(const Layer<T>& layer) const {
    for (const LayerType<T>& type : built_in_) {
      if (*type.type == typeid(layer)) return type.name;
    }
    return "";
  }

  /// The name of the type of `layer`, which its model calls `layer_name`. Empty if it has none. All
  /// lambdas are of one class, so they are known only by their own names.
  std::string name_for(const Layer<T>& layer, std::string_view layer_name) const {
    if (std::string name = built_in_name(layer); !name.empty()) return name;
    const std::lock_guard lock(mutex_);
    const LayerType<T>* own = named(registered_, layer_name);
    if (own != nullptr && *own->type == typeid(layer)) return own->name;
    const auto is_its_class = [&](const LayerType<T>& type) { return *type.type == typeid(layer); };
    const auto first = std::find_if(registered_.begin(), registered_.end(), is_its_class);
    return first != registered_.end() && typeid(layer) != typeid(Lambda<T>) ? first->name : "";
  }

 private:
  static const LayerType<T>* named(const std::vector<LayerType<T>>& types, std::string_view name) {
    for (const LayerType<T>& type : types) {
      if (type.name == name) return &type;
    }
    return nullptr;
  }

  const std::vector<LayerType<T>> built_in_ = built_in_layer_types<T>();
  mutable std::mutex mutex_;
  std::vector<LayerType<T>> registered_;
};

}  // namespace traintap::detail
