#pragma once

#include <algorithm>

#include "traintap/detail/autodiff/axes.hpp"
#include "traintap/detail/kernels/kernels.hpp"

namespace traintap::detail {

inline constexpr Index longest_plain_sum = 512;

/// Sums each half and adds the two, so that rounding errors grow with the logarithm of `count`.
template <class T>
T pairwise_sum(const T* in, Index count) {
  if (count <= longest_plain_sum) return TRAINTAP_KERNEL(sum(in, count));
  const Index half = count / 2;
  return pairwise_sum(in, half) + pairwise_sum(in + half, count - half);
}

/// Writes the sum of each lane of `in` to `out`.
template <class T>
void sum_lanes(const T* in, const Lanes& lanes, T* out) {
  const auto [outer, length, inner] = lanes;
  if (inner == 1 && length <= longest_plain_sum) {
    TRAINTAP_KERNEL(row_sums(in, outer, length, out));
  } else if (inner == 1) {
    for (Index lane = 0; lane < outer; ++lane) out[lane] = pairwise_sum(in + lane * length, length);
  } else {
    std::fill_n(out, lanes.count(), T(0));
    for (Index block = 0; block < outer; ++block) {
      TRAINTAP_KERNEL(add_rows(in + block * length * inner, length, inner, out + block * inner));
    }
  }
}

/// Fills each lane of `out` with its number in `in`.
template <class T>
void fill_lanes(const T* in, const Lanes& lanes, T* out) {
  const auto [outer, length, inner] = lanes;
  if (inner == 1) return TRAINTAP_KERNEL(repeat_each(in, outer, length, out));
  const Index size = length * inner;
  for (Index block = 0; size > 0 && block < outer; ++block, in += inner, out += size) {
    std::copy_n(in, inner, out);
    for (Index done = inner; done < size; done *= 2)
      std::copy_n(out, std::min(done, size - done), out + done);
  }
}

}  // namespace traintap::detail
