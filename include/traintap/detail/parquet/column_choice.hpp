#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/check.hpp"
#include "traintap/detail/parquet/parquet_plan.hpp"
#include "traintap/detail/table/category_checks.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// Decides which columns go into which field. The first file decides which are the inputs; the
/// others are read by name.
class ParquetColumnChoice {
 public:
  explicit ParquetColumnChoice(const ParquetPlan& plan)
      : plan_(plan), options_(plan.options), first_(plan.files.front()), classes_(find_classes()) {
    if (options_.schema) {
      add_schema(*options_.schema);
    } else {
      add_inputs();
    }
    const std::size_t known = options_.schema ? schema.columns.size() : 0;
    if (!options_.target.empty()) add(value_name::y_true, {options_.target});
    if (!options_.weight.empty()) add(value_name::sample_weight, {options_.weight});
    for (const std::string& column : options_.extras) {
      add(child_name(value_name::extra, column), {column});
    }
    check_field_names(fields_, "read_parquet");
    schema.refuse_unseen = schema.refuse_unseen || options_.refuse_unseen;
    find_shapes(known);
    if (!options_.schema) check_padding();
  }

  /// The columns that `.encode_text` applies to are one-hot, and have no categories yet.
  TableSchema schema;

  /// A column's type in the first file in which it has any value.
  std::shared_ptr<arrow::DataType> type_of(const std::string& column) const {
    std::shared_ptr<arrow::DataType> type = first_.type_of(column).GetSharedPtr();
    for (std::size_t i = 1; is_all_null(*type) && i < plan_.files.size(); ++i) {
      type = ParquetFile(plan_.files[i]).type_of(column).GetSharedPtr();
    }
    return type;
  }

 private:
  static bool lists(const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  void add_inputs() {
    for (const std::string& name : options_.ignore) first_.type_of(name);  // refuses a misspelling
    if (!options_.columns.empty()) {
      add(value_name::x, options_.columns);
    } else if (options_.inputs.list.empty()) {
      add(value_name::x, unused_columns());
      const std::string& first = schema.columns.front().name;
      if (names_row_numbers(first)) warn_of_row_numbers(first, plan_.source);
    }
    for (const auto& input : options_.inputs.list) {
      add(child_name(value_name::x, input.name), input.columns);
    }
    for (TableColumn& column : schema.columns) {
      if (options_.encode_text && column.categories.empty() &&
          is_plain_text(*type_of(column.name))) {
        column.encoding = ColumnEncoding::one_hot;
      }
    }
  }

  std::vector<std::string> unused_columns() const {
    std::vector<std::string> taken = first_.index_names();
    taken.insert(taken.end(), {options_.target, options_.weight, options_.id});
    taken.insert(taken.end(), options_.extras.begin(), options_.extras.end());
    taken.insert(taken.end(), options_.ignore.begin(), options_.ignore.end());
    std::vector<std::string> unused = first_.names();
    std::erase_if(unused,
                  [&](const std::string& name) { return !name.empty() && lists(taken, name); });
    return unused;
  }

  /// The schema's target is read if the file has it, unless the options name another.
  void add_schema(const TableSchema& given) {
    schema.refuse_unseen = given.refuse_unseen;
    schema.decimal_comma = given.decimal_comma;
    const bool has_target =
        options_.target.empty() &&
        std::any_of(given.columns.begin(), given.columns.end(), [&](const TableColumn& column) {
          return !is_input(column) && lists(first_.names(), column.name) &&
                 !lists(options_.ignore, column.name);
        });
    for (const TableColumn& column : given.columns) {
      if (is_input(column) || has_target) schema.columns.push_back(column);
    }
    fields_ = table_fields(schema);
  }

  std::vector<std::string> find_classes() const {
    if (options_.target.empty()) return {};
    if (options_.schema && !is_input(options_.schema->columns.back())) {
      return options_.schema->classes();
    }
    if (!options_.classes.empty() || !has_text_cells(*type_of(options_.target))) {
      return options_.classes;
    }
    return labels_in(plan_.files, options_.target);
  }

  void add(std::string_view field, const std::vector<std::string>& columns) {
    if (columns.empty()) fail("read_parquet: \"", field, "\" has no columns. List at least one.");
    fields_.push_back({std::string(field)});
    for (const std::string& name : columns) {
      TableColumn& column = schema.columns.emplace_back(TableColumn{name, std::string(field)});
      if (name == options_.target) {
        set_labels(column, classes_);
      } else if (options_.categories.contains(name)) {
        set_labels(column, options_.categories.at(name));
      }
    }
  }

  static void set_labels(TableColumn& column, std::vector<std::string> labels) {
    IndexMap seen;
    for (const std::string& label : labels) {
      if (seen[label]++ == 0) continue;
      fail("read_parquet: the labels of \"", column.name, "\" hold \"", label,
           "\" twice. List each once.");
    }
    column.encoding = labels.empty() ? ColumnEncoding::number : ColumnEncoding::ordinal;
    column.categories = std::move(labels);
  }

  /// Finds the shapes of the columns from `known` on. A list's length shows only in the rows.
  void find_shapes(std::size_t known) {
    std::vector<TableColumn*> open;
    for (std::size_t i = known; i < schema.columns.size(); ++i) {
      TableColumn& column = schema.columns[i];
      const auto type = type_of(column.name);
      if (const auto* tensor = as_tensor(*type)) {
        column.shape = tensor_shape(*tensor);
      } else if (is_arrow_list(type->id())) {
        open.push_back(&column);
      }
    }
    Index rows = 0;
    for (std::size_t i = 0; !open.empty() && i < plan_.files.size(); ++i) {
      ParquetFile file(plan_.files[i]);
      for (const TableColumn* column : open) file.select(column->name);
      while (const auto piece = open.empty() ? nullptr : file.next()) {
        rows += piece->num_rows();
        std::erase_if(open, [&](TableColumn* column) { return take_shape(*piece, *column); });
      }
    }
    if (!open.empty() && rows > 0) {
      first_.fail_at(0, open.front()->name, "no row holds a list to take a length from.");
    }
  }

  bool take_shape(const arrow::RecordBatch& piece, TableColumn& column) const {
    const std::optional<Shape> shape = entry_shape(cells_in(piece, column.name));
    if (!shape || shape->rank() == 0) return false;
    column.shape = *shape;
    if (const auto length = options_.pad_to.find(column.name); length != options_.pad_to.end()) {
      column.shape =
          shape->with(0, require_between("read_parquet", ".pad_to", length->second, 1, 1 << 24));
      column.padded = true;
    }
    return true;
  }

  void check_padding() const {
    for (const auto& entry : options_.pad_to) {
      if (is_arrow_list(type_of(entry.first)->id())) continue;
      fail(plan_.source, ": .pad_to names \"", entry.first, "\", which holds no lists.");
    }
  }

  const ParquetPlan& plan_;
  const ParquetOptions& options_;
  ParquetFile first_;
  /// An input or an extra that is the target's column once more gets these labels too.
  std::vector<std::string> classes_;
  std::vector<TableField> fields_;
};

}  // namespace traintap::detail
