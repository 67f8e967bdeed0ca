#pragma once

#include <bit>
#include <cstdint>

namespace traintap::detail {

/// Floats of this size have no fraction, so adding it rounds a small number to a whole one, n. The
/// lowest bits of the sum are then n + 127, which is how a float stores the exponent of 2^n.
inline constexpr float rounding_shift = 0x1.8p23F + 127;
inline constexpr auto rounding_shift_bits = std::bit_cast<std::uint32_t>(rounding_shift);

}  // namespace traintap::detail
