#pragma once

#include <algorithm>

#include "traintap/detail/kernels/kernels.hpp"
#include "traintap/detail/kernels/thread_pool.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// Applies a built-in optimizer's `rule` to a weight of `size` numbers, on several threads if it is
/// large.
template <class Rule>
void apply_rule(const Rule& rule, Index size) {
  constexpr Index block = 1024;
  constexpr Index cost = 8 * block;
  if (size <= block) return TRAINTAP_KERNEL(update(rule, 0, size));
  parallel_for(divide_up(size, block), cost, [&](Index first, Index last, Index /*part*/) {
    TRAINTAP_KERNEL(update(rule, first * block, std::min(last * block, size)));
  });
}

}  // namespace traintap::detail
