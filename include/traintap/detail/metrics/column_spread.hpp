#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "traintap/core/count.hpp"

namespace traintap::detail {

/// The weighted sum of a column's squared deviations from its mean, as sums that can be added up
/// over batches and ranks, and that a large mean does not swamp.
///
/// One sum is the spread within the batches. The spread between them follows from the sums of the
/// batches' weights w, of w · mean and of w · mean², which nearly cancel. So each of those is kept
/// as two: the leading 24 bits of its terms, which add up without rounding, and the rest.
class ColumnSpread {
 public:
  static constexpr Index sum_count = 7;

  /// Takes one number of a batch.
  void add(double value, double weight) {
    if (weight_ == 0) origin_ = value;
    weight_ += weight;
    offsets_ += weight * (value - origin_);
    squares_ += weight * (value - origin_) * (value - origin_);
  }

  /// Adds the batch to `sums`, the first of which stays 0 only if there was no number.
  void add_to(double* sums) const {
    if (weight_ == 0) return;
    const double mean = origin_ + offsets_ / weight_;
    double head = weight_;
    double rest = 0;
    for (const double factor : {1.0, mean, mean}) {
      const double next = leading_bits(head * factor);
      rest = std::fma(head, factor, -next) + rest * factor;
      head = next;
      *sums++ += head;
      *sums++ += rest;
    }
    *sums += squares_ - offsets_ * offsets_ / weight_;
  }

  /// It is exactly 0 if all numbers were equal.
  static double result(const double* sums) {
    const double mean = (sums[2] + sums[3]) / (sums[0] + sums[1]);
    const auto centered = [&](const double* lower) {
      return std::fma(-mean, lower[0], lower[2]) + std::fma(-mean, lower[1], lower[3]);
    };
    const double between = centered(sums + 2) - mean * centered(sums);
    const bool is_rounding = between <= 1e-19 * sums[4];
    return sums[6] + (is_rounding ? 0 : between);
  }

 private:
  static double leading_bits(double value) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 29U << 29U);
  }

  double origin_ = 0;
  double weight_ = 0;
  double offsets_ = 0;
  double squares_ = 0;
};

}  // namespace traintap::detail
