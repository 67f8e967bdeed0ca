#pragma once

#include <ostream>
#include <string_view>

namespace traintap {

/// The instruction sets for which traintap's vectorized loops are built, from the narrowest to the
/// widest. The widest that the processor has is chosen at run time, so a program needs no -march
/// flag.
enum class Kernels {
  /// Eigen's packets for the flags that traintap was built with. This is the only set on processors
  /// other than x86-64, and with compilers other than GCC and Clang.
  baseline,
  /// AVX2 with fused multiply-add. Its results differ from the baseline's in the last bits.
  avx2,
  /// AVX-512 for large matrix products, and AVX2 for the rest. It gives the same bits as `avx2`.
  avx512
};

/// Returns the set that this thread's operations use.
///
/// Checkpoints, saved steps and recordings note their set. A resumed run or a replayed step uses
/// that set if it is available.
Kernels kernels();

/// Stops all threads from using a set wider than `widest`. To get the same bits on machines of
/// different ages, call it with `Kernels::baseline` before training.
///
/// `Kernels::avx512` lifts the limit. Call it between runs, because a run that is under way may
/// keep its set.
void limit_kernels(Kernels widest);

/// The enumerator's name, such as "avx2".
std::string_view to_string(Kernels set);
/// Prints the enumerator's name.
std::ostream& operator<<(std::ostream& out, Kernels set);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/kernels-inl.hpp"
#endif
