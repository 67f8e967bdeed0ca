#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/support/message.hpp"

// The bodies of metrics/metric.hpp are built on this header, so it cannot include that one.
namespace traintap {
template <class T>
class MetricInputs;
}

namespace traintap::detail {

/// Guards the lists of metrics that have warned, since `evaluate` is const and may run on several
/// threads.
inline std::mutex warned_metrics_mutex;

/// Whether the metric `key` may still warn. `warned` lists those that have warned already, and is
/// null on a rank that leaves the warnings to another.
inline bool may_warn(const std::vector<std::string>* warned, std::string_view key) {
  const std::lock_guard lock(warned_metrics_mutex);
  return warned != nullptr && std::find(warned->begin(), warned->end(), key) == warned->end();
}

[[gnu::cold]] inline void warn_of_metric(std::vector<std::string>& warned, std::string_view key,
                                         std::string_view text) {
  const std::lock_guard lock(warned_metrics_mutex);
  warned.emplace_back(key);
  warn("metric \"", key, "\": ", text);
}

/// What the built-in metrics need of `MetricInputs` and `Metric` beyond their public members.
struct MetricAccess {
  template <class T>
  static const Recording<T>& recording(const MetricInputs<T>& batch) {
    return recording_of(batch.tape_);
  }

  /// The `label_mask` of the metric's output if it fits `count` values, and otherwise null.
  template <class T>
  static TapeNode<T>* mask(const MetricInputs<T>& batch, Index count) {
    TapeNode<T>* found = label_mask(recording(batch), batch.output_);
    return found != nullptr && count % found->size() == 0 ? found : nullptr;
  }

  /// The sample weights for `count` values, with 0 where `mask`, which may be null, is 0.
  template <class T>
  static typename MetricInputs<T>::Weights weights(const MetricInputs<T>& batch, Index count,
                                                   TapeNode<T>* mask) {
    const TapeNode<T>* given =
        batch.weighted_ ? recording(batch).values.find_for(Role::sample_weight, batch.output_)
                        : nullptr;
    if (given != nullptr && count % given->size() != 0) {
      batch.fail("it has ", count, " values, which weights of shape ", given->shape,
                 " do not fit. List it under metrics, which are not weighted.");
    }
    if (given != nullptr && mask != nullptr) {
      T* both = mask->template take_scratch<T>(count);
      mask_weights(given, mask, count, both);
      return {both, 1};
    }
    const TapeNode<T>* only = given != nullptr ? given : mask;
    if (only == nullptr) return {};
    return {only->data, count / only->size()};
  }

  /// Warns with `text` if `condition()` holds, unless this metric has warned before.
  template <class T, class Condition>
  static void warn_once(const MetricInputs<T>& batch, Condition condition, std::string_view text) {
    if (may_warn(batch.warned_, batch.key_) && condition()) {
      warn_of_metric(*batch.warned_, batch.key_, text);
    }
  }

  /// `function` takes the sums of a whole pass, and returns a warning or an empty text.
  template <class AnyMetric>
  static void set_review(AnyMetric& metric, std::string (*function)(std::span<const double>)) {
    metric.review_ = function;
  }

  template <class AnyMetric>
  static std::string review(const AnyMetric& metric, std::span<const double> sums) {
    return metric.review(sums);
  }
};

}  // namespace traintap::detail
