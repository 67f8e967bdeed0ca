#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/csv/bad_cells.hpp"
#include "traintap/detail/csv/labels.hpp"
#include "traintap/detail/table/category_encoder.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// One pass over a file's rows, as numbers that fit into `T`.
template <class T>
class CsvRows {
 public:
  /// `learned` gives the most categories to learn for each column, as in `CategoryEncoders`.
  explicit CsvRows(std::shared_ptr<const CsvPlan<T>> plan,
                   const std::vector<std::size_t>& learned = {})
      : owner_(std::move(plan)),
        plan_(*owner_),
        records_(plan_.records()),
        numbers_(plan_.numbers),
        labels_(plan_.options),
        encoders_(plan_.schema, plan_.options, learned),
        bad_(plan_) {
    for (std::size_t i = 0; i < plan_.fields.size(); ++i) {
      values_.emplace_back(plan_.fields[i].row_shape.elements());
      if (plan_.has_labels && plan_.fields[i].name == value_name::y_true) label_field_ = i;
    }
  }

  /// Makes `next` append the text id of every row, kept or not, to `texts`.
  void collect_text_ids(std::vector<std::string>& texts) {
    if (plan_.has_text_ids) text_ids_ = &texts;
  }

  /// Moves to the next row that is kept. Returns false at the end.
  bool next() {
    while (records_.next()) {
      if (is_comment(records_.cells(), plan_.columns.size()) && !fits()) continue;
      if (skips_total()) continue;
      id_ = rows_ + dropped_rows_;
      filled_in_row_ = 0;
      if (text_ids_ != nullptr) text_ids_->emplace_back();
      if (read_row()) {
        ++rows_;
        filled_cells_ += filled_in_row_;
        return true;
      }
      ++dropped_rows_;
    }
    require_content();
    return false;
  }

  /// The current row's values for `plan.fields[field]`.
  const std::vector<double>& values(std::size_t field) const { return values_[field]; }
  Index id() const { return id_; }

  /// It is 0 if no cell has shown it.
  char decimal_mark() const { return numbers_.mark(); }
  Index rows() const { return rows_; }
  Index dropped_rows() const { return dropped_rows_; }
  Index filled_cells() const { return filled_cells_; }
  const std::vector<std::string>& classes() const { return labels_.classes(); }
  CategoryEncoders<double>& encoders() { return encoders_; }

  /// Prints what the user should know about the rows so far.
  void print_warnings() const {
    if (plan_.has_row_numbers) warn_of_row_numbers(plan_.columns.title(0), plan_.source());
    bad_.warn_of_text(rows_ + dropped_rows_);
    for (const auto& encoder : encoders_.all()) encoder.warn_of_unseen(plan_.source());
  }

 private:
  /// Whether the record has a cell for every column, and only empty cells beyond them.
  bool fits() const {
    const auto& cells = records_.cells();
    return cells.size() >= plan_.columns.size() &&
           std::all_of(cells.begin() + std::ssize(plan_.columns), cells.end(),
                       [](std::string_view cell) { return cell.empty(); });
  }

  /// Whether the current record is a row of totals that is to be left out. It also notes the line,
  /// so that `require_content` can reject a file whose only total is its last row.
  bool skips_total() {
    const bool is_total = starts_with_total(records_.cells());
    total_line_ = is_total && totals_++ == 0 ? records_.line() : 0;
    return is_total && plan_.options.total_rows.value_or(false);
  }

  bool read_row() {
    if (!fits()) {
      bad_.add_row(records_);
      return false;
    }
    bool whole = !plan_.id || read_id(records_.cells()[*plan_.id]);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (i == label_field_) continue;
      const TableField& field = plan_.fields[i];
      whole &= encoders_.all().empty() ? read_numbers(field.first, field.end, values_[i].data())
                                       : read_mixed(field, values_[i].data());
    }
    // The label is read last, so that a dropped row, such as a repeated header, adds no class.
    return whole && (label_field_ == no_position ||
                     read_label(plan_.fields[label_field_].first, values_[label_field_][0]));
  }

  /// Reads the schema's columns from `first` to before `end`.
  bool read_numbers(std::size_t first, std::size_t end, double* out) {
    const std::string_view* cells = records_.cells().data();
    const std::size_t* positions = plan_.positions.data();
    bool whole = true;
    for (const std::size_t* at = positions + first; at != positions + end; ++at, ++out) {
      const NumberReader::Outcome outcome = numbers_.read(cells[*at], *out);
      if (outcome != NumberReader::Outcome::number || std::abs(*out) >= cell_limit<T>)
          [[unlikely]] {
        whole &= replace_number(to_size(at - positions), outcome, *out);
      }
    }
    return whole;
  }

  bool read_mixed(const TableField& field, double* out) {
    bool whole = true;
    for (std::size_t column = field.first; column < field.end; ++column) {
      CategoryEncoder<double>* encoder = encoders_.find(column);
      whole &=
          encoder ? read_category(column, *encoder, out) : read_numbers(column, column + 1, out);
      out += encoder ? encoder->width() : 1;
    }
    return whole;
  }

  bool read_category(std::size_t column, CategoryEncoder<double>& encoder, double* out) {
    const auto decode = [&](std::string_view cell) {
      std::string text = decode_label(cell, plan_.options.code_page);
      return is_missing(text) ? std::nullopt : std::optional(std::move(text));
    };
    if (with_place(plan_.positions[column],
                   [&](auto cell) { return encoder.encode(cell, out, decode); })) {
      return true;
    }
    const TableColumn& chosen = plan_.schema.columns[column];
    const bool filled = fills_gaps(chosen, plan_.options);
    if (!filled) bad_.add(records_, column, "a category", false);
    if (!encodes_gaps(chosen)) *out = chosen.fill.value_or(0);
    ++filled_in_row_;
    return filled;
  }

  bool read_label(std::size_t column, double& out) {
    const std::optional<std::size_t> label =
        with_place(plan_.positions[column], [&](auto cell) { return labels_.class_of(cell); });
    if (!label) bad_.add(records_, column, "a label", false);
    out = static_cast<double>(label.value_or(0));
    return label.has_value();
  }

  bool read_id(std::string_view cell) {
    if (plan_.has_text_ids) {
      const Index code_page = plan_.options.code_page.value_or(western_code_page);
      if (text_ids_ != nullptr) text_ids_->back() = to_utf8(cell, code_page);
      if (cell.empty()) bad_.add(records_, bad_.id, "an id", false);
      return !cell.empty();
    }
    const std::optional<Index> id = numbers_.read_integer(cell);
    if (!id) bad_.add(records_, bad_.id, "a whole number", false);
    id_ = id.value_or(0);
    return id.has_value();
  }

  /// Returns whether the cell is filled. It throws for a number that is too large or ambiguous,
  /// since only text may be dropped or filled.
  [[gnu::noinline]] bool replace_number(std::size_t column, NumberReader::Outcome outcome,
                                        double& out) {
    with_place(plan_.positions[column], [&](std::string_view cell) {
      if (outcome == NumberReader::Outcome::number) {
        fail(show_cell(cell),
             " is too large for the scalar type. Scale it, or use read_csv<double>.");
      } else if (outcome == NumberReader::Outcome::ambiguous) {
        fail("the mark in ", show_cell(cell), " may stand before decimals or between thousands. ",
             "Set .decimal to '.' or ','.");
      } else if (outcome == NumberReader::Outcome::other_mark) {
        fail(show_cell(cell), " does not have the decimal mark '", numbers_.mark(), "'. Write all ",
             "numbers with the same mark, or set .decimal.");
      }
    });
    const std::optional<double>& fill = plan_.schema.columns[column].fill;
    // A cell such as "(16.7)" means something, so only `.fill_missing` treats it as missing.
    const bool filled =
        fill && (plan_.options.fill_missing || is_gap(records_.cells()[plan_.positions[column]]));
    bad_.add(records_, column, "a number", filled);
    out = fill.value_or(0);
    ++filled_in_row_;
    return filled;
  }

  /// Calls `read` on the cell at `position`, and adds the line and the column to any error.
  template <class Read>
  auto with_place(std::size_t position, Read read) const {
    try {
      return read(records_.cells()[position]);
    } catch (const Error& error) {
      bad_.throw_error(records_, "line ", records_.line(), ", ", plan_.columns.describe(position),
                       ": ", error.message());
    }
  }

  void require_content() const {
    if (total_line_ > 0 && !plan_.options.total_rows) {
      fail_file("read", plan_.file.path(), "line ", total_line_, " looks like a row of totals. ",
                "Set .total_rows to true to leave it out, or to false if it is data.");
    }
    bad_.require_content(rows_ + dropped_rows_, rows_);
  }

  std::shared_ptr<const CsvPlan<T>> owner_;
  const CsvPlan<T>& plan_;
  CsvRecords records_;
  NumberReader numbers_;
  CsvLabels labels_;
  CategoryEncoders<double> encoders_;
  BadCells<T> bad_;
  std::vector<std::vector<double>> values_;
  std::size_t label_field_ = no_position;
  std::vector<std::string>* text_ids_ = nullptr;
  Index id_ = 0;
  Index rows_ = 0;
  Index dropped_rows_ = 0;
  Index filled_cells_ = 0;
  Index filled_in_row_ = 0;
  Index totals_ = 0;
  /// The line of the latest row if that is the file's first row of totals, and otherwise 0.
  Index total_line_ = 0;
};

}  // namespace traintap::detail
