#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "traintap/core/error.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/table/fields.hpp"
#include "traintap/detail/value_names.hpp"

// The rules for missing cells, which the code calls gaps, for both CSV and Parquet. `Options` is
// `CsvOptions` or `ParquetOptions`.
namespace traintap::detail {

/// The smallest magnitude that is too large for `T`. For float it lies just above the largest
/// value, because that value is rounded up when it is printed.
template <class T>
inline constexpr double cell_limit =
    sizeof(T) == sizeof(float) ? 0x1.ffffffp127 : std::numeric_limits<double>::max();

/// Whether a row that cannot be completed is left out. Otherwise it is an error.
template <class Options>
bool drops_rows(const Options& options) {
  return options.drop_missing || options.fill_missing;
}

/// Targets and weights are never filled in, since invented ones would mislead the model.
inline bool may_be_filled(std::string_view field) {
  return field != value_name::y_true && field != value_name::sample_weight;
}

/// Whether a missing cell in this column is filled, with `column.fill` or with zeros.
template <class Options>
bool fills_gaps(const TableColumn& column, const Options& options) {
  return column.fill || (encodes_gaps(column) && !options.drop_missing);
}

/// Advice on the options to set for a missing cell in this column, or for another cell that cannot
/// be read.
template <class Options>
const char* gap_advice(const TableColumn& column, const Options& options, bool is_gap = true) {
  if (options.schema && column.field == value_name::y_true) {
    return "set .drop_missing, or name the target in .ignore and not in .target";
  }
  if (!may_be_filled(column.field)) return "set .drop_missing";
  return is_gap && is_input(column) && !options.schema ? "set .drop_missing, .fill_missing or .fill"
                                                       : "set .drop_missing or .fill_missing";
}

/// Gives `.fill_missing` to each column that has no fill of its own.
template <class Options>
void apply_fill_missing(TableSchema& schema, const Options& options) {
  for (TableColumn& column : schema.columns) {
    if (column.fill || !options.fill_missing || !may_be_filled(column.field)) continue;
    column.fill = encodes_gaps(column) ? 0 : *options.fill_missing;
  }
}

template <class T>
void check_fill(double fill, std::string_view operation, std::string_view option) {
  if (is_finite(fill) && std::abs(fill) >= cell_limit<T>) {
    fail(operation, ": ", option, " is ", fill, ", which is too large for the scalar type.");
  }
}

template <class T>
void check_schema_for(const TableSchema& schema, std::string_view operation) {
  check_schema(schema, operation);
  for (const TableColumn& column : schema.columns) {
    check_fill<T>(column.fill.value_or(0), operation, "a fill value of the schema");
  }
}

template <class T, class Options>
void check_table_options(const Options& options, std::string_view operation) {
  if (options.drop_missing && options.fill_missing) {
    fail(operation, ": both .drop_missing and .fill_missing are set. Choose one.");
  }
  check_fill<T>(options.fill_missing.value_or(0), operation, ".fill_missing");
  for (const auto& fill : options.fill.list) check_fill<T>(fill.value, operation, "a .fill");
  if (options.schema) check_schema_for<T>(*options.schema, operation);
}

}  // namespace traintap::detail
