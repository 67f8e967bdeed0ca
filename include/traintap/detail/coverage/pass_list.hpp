#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "traintap/callbacks/coverage_results.hpp"
#include "traintap/detail/coverage/pass_archive.hpp"
#include "traintap/detail/support/growing_tensor.hpp"

namespace traintap::detail {

/// A list of passes, encoded as a checkpoint holds them. A pass with the same results as the one
/// before it, as most have, takes two numbers.
template <class = void>
class PassList {
 public:
  Index size() const { return size_; }
  const Tensor<Index>& saved() const { return numbers_.tensor(); }

  void push_back(PassCoverage pass) {
    numbers_.push_back(std::exchange(pass.epoch, 0));
    CoverageArchive<> archive;
    archive(pass);
    const Tensor<Index> findings = archive.saved();
    const bool differs = findings != std::exchange(latest_findings_, findings);
    numbers_.push_back(differs ? 1 : 0);
    if (differs) numbers_.append(findings.data(), findings.size());
    ++size_;
  }

  static std::vector<PassCoverage> read(const Tensor<Index>& saved) {
    std::vector<PassCoverage> passes;
    PassCoverage pass;
    for (CoverageArchive<> archive(saved); !archive.at_end();) {
      Index epoch = 0;
      bool differs = false;
      archive(epoch, differs);
      if (differs) archive(pass);
      pass.epoch = epoch;
      passes.push_back(pass);
    }
    return passes;
  }

 private:
  GrowingTensor<Index> numbers_;
  Tensor<Index> latest_findings_;
  Index size_ = 0;
};

}  // namespace traintap::detail
