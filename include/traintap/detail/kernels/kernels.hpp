#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "traintap/core/count.hpp"
#include "traintap/detail/kernels/cell_planes.hpp"
#include "traintap/detail/kernels/copy_few.hpp"
#include "traintap/detail/kernels/matrix_view.hpp"
#include "traintap/detail/kernels/rounding_shift.hpp"
#include "traintap/detail/kernels/selection.hpp"
#include "traintap/detail/kernels/update_rules.hpp"
#include "traintap/detail/kernels/window.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/pooled.hpp"

// Builds the vectorized loops in source/ once for each instruction set, each in a namespace of its
// own. The linker keeps one copy of an inline function, so a function that may hold wider
// instructions must never share its name with one that may not.
//
// The sources include nothing, and their loops over packs call nothing from the standard library,
// since an unoptimized build could not inline it.

// The baseline's registers depend on the build's flags, which may differ between a program's files.
#if defined(EIGEN_VECTORIZE_AVX512)
#define TRAINTAP_BASELINE baseline_512
#elif defined(EIGEN_VECTORIZE_AVX)
#define TRAINTAP_BASELINE baseline_256
#elif defined(EIGEN_VECTORIZE)
#define TRAINTAP_BASELINE baseline_128
#else
#define TRAINTAP_BASELINE baseline_scalar
#endif

namespace traintap::detail {

namespace TRAINTAP_BASELINE {
#include "traintap/detail/kernels/source/eigen_pack.inc"
// The others build on the pack.
#include "traintap/detail/kernels/source/all.inc"
}  // namespace TRAINTAP_BASELINE
namespace baseline = TRAINTAP_BASELINE;

#if TRAINTAP_WIDE_KERNELS

// GCC can optimize these even in a Debug build.
#if !defined(__clang__)
#pragma GCC push_options
#if !defined(__OPTIMIZE__)
#pragma GCC optimize("O2", "inline")
#endif
#endif

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif
namespace avx2 {
inline constexpr Index register_bytes = 32;
#include "traintap/detail/kernels/source/x86_pack.inc"
// The others build on the pack.
#include "traintap/detail/kernels/source/all.inc"
}  // namespace avx2

#if defined(__clang__)
#pragma clang attribute pop
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f"))), apply_to = function)
#else
#pragma GCC target("avx512f")
#endif
// Only the products gain from AVX-512; the other loops wait for memory, or are too short. A product
// adds its terms in the same order at any width, so this set gives the same bits as AVX2.
namespace avx512 {
inline constexpr Index register_bytes = 64;
using avx2::transpose;
#include "traintap/detail/kernels/source/x86_pack.inc"
// The others build on the pack.
#include "traintap/detail/kernels/source/loops.inc"
#include "traintap/detail/kernels/source/product.inc"
#include "traintap/detail/kernels/source/sparse_product.inc"
}  // namespace avx512

#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#else
namespace avx2 = baseline;
namespace avx512 = baseline;
#endif

[[gnu::always_inline]] inline bool uses_baseline() {
  return KernelSelection::current() == KernelSelection::baseline;
}

}  // namespace traintap::detail

#undef TRAINTAP_BASELINE

/// Makes a call in the set of kernels that is in use: `TRAINTAP_KERNEL(add(in, count, out))`.
#define TRAINTAP_KERNEL(...)                                                       \
  (::traintap::detail::uses_baseline() ? ::traintap::detail::baseline::__VA_ARGS__ \
                                       : ::traintap::detail::avx2::__VA_ARGS__)
