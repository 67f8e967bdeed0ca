#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "traintap/detail/kernels/selection.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/support/index_math.hpp"

// A digest that is fast enough for every batch of a run. Recordings hold it, so its result must
// never change.

namespace traintap::detail {

inline constexpr std::size_t folded_block = 128;

/// Folds one block or more into 8 lanes of 64 bits, and sums each lane's states. The last block may
/// overlap the one before. `Words` is one lane or a vector of them, with the same result.
template <class Words>
[[gnu::always_inline]] inline std::uint64_t fold_bytes(const char* bytes, std::size_t size) {
  constexpr std::size_t count = folded_block / 2 / sizeof(Words);
  Words states[2 * count]{};
  for (std::size_t at = 0; at < size; at += folded_block) {
    const char* from = bytes + (at + folded_block <= size ? at : size - folded_block);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) {
      Words first;
      Words second;
      std::memcpy(&first, from + i * sizeof first, sizeof first);
      std::memcpy(&second, from + (count + i) * sizeof first, sizeof first);
      second ^= second >> 29;  // or else a change of both words' signs would cancel
      states[i] = ((states[i] << 7) | (states[i] >> 57)) ^ (first + second);
      states[count + i] += states[i];
    }
  }
  std::uint64_t lanes[16];
  std::memcpy(lanes, states, sizeof lanes);
  std::uint64_t result = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) {
    const std::uint64_t mixed = (lanes[i] ^ (lanes[i] >> 32)) * 0x9e3779b97f4a7c15 + lanes[8 + i];
    result += (mixed ^ (mixed >> 29)) * (0xd6e8feb86659fd93 + 0x632be59bd9b4e01a * i);
  }
  return result;
}

#if TRAINTAP_WIDE_KERNELS
template <class = void>
[[gnu::target("avx2")]] std::uint64_t fold_bytes_avx2(const char* bytes, std::size_t size) {
  using Words = std::uint64_t __attribute__((vector_size(32)));
  return fold_bytes<Words>(bytes, size);
}
#endif

/// Takes the arguments of `digest`, but computes a different hash.
template <class T>
std::uint64_t quick_digest(const T* values, Index count, std::uint64_t earlier) {
  const char* bytes = reinterpret_cast<const char*>(values);
  const std::size_t size = to_size(count) * sizeof(T);
  if (size < folded_block) return digest(values, count, earlier);
#if TRAINTAP_WIDE_KERNELS
  const std::uint64_t folded = KernelSelection::current() >= KernelSelection::avx2
                                   ? fold_bytes_avx2(bytes, size)
                                   : fold_bytes<std::uint64_t>(bytes, size);
#else
  const std::uint64_t folded = fold_bytes<std::uint64_t>(bytes, size);
#endif
  return Random(folded + earlier + size).bits(0);
}

}  // namespace traintap::detail
