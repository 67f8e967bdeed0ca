#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/csv/column_finder.hpp"
#include "traintap/detail/table/category_checks.hpp"
#include "traintap/detail/table/fields.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// Decides which of a file's columns go into which field.
template <class Layout = CsvLayout>
class ColumnChoice {
 public:
  ColumnChoice(const Layout& layout, const CsvOptions& options, const ColumnFinder<Layout>& finder)
      : layout_(layout), options_(options), finder_(finder) {
    const std::vector<std::size_t> target = finder.find(options.target);
    if (options.schema) {
      add_schema(*options.schema, target);
    } else {
      add_inputs();
      if (!target.empty()) add(value_name::y_true, target);
    }
    if (options.weight) add(value_name::sample_weight, {finder.find(*options.weight)});
    for (const CsvColumn& column : options.extras.list) {
      const std::size_t place = finder.find(column);
      add(child_name(value_name::extra, column.position ? finder.title(place) : column.name),
          {place});
    }
    check_field_names(fields_, "read_csv");
    if (!options.schema && !layout.has_header) schema.headerless_width = std::ssize(layout.names);
  }

  /// Without the option `.schema`, all columns are still marked as numbers.
  TableSchema schema;
  /// The position in the file of each of the schema's columns.
  std::vector<std::size_t> positions;
  /// Whether the first input was chosen by default, and seems to count the rows.
  bool has_row_numbers = false;

 private:
  void add_inputs() {
    if (!options_.columns.list.empty()) {
      add(value_name::x, finder_.find(options_.columns));
    } else if (options_.inputs.list.empty()) {
      add(value_name::x, unmentioned());
      has_row_numbers = positions.size() > 1 && positions.front() == 0 && counts_rows();
    }
    for (const auto& input : options_.inputs.list)
      add(child_name(value_name::x, input.name), finder_.find(input.columns));
  }

  void add(std::string_view field, const std::vector<std::size_t>& columns) {
    if (columns.empty()) {
      fail("no column is left for \"", field, "\"; the file has ", finder_.size(), ". If that is ",
           "wrong, set .separator.");
    }
    fields_.push_back({std::string(field)});
    for (const std::size_t column : columns) {
      schema.columns.push_back({finder_.title(column), std::string(field)});
      positions.push_back(column);
    }
  }

  /// The schema's target is read if the file has it, unless the options name another.
  void add_schema(const TableSchema& given, const std::vector<std::size_t>& target) {
    schema.headerless_width = given.headerless_width;
    schema.refuse_unseen = given.refuse_unseen;
    schema.decimal_comma = given.decimal_comma;
    const bool has_target = target.empty() && holds_target(given);
    for (const TableColumn& column : given.columns) {
      if (!is_input(column) && !has_target) continue;
      if (column.shape.rank() > 0) {
        fail("the schema's column ", show_cell(column.name), " holds lists, which a CSV file ",
             "cannot. Use read_parquet.");
      }
      if (fields_.empty() || fields_.back().name != column.field) fields_.push_back({column.field});
      schema.columns.push_back(column);
      positions.push_back(given.headerless_width > 0 ? find_by_position(given, column)
                                                     : finder_.find_title(column.name));
    }
    if (!target.empty()) add(value_name::y_true, target);
  }

  bool holds_target(const TableSchema& given) const {
    return std::any_of(given.columns.begin(), given.columns.end(), [&](const TableColumn& column) {
      if (is_input(column)) return false;
      if (given.headerless_width > 0) {
        return given.headerless_width == std::ssize(layout_.names) &&
               !is_ignored(finder_.position_in(column.name));
      }
      const std::vector<std::size_t> found = finder_.titled(column.name);
      return !found.empty() && !is_ignored(found.front());
    });
  }

  /// With a schema, `.ignore` may name columns that only the training file had.
  bool is_ignored(std::size_t place) const {
    const auto& ignored = options_.ignore.list;
    return std::any_of(ignored.begin(), ignored.end(), [&](const CsvColumn& column) {
      if (!column.position) return finder_.titled(column.name) == std::vector{place};
      const auto own = static_cast<Index>(place);
      return column.position == own || column.position == own - std::ssize(layout_.names);
    });
  }

  /// Without a header, a file must have the columns of the training file, or all but its targets.
  std::size_t find_by_position(const TableSchema& given, const TableColumn& column) const {
    const std::size_t trained = finder_.position_in(column.name);
    std::size_t place = trained;
    Index width = given.headerless_width;
    const bool is_whole = width == std::ssize(layout_.names);
    for (auto other = given.columns.rbegin(); !is_whole && !is_input(*other); ++other) {
      place -= finder_.position_in(other->name) < trained ? 1 : 0;
      --width;
    }
    if (width != std::ssize(layout_.names) || place >= finder_.size()) {
      fail("it has ", finder_.size(), " columns, but the schema is from a file without a header ",
           "that had ", given.headerless_width, ". Give the same columns in the same order.");
    }
    return place;
  }

  /// The columns that no option mentions. Two kinds of unnamed column are left out: a first one,
  /// which is the row number that pandas and R write, and empty ones, which are padding.
  std::vector<std::size_t> unmentioned() const {
    std::vector<bool> taken(finder_.size());
    for (const CsvColumn& column : mentioned_columns(options_)) taken[finder_.find(column)] = true;
    std::vector<std::size_t> rest;
    for (std::size_t column = 0; column < finder_.size(); ++column) {
      const bool unnamed = layout_.has_header && finder_.name(column).empty();
      if (taken[column] || (unnamed && layout_.cells_of(column).empty())) continue;
      if (unnamed && column == 0) {
        require_row_names(layout_.cells_of(column));
      } else {
        rest.push_back(column);
      }
    }
    return rest;
  }

  static void require_row_names(const std::vector<std::string_view>& cells) {
    for (const std::string_view cell : cells) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string_view::npos || !is_number(cell)) continue;
      if (cell.find_first_not_of('0', mark + 1) == std::string_view::npos) continue;
      fail("column 1 has no name, as row numbers have none, but it holds ", show_cell(cell),
           ". Name it if it is an input, or set .ignore = 0.");
    }
  }

  /// Whether the first column holds row numbers. Either its name says so, or its cells count up
  /// from 0 or 1. A name such as "id" or "index" makes fewer cells enough.
  bool counts_rows() const {
    if (names_row_numbers(finder_.name(0))) return true;
    const std::vector<std::string_view> cells = layout_.cells_of(0);
    const std::string word = folded(finder_.name(0));
    const bool hints = word.ends_with("id") || word == "index" || word == "row" || word == "no";
    if (cells.size() < (hints ? 3U : 50U)) return false;
    const std::size_t first = cells.front() == "1" ? 1 : 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] != std::to_string(first + i)) return false;
    }
    return true;
  }

  const Layout& layout_;
  const CsvOptions& options_;
  const ColumnFinder<Layout>& finder_;
  std::vector<TableField> fields_;
};

}  // namespace traintap::detail
