#pragma once

#include <cstdint>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/core/error.hpp"

namespace traintap {

/// A counter-based random number generator. Think of it as an endless table that you read by
/// position.
///
/// It has no state to advance. A value depends only on the seed, the forks taken and its position,
/// which is why any step can be replayed.
///
/// ```cpp
/// const tt::Random random(42);
/// const double first = random.uniform(0);  // the same number every time
/// const double noise = random.fork(1).normal(0);
/// ```
class Random {
 public:
  /// Equal seeds give equal tables.
  explicit constexpr Random(Count seed = 0) : key_(mix(static_cast<std::uint64_t>(seed) + step)) {}

  /// Returns another generator, which is independent for each `branch`.
  constexpr Random fork(Count branch) const { return Random(bits(branch)); }

  /// 64 random bits: the output of the SplitMix64 generator at `position`.
  constexpr std::uint64_t bits(Count position) const {
    return mix(key_ + static_cast<std::uint64_t>(position) * step);
  }

  /// A uniform number in [0, 1).
  constexpr double uniform(Count position) const {
    return static_cast<double>(bits(position) >> 11) * 0x1p-53;
  }

  /// A uniform integer in [0, limit). A limit below 1 is an error.
  constexpr Index below(Count limit, Count position) const {
    if (limit < 1) detail::fail("Random::below: the limit must be positive, but is ", limit, ".");
    return static_cast<Index>(bits(position) % static_cast<std::uint64_t>(limit));
  }

  /// A normally distributed number with mean 0 and variance 1.
  double normal(Count position) const;

  /// The integers 0 to `count` - 1 in random order. A negative count is an error.
  std::vector<Index> permutation(Count count) const;

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t key_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/random-inl.hpp"
#endif
