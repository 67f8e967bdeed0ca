#pragma once

#include "traintap/metrics/errors.hpp"

#include <cmath>
#include <cstddef>

#include "traintap/detail/check.hpp"
#include "traintap/detail/config.hpp"
#include "traintap/detail/metrics/batch_values.hpp"
#include "traintap/detail/metrics/column_spread.hpp"

namespace traintap {

namespace detail {

/// Adds the size of each error, to the `exponent` 1 or 2, to the sums of a `RowMean`.
template <int exponent, class T>
void add_errors(const MetricInputs<T>& batch, std::span<double> sums) {
  const Paired<T> pair(batch);
  add_to_row_mean(batch, pair.y_pred.size(), sums, [&](Index i) {
    const double error = static_cast<double>(pair.y_true.data[i]) - pair.y_pred.data[i];
    return exponent == 1 ? std::abs(error) : error * error;
  });
}

inline constexpr Index r2_sums = ColumnSpread::sum_count + 1;

}  // namespace detail

TRAINTAP_INLINE MAE::MAE(const MetricOptions& options) : RowMean("mae", options) {}

template <class T>
void MAE::update(const MetricInputs<T>& batch, std::span<double> sums) const {
  detail::add_errors<1>(batch, sums);
}

TRAINTAP_INLINE MSE::MSE(const MetricOptions& options) : RowMean("mse", options) {}

template <class T>
void MSE::update(const MetricInputs<T>& batch, std::span<double> sums) const {
  detail::add_errors<2>(batch, sums);
}

TRAINTAP_INLINE RMSE::RMSE(const MetricOptions& options) : RowMean("rmse", options) {}

template <class T>
void RMSE::update(const MetricInputs<T>& batch, std::span<double> sums) const {
  detail::add_errors<2>(batch, sums);
}

TRAINTAP_INLINE double RMSE::result(std::span<const double> sums) const {
  return std::sqrt(RowMean::result(sums));
}

// A column's sums are those of a `ColumnSpread`, and then that of the squared errors.
TRAINTAP_INLINE R2Score::R2Score(const R2ScoreOptions& options)
    : Metric("r2_score",
             detail::r2_sums * detail::require_between("R2Score", "max_columns",
                                                       options.max_columns, 1, 1'000'000),
             options) {}

template <class T>
void R2Score::update(const MetricInputs<T>& batch, std::span<double> sums) const {
  const detail::Paired<T> pair(batch);
  const Shape& shape = pair.y_pred.shape;
  const Index columns = shape.rank() > 1 ? shape[-1] : 1;
  if (detail::r2_sums * columns > sum_count()) {
    batch.fail("y_pred has shape ", shape, ". Set {.max_columns = ", columns, "}.");
  }
  const Index count = shape.elements();
  const auto weights = batch.weights(count);
  for (Index column = 0; column < columns; ++column) {
    double* own = sums.data() + detail::r2_sums * column;
    detail::ColumnSpread spread;
    for (Index i = column; i < count; i += columns) {
      if (weights[i] == 0) continue;
      const double target = pair.y_true.data[i];
      const double error = target - pair.y_pred.data[i];
      spread.add(target, weights[i]);
      own[detail::r2_sums - 1] += weights[i] * error * error;
    }
    spread.add_to(own);
  }
}

TRAINTAP_INLINE double R2Score::result(std::span<const double> sums) const {
  double total = 0;
  double columns = 0;
  for (std::size_t at = 0; at < sums.size(); at += detail::r2_sums) {
    if (sums[at] == 0) continue;
    const double spread = detail::ColumnSpread::result(&sums[at]);
    const double error = sums[at + detail::r2_sums - 1];
    total += spread == 0 ? (error == 0 ? 1 : 0) : 1 - error / spread;
    ++columns;
  }
  return detail::ratio(total, columns);
}

}  // namespace traintap
