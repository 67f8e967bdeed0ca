#pragma once

#include <filesystem>
#include <string>

#include "traintap/core/kernels.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/kernels/selection.hpp"

// The last bits of a step depend on the set of kernels, so checkpoints and step files say which
// ran.
namespace traintap::detail {

inline void record_kernels(State& state) {
  state.set("kernels", std::string(to_string(kernels())));
}

/// The set of kernels with which to continue from the file at `path`. It is the one that its
/// `state` records, unless that needs wider SIMD instructions than the set in use. The files of
/// release 0.1.0 record none.
inline int kernels_to_go_on_with(const State& state, const std::filesystem::path& path,
                                 bool may_warn) {
  const int in_use = KernelSelection::current();
  if (!state.contains("kernels")) return in_use;
  const std::string name = state.text("kernels");
  for (int set = KernelSelection::baseline; set <= in_use; ++set) {
    if (name == to_string(static_cast<Kernels>(set))) return set;
  }
  if (may_warn) {
    const bool same_bits = kernels() == Kernels::avx2 && name == to_string(Kernels::avx512);
    warn(path, " was written with the ", name,
         " kernels, which this processor lacks or limit_kernels excludes. ", "It goes on with the ",
         kernels(), " kernels, which give ", same_bits ? "the same bits." : "other last bits.");
  }
  return in_use;
}

}  // namespace traintap::detail
