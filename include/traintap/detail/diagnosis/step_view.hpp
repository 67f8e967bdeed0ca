#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/capture/snapshot.hpp"
#include "traintap/hooks/events.hpp"

namespace traintap::detail::diagnosis {

/// One step as a diagnosis reads it, whether it is running or was captured.
template <class T>
class StepView {
 public:
  explicit StepView(const InsideLoss<T>& event) : event_(&event) {}
  explicit StepView(const Snapshot<T>& snapshot) : snapshot_(&snapshot) {}

  Phase phase() const { return event_ ? event_->phase() : snapshot_->phase(); }
  Index step() const { return event_ ? event_->step() : snapshot_->step(); }
  double loss() const { return event_ ? event_->loss() : snapshot_->loss(); }
  Index size() const { return event_ ? event_->size() : snapshot_->size(); }
  Tensor<Index> row_ids() const { return event_ ? event_->row_ids() : snapshot_->row_ids(); }
  std::vector<std::string> names() const { return event_ ? event_->names() : snapshot_->names(); }

  std::optional<Tensor<T>> find(std::string_view name) const {
    if (event_) return event_->find(name);
    return snapshot_->contains(name) ? std::optional((*snapshot_)[name]) : std::nullopt;
  }

  /// Empty also for a value that does not have the batch's rows, such as one that a collector has
  /// reduced.
  std::optional<Tensor<T>> find_rows(std::string_view name) const {
    std::optional<Tensor<T>> value = find(name);
    if (!value || value->size() == 0 || value->shape().rank() == 0) return std::nullopt;
    return value->shape()[0] == size() ? value : std::nullopt;
  }

  /// Empty for a captured step, and in a loop that does not provide its learning rate.
  std::optional<double> learning_rate() const {
    try {
      return event_ ? std::optional(event_->learning_rate()) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Null for a captured step.
  const InsideLoss<T>* event() const { return event_; }

 private:
  const InsideLoss<T>* event_ = nullptr;
  const Snapshot<T>* snapshot_ = nullptr;
};

}  // namespace traintap::detail::diagnosis
