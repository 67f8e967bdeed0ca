#pragma once

#include <memory>
#include <string_view>

#include "traintap/core/tensor.hpp"

namespace traintap {

/// A name and an array that a loop gives to `Hooks`, as in `{"y_pred", y_pred}`. It points at both,
/// and reads nothing until a callback wants the name. So it must not outlive the call that it is
/// written in.
class Offer {
 public:
  /// Takes any array type.
  template <ArrayLike A>
  Offer(std::string_view name, const A& array)
      : name_(name), source_(std::addressof(array)), view_(view_of<A>), shape_(shape_of<A>) {}

  /// The name under which hooks will read the array.
  std::string_view name() const { return name_; }
  /// The numbers. An expression is evaluated now, and an array on a device is copied now.
  Array array() const { return view_(source_); }
  /// The array's shape, found without producing its numbers where the type allows that.
  Shape shape() const { return shape_(source_); }

 private:
  template <class A>
  static Array view_of(const void* source) {
    return Array(*static_cast<const A*>(source));
  }

  template <class A>
  static Shape shape_of(const void* source) {
    const A& array = *static_cast<const A*>(source);
    if constexpr (requires { ArrayTraits<A>::shape(array); }) {
      return ArrayTraits<A>::shape(array);
    } else {
      return Array(array).shape();
    }
  }

  std::string_view name_;
  const void* source_;
  Array (*view_)(const void*);
  Shape (*shape_)(const void*);
};

}  // namespace traintap
