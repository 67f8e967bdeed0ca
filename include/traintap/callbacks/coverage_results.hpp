#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <vector>

#include "traintap/core/count.hpp"

namespace traintap {

/// A set of rows that `Coverage` reports: how many there are, and the lowest of their ids.
struct RowSet {
  /// The ids from `first` to `last`, both included.
  struct Range {
    /// The lowest id.
    Index first = 0;
    /// The highest id.
    Index last = 0;
    /// Whether both ends are equal.
    friend bool operator==(const Range&, const Range&) = default;
  };
  /// The most ranges that a set lists.
  static constexpr std::size_t most_ranges = 100;

  /// The exact number of rows.
  Index count = 0;
  /// The lowest ids, in rising order. Rows whose ids are unknown are only counted.
  std::vector<Range> ranges{};

  /// Adds the ids `first` to `last`, which must lie above all that came before.
  void append(Index first, Index last);

  /// Prints the first ten ranges, as in "3, 7..9 and 2 more".
  friend std::ostream& operator<<(std::ostream& out, const RowSet& rows);
};

/// What `Coverage` found in one pass over the data: the training or the validation of one epoch.
struct PassCoverage {
  /// The epoch, counted from 0.
  Index epoch = 0;
  /// The number of rows that the source has, if that is known.
  std::optional<Index> expected{};
  /// The number of rows that arrived, repeats included.
  Index arrived = 0;
  /// The different rows that arrived.
  RowSet seen{};
  /// Rows that the source counts, or that another epoch had, and that did not arrive. If each epoch
  /// takes only a part of the source, the last epoch lists the rows that arrived in none.
  RowSet missed{};
  /// Rows that arrived more than once, unless `Dataset::repeat` accounts for that.
  RowSet repeated{};
  /// Rows in a step whose update was skipped.
  RowSet skipped{};
  /// Whether every row should have arrived. It is false if a set number of steps may not reach them
  /// all.
  bool whole = true;
  /// Whether the ids in `missed` are a guess, which is right if ids are positions from 0.
  bool guessed_ids = false;
};

/// A validation row with the same inputs as a training row.
struct Leak {
  /// The validation row.
  Index validation_id = 0;
  /// The lowest id among the training rows that it equals.
  Index training_id = 0;
  /// Whether both ids are equal.
  friend bool operator==(const Leak&, const Leak&) = default;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/coverage_results-inl.hpp"
#endif
