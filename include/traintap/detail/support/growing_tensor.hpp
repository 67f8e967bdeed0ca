#pragma once

#include <algorithm>
#include <utility>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap::detail {

/// A list that only grows, and that can be viewed as a `Tensor` without a copy. New numbers are
/// written past the end of every tensor that it has returned, so those never change. State that
/// grows with the epochs is kept in one, so that `save_state` takes constant time.
template <class T>
class GrowingTensor {
 public:
  GrowingTensor() = default;
  explicit GrowingTensor(const Tensor<T>& values) : values_(values.reshaped({values.size()})) {}

  /// A copy shares the numbers so far, but not the room after them.
  GrowingTensor(const GrowingTensor& other) : values_(other.values_) {}
  GrowingTensor& operator=(const GrowingTensor& other) {
    if (this != &other) *this = GrowingTensor(other);
    return *this;
  }
  GrowingTensor(GrowingTensor&& other) noexcept { *this = std::move(other); }
  GrowingTensor& operator=(GrowingTensor&& other) noexcept {
    values_ = std::move(other.values_);
    end_ = other.end_;
    room_ = std::exchange(other.room_, 0);
    return *this;
  }
  ~GrowingTensor() = default;

  const Tensor<T>& tensor() const { return values_; }
  Index size() const { return values_.size(); }

  void append(const T* values, Index count) {
    if (count > room_) move_to_larger_buffer(count);
    end_ = std::copy_n(values, count, end_);
    room_ -= count;
    values_ = TensorAccess::make<T>(TensorAccess::buffer(values_), {size() + count});
  }
  void push_back(T value) { append(&value, 1); }

 private:
  void move_to_larger_buffer(Index count) {
    room_ = size() + count;
    Buffer larger;
    end_ = std::copy_n(values_.data(), size(), larger.overwrite<T>(size() + room_));
    values_ = TensorAccess::make<T>(std::move(larger), values_.shape());
  }

  Tensor<T> values_;
  /// Where the next number goes, and how many fit there.
  T* end_ = nullptr;
  Index room_ = 0;
};

}  // namespace traintap::detail
