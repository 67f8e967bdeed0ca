#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/csv/column_choice.hpp"
#include "traintap/detail/csv/column_kinds.hpp"
#include "traintap/detail/csv/number_reader.hpp"
#include "traintap/detail/table/missing.hpp"
#include "traintap/detail/table/schema_learner.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// An open file, which of its columns go where, and how their cells are read. All passes use the
/// same plan.
template <class T>
class CsvPlan {
 public:
  CsvPlan(const std::filesystem::path& path, CsvOptions chosen)
      : file(path),
        options(with_header_of_schema(std::move(chosen))),
        layout(find_layout(file, options)),
        columns(layout),
        numbers(options.decimal.value_or('\0'),
                layout.separator == ';' || had_decimal_comma() ? '\0' : '.') {
    with_path_in_errors(file.path(), [&] { choose_columns(); });
    if (options.encode_text) find_text();
    learn_decimals();
  }

  /// Sets the schema that later passes read with.
  void adopt(TableSchema next) {
    schema = std::move(next);
    apply_fill_missing(schema, options);
    fields = table_fields(schema);
  }

  CsvRecords records() const { return {file, layout.separator, layout.sample.front().number}; }

  /// The operation and the file, with which each warning begins.
  std::string source() const { return str_cat("read_csv: \"", path_text(file.path()), '"'); }

  /// What the first lines show of a column.
  ColumnKind<> sampled_kind(std::size_t column) const {
    ColumnKind<> kind;
    for (const CsvLine& line : layout.sample) {
      if (tells_kind(line.cells, line.number, column)) kind.add(line.cells[column]);
    }
    return kind;
  }

  /// Whether the user has listed the inputs, so that each is known to be wanted.
  bool has_listed_inputs() const {
    return options.schema || !options.columns.list.empty() || !options.inputs.list.empty();
  }

  File file;
  CsvOptions options;
  CsvLayout layout;
  ColumnFinder<> columns;
  /// What the sample showed about the number format. Each pass continues with a copy of it.
  NumberReader numbers;

  /// A text target counts as a column of numbers here, since `CsvLabels` reads it.
  TableSchema schema;
  /// The position in the file of each of the schema's columns.
  std::vector<std::size_t> positions;
  std::vector<TableField> fields;
  ColumnChoices choices;
  std::optional<std::size_t> id;
  bool has_text_ids = false;
  bool has_labels = false;
  bool has_row_numbers = false;

 private:
  static CsvOptions with_header_of_schema(CsvOptions given) {
    if (given.schema && given.schema->headerless_width > 0 && !given.header) given.header = false;
    return given;
  }

  bool had_decimal_comma() const { return options.schema && options.schema->decimal_comma; }

  void choose_columns() {
    ColumnChoice<> choice(layout, options, columns);
    schema = std::move(choice.schema);
    schema.refuse_unseen = schema.refuse_unseen || options.refuse_unseen;
    positions = std::move(choice.positions);
    has_row_numbers = choice.has_row_numbers;
    choose_labels();
    if (!options.schema) name_choices();
    if (!options.id) return;
    id = columns.find(*options.id);
    const ColumnKind<> kind = sampled_kind(*id);
    has_text_ids = kind.texts() > kind.numbers();
  }

  void choose_labels() {
    std::vector<std::size_t> targets;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      TableColumn& column = schema.columns[i];
      if (column.field != value_name::y_true) continue;
      targets.push_back(positions[i]);
      column.encoding = ColumnEncoding::number;
      column.categories.clear();
    }
    if (options.schema &&
        !std::all_of(options.schema->columns.begin(), options.schema->columns.end(), is_input)) {
      options.classes = options.schema->classes();
      has_labels = !options.classes.empty() && !targets.empty();
    } else {
      has_labels = !options.classes.empty() || (targets.size() == 1 && holds_labels(targets[0]));
    }
    if (has_labels && targets.size() != 1) {
      fail(".classes needs one target column, but there are ", targets.size(), ".");
    }
  }

  bool holds_labels(std::size_t column) const {
    Index lead = 0;
    for (const std::string_view cell : layout.cells_of(column)) {
      if (!parse_boolean(cell)) lead += is_number(cell) ? -1 : 1;
    }
    return lead > 0;
  }

  void name_choices() {
    const auto titles = [&](const CsvColumns& listed) {
      std::vector<std::string> found;
      found.reserve(listed.list.size());
      for (const std::size_t column : columns.find(listed)) found.push_back(columns.title(column));
      return found;
    };
    choices = {titles(options.one_hot), titles(options.indexed), options.fill.list};
    for (ColumnFill& fill : choices.fills) {
      if (fill.column) fill.column = columns.title(columns.find_title(*fill.column));
    }
  }

  /// Headers, totals and rows of the wrong width say nothing about a column.
  template <class Cells>
  bool tells_kind(const Cells& cells, Index line, std::size_t column) const {
    return cells.size() >= columns.size() && line > layout.last_text_line &&
           cells[column] != columns.name(column) && !is_comment(cells, columns.size()) &&
           (!options.total_rows.value_or(true) || !starts_with_total(cells));
  }

  /// Finds the input columns that hold text. It reads the whole file, since a column's first text
  /// may be far down.
  void find_text() {
    std::vector<ColumnKind<>> kinds(options.schema ? 0 : positions.size());
    ColumnKind<> ids;
    for (CsvRecords all = records(); (id || !kinds.empty()) && all.next();) {
      const auto add = [&](ColumnKind<>& kind, std::size_t column) {
        if (tells_kind(all.cells(), all.line(), column)) kind.add(all.cells()[column]);
      };
      for (std::size_t i = 0; i < kinds.size(); ++i) add(kinds[i], positions[i]);
      if (id) add(ids, *id);
    }
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      TableColumn& column = schema.columns[i];
      if (is_input(column) && kinds[i].is_text()) column.encoding = ColumnEncoding::one_hot;
    }
    has_text_ids = ids.texts() > 0;
  }

  void learn_decimals() {
    if (columns.size() == 1 && !options.separator && !options.decimal && !had_decimal_comma()) {
      // Otherwise two columns under a title would be read as one column with decimal commas.
      numbers.fix_mark('.');
    }
    const auto lists = [](const std::vector<std::string>& names, const TableColumn& column) {
      return std::find(names.begin(), names.end(), column.name) != names.end();
    };
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const TableColumn& column = schema.columns[i];
      if (has_labels && column.field == value_name::y_true) continue;
      if (column.encoding != ColumnEncoding::number) continue;
      if (lists(choices.one_hot, column) || lists(choices.indexed, column)) continue;
      for (const std::string_view cell : layout.cells_of(positions[i])) numbers.learn(cell);
    }
  }
};

}  // namespace traintap::detail
