#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "traintap/core/state.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/detail/support/tensor_access.hpp"

// A `State` as bytes, which ranks exchange and a recording attaches to a step. So they are file
// format; see docs/design/formats.md.
namespace traintap::detail {

class StateWriter {
 public:
  explicit StateWriter(const State& state) {
    for (const auto& entry : state) {
      put(entry.first);
      put(static_cast<Index>(entry.second.index()));
      std::visit([&](const auto& value) { put(value); }, entry.second);
    }
  }

  const std::string& bytes() const { return bytes_; }

 private:
  template <class T>
  void put(const T* values, Index count) {
    bytes_ += std::string_view(reinterpret_cast<const char*>(values), to_size(count) * sizeof(T));
  }

  void put(Index number) { put(&number, 1); }

  void put(const std::string& text) {
    put(std::ssize(text));
    bytes_ += text;
  }

  template <class T>
  void put(const Tensor<T>& tensor) {
    put(tensor.shape().rank());
    for (const Index length : tensor.shape()) put(length);
    put(tensor.data(), tensor.size());
  }

  std::string bytes_;
};

class StateReader {
 public:
  /// `cut_short` is the error for bytes that end too early.
  StateReader(std::string_view bytes, const char* cut_short)
      : rest_(bytes), cut_short_(cut_short) {}

  State state() {
    State result;
    while (!rest_.empty()) {
      const std::string name = take_text();
      switch (take_number()) {  // the place in State's variant
        case 0: result.set(name, take_tensor<float>()); break;
        case 1: result.set(name, take_tensor<double>()); break;
        case 2: result.set(name, take_tensor<Index>()); break;
        default: result.set(name, take_text());
      }
    }
    return result;
  }

 private:
  /// Call this before allocating for `count` items of `size` bytes.
  void require(Index count, std::size_t size) const {
    if (to_size(count) > rest_.size() / size) fail(cut_short_);
  }

  template <class T>
  void take(T* values, Index count) {
    const std::size_t size = to_size(count) * sizeof(T);
    require(count, sizeof(T));
    std::copy_n(rest_.data(), size, reinterpret_cast<char*>(values));
    rest_.remove_prefix(size);
  }

  Index take_number() {
    Index number = 0;
    take(&number, 1);
    return number;
  }

  std::string take_text() {
    const Index length = take_number();
    require(length, 1);
    std::string text(to_size(length), ' ');
    take(text.data(), std::ssize(text));
    return text;
  }

  template <class T>
  Tensor<T> take_tensor() {
    Shape shape;
    for (Index axes = take_number(); axes > 0; --axes) shape.push_back(take_number());
    require(checked_elements(shape, cut_short_), sizeof(T));
    Tensor<T> tensor;
    take(overwrite(tensor, shape), shape.elements());
    return tensor;
  }

  std::string_view rest_;
  const char* cut_short_;
};

}  // namespace traintap::detail
