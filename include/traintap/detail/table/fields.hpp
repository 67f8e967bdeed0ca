#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/data/table_schema.hpp"
#include "traintap/detail/data/fields.hpp"
#include "traintap/detail/support/column_names.hpp"
#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/shape_math.hpp"
#include "traintap/detail/table/cell_text.hpp"
#include "traintap/detail/value_names.hpp"

// What follows from a `TableSchema`: the fields of its dataset, their shapes and their names. While
// a file is read, its schema also lists the weight and the extras.
namespace traintap::detail {

inline bool is_input(const TableColumn& column) { return is_within(column.field, value_name::x); }

/// Whether the column's encoding can say that a cell has no category.
inline bool encodes_gaps(const TableColumn& column) {
  return column.encoding == ColumnEncoding::one_hot || column.encoding == ColumnEncoding::index;
}

/// The shape of the numbers that one cell becomes.
inline Shape encoded_shape(const TableColumn& column) {
  return column.encoding == ColumnEncoding::one_hot ? Shape{column.categories.size()}
                                                    : column.shape;
}

/// A field of the dataset. It holds the schema's columns from `first` to before `end`.
struct TableField {
  std::string name{};
  std::size_t first = 0;
  std::size_t end = 0;
  Shape row_shape{};
};

/// A column keeps its shape if it is alone in a field, and is flattened beside others.
template <class = void>
std::vector<TableField> table_fields(const TableSchema& schema) {
  std::vector<TableField> fields;
  for (std::size_t i = 0; i < schema.columns.size(); ++i) {
    const TableColumn& column = schema.columns[i];
    const Shape shape = encoded_shape(column);
    if (!fields.empty() && fields.back().name == column.field) {
      fields.back().row_shape = {fields.back().row_shape.elements() + shape.elements()};
      fields.back().end = i + 1;
    } else {
      const bool needs_axis = column.field == value_name::x && shape.rank() == 0;
      fields.push_back({column.field, i, i + 1, needs_axis ? Shape{1} : shape});
    }
  }
  return fields;
}

/// The part of a file's schema that applies to other files too.
template <class = void>
TableSchema inputs_and_targets(TableSchema schema) {
  std::erase_if(schema.columns, [](const TableColumn& column) {
    return !is_input(column) && column.field != value_name::y_true;
  });
  return schema;
}

/// Copies the targets of the `given` schema to that of a file that lacks them, so that later files
/// still get them.
template <class = void>
void keep_targets_of(const TableSchema& given, TableSchema& schema) {
  if (!std::all_of(schema.columns.begin(), schema.columns.end(), is_input)) return;
  for (const TableColumn& column : given.columns) {
    if (!is_input(column)) schema.columns.push_back(column);
  }
}

template <class = void>
std::vector<std::string> input_names(const TableSchema& schema) {
  std::vector<std::string> names;
  for (const TableColumn& column : schema.columns) {
    if (is_input(column)) names.push_back(column.name);
  }
  return names;
}

/// The names along a field's last axis, each followed by a tab: "fare", "sex=male", "place[1]".
template <class = void>
std::string joined_names(const TableSchema& schema, const TableField& field) {
  std::string text;
  const auto add = [&](std::string_view name) {
    for (const char c : name) text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    text += '\t';
  };
  for (std::size_t i = field.first; i < field.end && field.row_shape.rank() < 2; ++i) {
    const TableColumn& column = schema.columns[i];
    if (column.encoding == ColumnEncoding::one_hot) {
      for (const std::string& category : column.categories) add(column.name + '=' + category);
    } else if (column.shape.rank() == 0) {
      add(column.name);
    } else {
      for (Index item = 0; item < column.shape.elements(); ++item)
        add(column.name + '[' + std::to_string(item) + ']');
    }
  }
  return text;
}

/// The names for `column_names_in`. Null for a file without a header.
template <class = void>
std::shared_ptr<const State> column_names_of(const TableSchema& schema) {
  if (schema.headerless_width > 0) return nullptr;
  const auto names = std::make_shared<State>();
  for (const TableField& field : table_fields(schema)) {
    names->set(str_cat(column_names_key, field.name), joined_names(schema, field));
  }
  return names;
}

template <class = void>
void check_column(const TableColumn& column, std::string_view operation) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) fail(operation, ": the schema's column ", show_cell(column.name), ' ', fault, '.');
  };
  constexpr Index most_numbers = Index{1} << 28;
  require(is_input(column) || column.field == value_name::y_true, "is no input and no target");
  require(column.categories.empty() == (column.encoding == ColumnEncoding::number),
          "has categories that do not fit its encoding");
  require(is_input(column) || (!encodes_gaps(column) && !column.fill), "is no valid target");
  require(checked_elements(column.shape, operation) <= most_numbers, "has too large a shape");
  require(column.shape.rank() > 0 ? column.encoding != ColumnEncoding::one_hot : !column.padded,
          "has a shape that does not fit its encoding");
  IndexMap seen;
  for (const std::string& category : column.categories) {
    require(seen[category]++ == 0, "lists a category twice");
  }
}

/// Checks a schema that comes from the user or from a file.
template <class = void>
void check_schema(const TableSchema& schema, std::string_view operation) {
  if (schema.columns.empty()) {
    fail(operation, ": the schema has no columns. Take it from the training data's schema().");
  }
  if (schema.headerless_width < 0) fail(operation, ": the schema has a negative width.");
  for (const TableColumn& column : schema.columns) check_column(column, operation);
  check_field_names(table_fields(schema), operation);
  if (!std::is_partitioned(schema.columns.begin(), schema.columns.end(), is_input)) {
    fail(operation, ": the schema must list its inputs before its targets.");
  }
}

}  // namespace traintap::detail
