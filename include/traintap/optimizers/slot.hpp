#pragma once

#include <string>

namespace traintap {

/// Describes an array that an optimizer keeps beside each weight, such as a momentum. It has the
/// weight's shape, and `Update::slots` gives access to it.
struct Slot {
  /// Its name in a saved state.
  std::string name{};
  /// The number that each element starts from.
  double initial = 0;
};

}  // namespace traintap
