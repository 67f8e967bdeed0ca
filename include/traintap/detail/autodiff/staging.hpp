#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "traintap/detail/autodiff/step_index.hpp"
#include "traintap/detail/autodiff/weight_data.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap::detail {

/// The values that weights will take with a step's update, such as moving statistics.
template <class T>
class Staging {
 public:
  struct Entry {
    std::shared_ptr<WeightData<T>> weight;
    Tensor<T> value;
  };

  /// The numbers for `weight`, to be changed. They start as its present ones.
  std::span<T> stage(const Weight<T>& weight) {
    const std::size_t staged = index_.size();
    if (entries_.size() == staged) entries_.emplace_back();
    Entry& entry = entries_[index_.insert(AddressKey(data_of(weight).get())).position];
    if (index_.size() > staged) {
      const Tensor<T>& now = weight.value();
      if (entry.weight != data_of(weight)) entry.weight = data_of(weight);
      std::copy(now.begin(), now.end(), overwrite(entry.value, now.shape()));
    }
    return {modify(entry.value), to_size(entry.value.size())};
  }

  /// Null if nothing is staged for `weight`.
  const Tensor<T>* find(const Weight<T>& weight) const {
    if (index_.size() == 0) return nullptr;
    const std::size_t position = index_.find(AddressKey(data_of(weight).get()));
    return position != no_position ? &entries_[position].value : nullptr;
  }

  std::span<const Entry> entries() const { return {entries_.data(), index_.size()}; }

  /// Forgets the values and keeps their memory.
  void end_step() { index_.end_step(); }

 private:
  StepIndex index_;
  std::vector<Entry> entries_;
};

}  // namespace traintap::detail
