#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/csv/plan.hpp"

namespace traintap::detail {

inline bool is_gap(std::string_view cell) { return is_missing(cell) || cell == no_break_space; }

/// Counts the cells and rows that one pass cannot use, and writes the errors and warnings about
/// them.
template <class T>
class BadCells {
 public:
  /// Stands for the id in place of a position in the schema.
  static constexpr std::size_t id = no_position;

  explicit BadCells(const CsvPlan<T>& plan) : plan_(plan), counts_(plan.positions.size() + 1) {}

  /// Notes a cell that is not what is `needed`. It throws unless the cell is `filled` or the
  /// options allow its row to be left out.
  void add(const CsvRecords& record, std::size_t column, std::string_view needed, bool filled) {
    Counts& counts = counts_[column == id ? counts_.size() - 1 : column];
    const std::string_view cell = record.cells()[position(column)];
    const bool is_text = !is_gap(cell);
    ++counts.cells;
    if (is_text && !is_heading(record, column) && counts.texts++ == 0) {
      counts.example = str_cat(show_cell(cell), " on line ", record.line());
    }
    if (filled || (drops_rows(plan_.options) && !first_cause_.empty())) return;
    first_cause_ =
        str_cat("line ", record.line(), ", ", plan_.columns.describe(position(column)), ": ",
                cell.empty() ? "an empty cell" : show_cell(cell), " is not ", needed, ".");
    if (drops_rows(plan_.options)) return;
    throw_error(record, first_cause_, ' ', is_text ? text_advice(column) : advice(column, true));
  }

  /// Notes a row with too few or too many cells. It is never filled, since there is no way to know
  /// which cell is missing or extra.
  void add_row(const CsvRecords& record) {
    if (drops_rows(plan_.options) && !first_cause_.empty()) return;
    first_cause_ = str_cat("line ", record.line(), " has ", record.cells().size(),
                           " cells, but the table has ", plan_.columns.size(), " columns.");
    if (drops_rows(plan_.options)) return;
    throw_error(record, first_cause_, " Complete or remove the line, put quotes around cells ",
                "that hold the separator, or set .drop_missing.");
  }

  /// Throws an error with this `cause`, and adds a hint if the record looks like a total or a
  /// header.
  template <class... Cause>
  [[noreturn]] void throw_error(const CsvRecords& record, const Cause&... cause) const {
    const bool is_total = !plan_.options.total_rows && starts_with_total(record.cells());
    fail_file("read", plan_.file.path(), cause...,
              is_total ? " If this is a row of totals, set .total_rows = true instead." : "",
              record.line() <= plan_.layout.last_text_line ? ' ' + header_advice() : "");
  }

  /// Call this at the end of a pass that has met `all` rows and `kept` some.
  void require_content(Index all, Index kept) const {
    for (std::size_t column = 0; column < counts_.size(); ++column) {
      const Counts& counts = counts_[column];
      const std::size_t which = column + 1 == counts_.size() ? id : column;
      if (counts.cells == 0 || counts.cells < all) continue;
      if (counts.texts == 0 && plan_.has_listed_inputs() && kept > 0) continue;
      fail_file("read", plan_.file.path(), plan_.columns.describe(position(which)),
                " has no usable value in any row. ",
                counts.texts > 0 ? how_to_read_text(which) + ", or leave" : "Leave",
                " it out with ", ".ignore", plan_.options.schema ? "." : " or .columns.");
    }
    if (kept == 0) fail_file("read", plan_.file.path(), "no row is left. ", first_cause_);
  }

  /// Warns of the texts that were treated as missing values, among `all` rows.
  void warn_of_text(Index all) const {
    if (plan_.layout.last_text_line > 0) warn(plan_.source(), ": ", header_advice());
    constexpr Index most_warnings = 5;
    Index columns = 0;
    for (std::size_t column = 0; column < counts_.size(); ++column) {
      const Counts& counts = counts_[column];
      const std::size_t which = column + 1 == counts_.size() ? id : column;
      if (counts.texts == 0 || ++columns > most_warnings) continue;
      const bool filled =
          which != id && plan_.schema.columns[which].fill && plan_.options.fill_missing;
      warn(plan_.source(), ": ", plan_.columns.describe(position(which)),
           " looks like text: ", counts.texts, " of its ", all, " cells, such as ", counts.example,
           ", ", counts.texts == 1 ? "is no number and was " : "are no numbers and were ",
           filled ? "filled. " : "left out with the row. ", how_to_read_text(which),
           ", or empty those cells if they are gaps.");
    }
    if (columns > most_warnings) {
      warn(plan_.source(), ": ", columns - most_warnings, " more columns hold text.");
    }
  }

 private:
  struct Counts {
    Index cells = 0;
    /// The cells that are not a usual way to write a missing value.
    Index texts = 0;
    std::string example{};
  };

  std::size_t position(std::size_t column) const {
    return column == id ? *plan_.id : plan_.positions[column];
  }

  /// Whether the cell is part of a further line of the header, or of the header's repetition.
  bool is_heading(const CsvRecords& record, std::size_t column) const {
    return record.line() <= plan_.layout.last_text_line ||
           record.cells()[position(column)] == plan_.columns.name(position(column));
  }

  std::string header_advice() const {
    const Index line = plan_.layout.last_text_line;
    return str_cat("Line ", line, " has text where other lines have numbers. If the header ends ",
                   "there, set .header = false and .skip_lines = ", line,
                   ", and give columns by position.");
  }

  std::string advice(std::size_t column, bool is_empty) const {
    if (column == id) return "Correct it, or set .drop_missing.";
    const TableColumn& chosen = plan_.schema.columns[column];
    const bool is_optional = is_input(chosen) && !plan_.options.schema;
    return str_cat("Correct it,",
                   is_optional ? " leave the column out with .ignore or .columns," : "", " or ",
                   gap_advice(chosen, plan_.options, is_empty), '.');
  }

  std::string text_advice(std::size_t column) const {
    if (column != id && (plan_.options.schema || !is_input(plan_.schema.columns[column]))) {
      return advice(column, false);
    }
    const ColumnKind<> kind = plan_.sampled_kind(position(column));
    if (column != id && kind.is_text() && kind.texts() > kind.numbers()) {
      return how_to_read_text(column) + ", or leave it out with .ignore or .columns.";
    }
    return str_cat(advice(column, false), " Or is the column text? ", how_to_read_text(column),
                   '.');
  }

  /// Advice on reading this column as text, without a full stop.
  std::string how_to_read_text(std::size_t column) const {
    if (column == id) return "Set .encode_text to read the ids as text";
    const TableColumn& chosen = plan_.schema.columns[column];
    if (plan_.options.schema) return "Write numbers there, as the training file had";
    if (chosen.field == value_name::y_true) return "List its labels in .classes";
    if (!is_input(chosen)) return "Write numbers there";
    if (plan_.options.encode_text) return "List it in .one_hot to read it as categories";
    if (plan_.sampled_kind(position(column)).is_text()) {
      return "Set .encode_text to read it as categories";
    }
    return "List it in .one_hot to read it as categories, as .encode_text does with pure text";
  }

  const CsvPlan<T>& plan_;
  /// For each of the schema's columns, and last for the id.
  std::vector<Counts> counts_;
  std::string first_cause_;
};

}  // namespace traintap::detail
