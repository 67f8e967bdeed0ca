#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include <string>
#include <type_traits>
#include <utility>

#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/replay/first_difference.hpp"

namespace traintap::detail {

/// 0 for numbers that count as equal.
template <class = void>
double gap_between(double a, double b, const DifferenceOptions& options) {
  if (!is_finite(a) || !is_finite(b)) {
    const bool equal = is_nan(a) || is_nan(b) ? is_nan(a) && is_nan(b) : a == b;
    return equal ? 0 : std::bit_cast<double>(infinity_bits<double>);
  }
  const double gap = std::abs(a - b);
  return gap > options.absolute + options.relative * std::max(std::abs(a), std::abs(b)) ? gap : 0;
}

/// Compares the value that `found` names, whose shapes are equal. If it differs, this fills in the
/// gap, the explanation and, unless `ids` is empty, the rows.
///
/// `epsilon` is that of the less exact run. A sum of a thousand terms in another order is off by
/// some tens of it, relative to the largest number.
template <class A, class B>
bool measure_gap(const Tensor<A>& a, const Tensor<B>& b, const Tensor<Index>& ids, double epsilon,
                 const DifferenceOptions& options, Difference& found) {
  Index count = 0;
  Index worst = 0;
  Index last_row = -1;
  double largest = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const double pair[] = {a.data()[i], b.data()[i]};
    for (const double value : pair) {
      if (is_finite(value)) largest = std::max(largest, std::abs(value));
    }
    const double gap = gap_between(pair[0], pair[1], options);
    if (gap == 0) continue;
    ++count;
    if (gap > found.gap) worst = i;
    found.gap = std::max(found.gap, gap);
    const Index row = ids.size() > 0 ? i / (a.size() / ids.size()) : -1;
    if (std::exchange(last_row, row) != row) found.row_ids.push_back(ids[row]);
  }
  if (count == 0) return false;
  found.relative_gap = is_finite(found.gap) ? found.gap / largest : found.gap;
  found.looks_like_rounding = is_finite(found.gap) && found.relative_gap <= 64 * epsilon;
  // A float and a double that differ may have the same shortest text.
  using Wider = std::common_type_t<A, B>;
  const std::string values =
      str_cat(number_text<Wider>(a[worst]), " against ", number_text<Wider>(b[worst]));
  found.explanation =
      a.size() == 1
          ? str_cat("It is ", values, ".")
          : str_cat("Of its ", a.size(), " numbers, ", count, count == 1 ? " differs" : " differ",
                    ". The largest gap is at ", unravel(worst, a.shape()), ": ", values, ".");
  if (is_finite(found.gap)) {
    found.explanation +=
        str_cat(" The gap is ", number_text(found.relative_gap, std::chars_format::general, 2),
                " times the tensor's largest magnitude.");
  }
  found.explanation += found.looks_like_rounding
                           ? " That looks like rounding, as from another order of operations. To "
                             "look past it, give a tolerance."
                           : " That is more than rounding in one step would explain.";
  return true;
}

}  // namespace traintap::detail
