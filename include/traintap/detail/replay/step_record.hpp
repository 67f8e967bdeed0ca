#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "traintap/core/count.hpp"
#include "traintap/hooks/phase.hpp"

namespace traintap::detail {

/// The digests by which a step is compared, in the order in which the step computes their values.
struct StepDigests {
  std::uint32_t row_ids = 0;
  std::uint32_t inputs = 0;
  /// The batch's other fields: targets, sample weights and extras.
  std::uint32_t targets = 0;
  std::uint32_t losses = 0;
  /// The weights at the end of the step.
  std::uint32_t weights = 0;
};

/// What a recording keeps of each step. Its bytes are file format; see docs/design/formats.md.
struct StepRecord {
  /// Never 0 in a record that was written whole.
  std::uint32_t checksum = 0;
  /// The length of the attachment that follows the record.
  std::uint32_t attached_bytes = 0;
  std::uint32_t epoch = 0;
  std::uint32_t batch = 0;
  /// The epoch in which the pass over the data began, and the batch's position in that pass.
  std::uint32_t pass_epoch = 0;
  std::uint32_t pass_batch = 0;
  double loss = 0;
  double learning_rate = 0;
  StepDigests digests{};
  /// An `Outcome`.
  std::uint8_t outcome = 0;
  /// Whether the optimizer made its update, and whether the Trainer counted the step.
  std::uint8_t updated = 0;
  std::uint8_t counted = 0;
  /// Whether the step starts from its own keyframe, and not from what the step before it left.
  std::uint8_t needs_keyframe = 0;
};

static_assert(sizeof(StepRecord) == 64);

/// A record as it was read, with its step's number.
struct RecordedStep : StepRecord {
  Index step = 0;
  /// Empty, or the bytes of a `State` with the parts below.
  std::string attachment{};
};

namespace attached {
/// What callbacks have set, by the names that hooks use: before the forward pass, before the
/// update, and after it.
inline constexpr std::string_view before_forward = "begin";
inline constexpr std::string_view before_update = "update";
inline constexpr std::string_view after_update = "end";
/// The batch, as a step file holds it.
inline constexpr std::string_view batch = "batch";
}  // namespace attached

}  // namespace traintap::detail
