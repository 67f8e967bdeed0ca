#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "traintap/autodiff/var.hpp"
#include "traintap/detail/metrics/row_mean.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap {

namespace detail {
template <class T>
void add_mean_of(const MetricInputs<T>& batch, const Var<T>& values, std::span<double> sums);
}

/// The mean of any named value of the step, such as a probe inside the loss. Padding and an
/// `ignore_class` are left out if the value's shape begins with that of the labels.
class Mean : public detail::RowMean {
 public:
  /// The default key is the value's name without its first prefix, so `Mean("probe/overlap")` logs
  /// "overlap" and "val_overlap".
  explicit Mean(std::string value, const MetricOptions& options = {});

  /// Adds one batch. A scalar counts once for each of the batch's rows. Throws if the step has no
  /// value of that name.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;

 private:
  std::string value_;
};

/// The mean of a function of `(y_true, y_pred)` that is written like a loss. Any built-in loss can
/// be logged in this way, as in `MeanMetric("mape", MeanAbsolutePercentageError())`. Padding and an
/// `ignore_class` are left out if the result's shape begins with that of the labels.
template <class F>
class MeanMetric : public detail::RowMean {
 public:
  /// `name` is the default key. The metric keeps `function`.
  MeanMetric(std::string_view name, F function, const MetricOptions& options = {})
      : RowMean(name, options), function_(std::move(function)) {}

  /// Calls the function on one batch. A scalar result counts once for each of the batch's rows.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const {
    detail::add_mean_of<T>(batch, function_(batch.y_true(), batch.y_pred()), sums);
  }

 private:
  F function_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/means-inl.hpp"
#endif
