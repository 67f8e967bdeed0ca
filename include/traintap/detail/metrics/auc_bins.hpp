#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/metrics/row_mean.hpp"
#include "traintap/detail/support/message.hpp"

// `AUC` has two sums for each bin between neighbouring thresholds: the weight of the negative
// targets whose score falls in it, and that of the positive ones.

namespace traintap::detail {

inline Index auc_sum_count(Index thresholds, bool log_spacing) {
  const Index factor = log_spacing ? 100 : 1;
  return 2 *
         (factor * require_between("AUC", "num_thresholds", thresholds, 2, 1'000'000 / factor) - 1);
}

/// The bin of a probability, among `bins` of equal width. The thresholds are rounded to `T`, and a
/// probability that equals one is in the bin below it.
template <class T>
Index even_bin(T p, Index bins) {
  const auto count = static_cast<double>(bins);
  const double nearest = std::round(p * count);
  const Index bin = static_cast<Index>(nearest) - (p > static_cast<T>(nearest / count) ? 0 : 1);
  return std::clamp<Index>(bin, 0, bins - 1);
}

/// How many powers of ten lie between `least` and the size of `x`, which counts up to `most`. The
/// result has the sign of `x`.
inline double signed_decades(double x, double least, double most) {
  return std::copysign(std::log10(std::clamp(std::abs(x), least, most) / least), x);
}

/// The bin of any score. Scores crowd around 0 (rare events, small logits), around 0.5 (a weak
/// model) and below 1 (a confident one), so the bins narrow towards each of these. Every term rises
/// with the score, and their sum runs from -100 to 100.
inline Index log_bin(double score, Index bins) {
  const double decades = signed_decades(score, 1e-38, 1e38) + signed_decades(score - 0.5, 1e-8, 1) +
                         signed_decades(score - 1, 1e-16, 1);
  const auto bin = static_cast<Index>((decades + 100) / 200 * static_cast<double>(bins));
  return std::clamp<Index>(bin, 0, bins - 1);
}

/// Fractions of all pairs of a negative and a positive target.
struct PairFractions {
  /// Those in which the positive one is in a higher bin.
  double ordered = 0;
  /// Those within one bin.
  double tied = 0;
};

inline PairFractions pair_fractions(std::span<const double> sums) {
  double negatives = 0;
  double positives = 0;
  PairFractions pairs;
  for (std::size_t i = 0; i < sums.size(); i += 2) {
    pairs.ordered += sums[i + 1] * negatives;
    pairs.tied += sums[i + 1] * sums[i];
    negatives += sums[i];
    positives += sums[i + 1];
  }
  return {ratio(pairs.ordered, negatives * positives), ratio(pairs.tied, negatives * positives)};
}

/// The area under the precision-recall curve. Precision is not linear in recall, so within a bin
/// the true positives are interpolated linearly in the predicted positives (Davis and Goadrich,
/// 2006), as in Keras.
inline double precision_recall_area(std::span<const double> sums) {
  double hits = 0;
  double predicted = 0;
  double area = 0;
  for (std::size_t end = sums.size(); end > 0; end -= 2) {
    const double more_hits = sums[end - 1];
    const double more = more_hits + sums[end - 2];
    const double slope = ratio(more_hits, more);
    area += slope * (more_hits + (hits - slope * predicted) * std::log1p(ratio(more, predicted)));
    hits += more_hits;
    predicted += more;
  }
  return ratio(area, hits);
}

/// A warning if the bins leave the area uncertain by more than 0.05, and otherwise an empty text.
template <bool log_spacing>
[[gnu::cold]] std::string review_auc(std::span<const double> sums) {
  const double tied = pair_fractions(sums).tied;
  if (!(tied > 0.1)) return {};
  return str_cat(
      "the scores fell between too few thresholds to order ", std::lround(100 * tied),
      "% of the pairs of a positive and a negative target. Unless those scores are equal, "
      "the area may be far off. ",
      log_spacing ? "Raise num_thresholds, or subtract the scores' common offset."
                  : "Set {.log_spacing = true}.");
}

}  // namespace traintap::detail
