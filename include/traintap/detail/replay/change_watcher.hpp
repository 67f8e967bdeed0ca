#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/optimizers/optimizer_state.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/train/trainer_state.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

template <class T>
bool same_bits(const Tensor<T>& a, const Tensor<T>& b) {
  return bytes_of(a.data(), a.size()) == bytes_of(b.data(), b.size());
}

/// Notices what callbacks do to a Trainer between its updates, by whatever means.
///
/// It holds a handle to each weight's numbers. Numbers that are held are never written, so a weight
/// that was changed has moved to another address.
template <class T>
class ChangeWatcher {
 public:
  explicit ChangeWatcher(const TrainerState<T>& trainer) : trainer_(trainer) {}

  /// Call these around the update, which would otherwise have to copy the weights.
  void release_weights() { held_.clear(); }
  void hold_weights() {
    for (const Weight<T>* weight : trainer_.model.weights()) held_.push_back(weight->value());
    optimizer_ = optimizer_stamp();
  }

  /// Sets "<prefix>/weight/<name>" for each weight that has changed since the last call.
  void take_weights(std::string_view prefix, State& changes) {
    const auto weights = trainer_.model.weights();
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (held_[i].data() == weights[i]->value().data()) continue;
      const Tensor<T> before = std::exchange(held_[i], weights[i]->value());
      if (same_bits(before, held_[i])) continue;
      changes.set(child_name(prefix, child_name(value_name::weight, weights[i]->name())), held_[i]);
    }
  }

  /// Whether the optimizer was given another state, or a weight was frozen or unfrozen, since the
  /// last step. It is true at the first step.
  bool take_other_changes() {
    const bool is_first = !std::exchange(has_begun_, true);
    if (is_first) hold_weights();
    std::uint64_t modes = 0;
    for (const Weight<T>* weight : trainer_.model.weights()) {
      modes = stamp_with(modes, weight->trainable() ? 1 : 2);
    }
    return std::exchange(modes_, modes) != modes || optimizer_ != optimizer_stamp() || is_first;
  }

 private:
  /// Loading a state replaces the optimizer's table.
  std::pair<Index, const void*> optimizer_stamp() const {
    const OptimizerState<T>& state = OptimizerAccess::state(*trainer_.optimizer);
    return {state.iterations, state.table.entries.data()};
  }

  const TrainerState<T>& trainer_;
  std::vector<Tensor<T>> held_;
  bool has_begun_ = false;
  std::uint64_t modes_ = 0;
  std::pair<Index, const void*> optimizer_;
};

}  // namespace traintap::detail
