#pragma once

#include <concepts>
#include <cstdint>

namespace traintap {

/// The integer type of sizes, positions and row ids. It is signed, as in Eigen.
using Index = std::int64_t;

/// The type of integer options and parameters. It accepts any integer type and converts to `Index`.
/// So `{.batch_size = rows.size()}` compiles, where a plain `Index` would give a narrowing error.
class Count {
 public:
  /// Converts from any integer type.
  template <std::integral Integer>
  constexpr Count(Integer value) : value_(static_cast<Index>(value)) {}

  /// The number.
  constexpr operator Index() const { return value_; }

 private:
  Index value_;
};

}  // namespace traintap
