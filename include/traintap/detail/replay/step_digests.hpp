#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "traintap/autodiff/weight.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/replay/quick_digest.hpp"
#include "traintap/detail/replay/step_record.hpp"
#include "traintap/detail/support/hash.hpp"

// Recordings hold these digests, so their results must never change.

namespace traintap::detail {

/// Takes the digests of a step whose only named values so far are its batch's fields. The order of
/// the fields does not matter.
template <class T>
void digest_batch(const Recording<T>& step, StepDigests& digests) {
  digests.row_ids =
      static_cast<std::uint32_t>(quick_digest(step.row_ids.data(), step.row_ids.size(), 0));
  digests.inputs = digests.targets = 0;
  for (const auto& field : step.values.entries()) {
    const std::uint64_t name = digest(field.name.data(), std::ssize(field.name));
    (is_within(field.name, value_name::x) ? digests.inputs : digests.targets) +=
        static_cast<std::uint32_t>(quick_digest(field.node->data, field.node->size(), name));
  }
}

/// Covers the batch's loss and that of each row.
template <class T>
std::uint32_t digest_losses(const Recording<T>& step, double loss) {
  const TapeNode<T>* rows = step.values.find(Role::sample_loss);
  // A NaN's sign and payload may depend on the order in which a compiler put two operands.
  if (is_nan(loss)) return 0;
  const std::uint64_t whole = digest(&loss, 1);
  return static_cast<std::uint32_t>(rows != nullptr ? quick_digest(rows->data, rows->size(), whole)
                                                    : whole);
}

/// The most numbers of one weight that a step digests.
inline constexpr Index digested_weight_size = 4096;

/// For a larger weight, successive steps digest successive parts.
template <class T>
std::uint32_t digest_weights(std::span<Weight<T>* const> weights, Index step) {
  std::uint64_t result = 0;
  for (const Weight<T>* weight : weights) {
    const Tensor<T>& values = weight->value();
    const Index size = values.size();
    const Index parts = divide_up(size, digested_weight_size);
    const Index first = parts > 1 ? step % parts * digested_weight_size : 0;
    result =
        quick_digest(values.data() + first, std::min(size - first, digested_weight_size), result);
  }
  return static_cast<std::uint32_t>(result);
}

}  // namespace traintap::detail
