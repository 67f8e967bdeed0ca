#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace traintap {

/// The statistic of a column that fills its missing cells.
enum class Fill {
  /// The mean of the column's numbers.
  mean,
  /// The median of the column's numbers.
  median
};

/// The value for the missing cells of an input column. It only carries an argument, so only its
/// constructors are part of the stable API.
struct ColumnFill {
  /// Fills the named column with this number.
  ColumnFill(std::string name, double number) : column(std::move(name)), value(number) {}
  /// Fills the named column with its own mean or median.
  ColumnFill(std::string name, Fill by) : column(std::move(name)), statistic(by) {}
  /// Fills each numeric input that no other entry names with its own mean or median.
  ColumnFill(Fill by) : statistic(by) {}

  /// The column's name. It is empty for an entry that covers all other inputs.
  std::optional<std::string> column;
  /// The fixed value, which is used only if there is no statistic.
  double value = 0;
  /// The statistic to use, or empty for a fixed value.
  std::optional<Fill> statistic;
};

/// The type of the option `fill` of `read_csv` and `read_parquet`. It can be written in three ways:
///
/// - `Fill::median` or `Fill::mean` fills each numeric input with its own median or mean.
/// - `{{"age", Fill::mean}, {"rooms", 1}}` fills only those columns.
/// - `{Fill::median, {"rooms", 1}}` fills that column with 1, and the others with their medians.
///
/// It only carries an argument, so only its constructors are part of the stable API.
struct ColumnFills {
  /// Fills nothing.
  ColumnFills() = default;
  /// Fills each numeric input with its own mean or median.
  ColumnFills(Fill by) : list{ColumnFill(by)} {}
  /// Entries in braces.
  ColumnFills(std::initializer_list<ColumnFill> fills) : list(fills) {}
  /// A vector of entries.
  ColumnFills(const std::vector<ColumnFill>& fills) : list(fills) {}

  /// The entries in the order given.
  std::vector<ColumnFill> list;
};

}  // namespace traintap
