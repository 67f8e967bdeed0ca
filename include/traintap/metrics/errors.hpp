#pragma once

#include <span>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/detail/metrics/row_mean.hpp"
#include "traintap/metrics/metric.hpp"

// The metrics of regression. They have Keras's short names, because the long ones name the losses.

namespace traintap {

/// The mean absolute error, as a metric. `MeanAbsoluteError` is the loss.
struct MAE : detail::RowMean {
  /// The default key is "mae".
  explicit MAE(const MetricOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
};

/// The mean squared error, as a metric. `MeanSquaredError` is the loss.
struct MSE : detail::RowMean {
  /// The default key is "mse".
  explicit MSE(const MetricOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
};

/// The root mean squared error.
struct RMSE : detail::RowMean {
  /// The default key is "rmse".
  explicit RMSE(const MetricOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The square root of the mean over all rows, which differs from the mean of the batches' roots.
  double result(std::span<const double> sums) const;
};

/// The options of `R2Score`.
struct R2ScoreOptions {
  /// Which of several outputs to measure, as in `MetricOptions`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
  /// The most columns that y_pred may have on its last axis. The metric keeps four sums for each.
  Count max_columns = 64;
};

/// The coefficient of determination, R²: 1 - the mean squared error / the variance of the targets.
/// It is computed for each column of the last axis, and averaged over the columns.
struct R2Score : Metric {
  /// The default key is "r2_score".
  explicit R2Score(const R2ScoreOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// Returns the score. A column whose targets are constant scores 1 if it has no error, where
  /// Keras gives NaN, and otherwise 0. Targets count as constant if their standard deviation is
  /// below about 3e-7 of their mean, so center such targets.
  double result(std::span<const double> sums) const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/errors-inl.hpp"
#endif
