#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/csv/number_reader.hpp"
#include "traintap/detail/table/category_encoder.hpp"
#include "traintap/detail/table/missing.hpp"

namespace traintap::detail {

/// Encodes one row that is given as pairs of a column's name and its text.
template <class T>
class SingleRow {
 public:
  using Cells = std::vector<std::pair<std::string, std::string>>;

  /// Both must outlive this object.
  SingleRow(const TableSchema& schema, const Cells& cells) : schema_(schema), cells_(cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (exact_.contains(cells[i].first)) {
        fail(operation, ": there are two cells named ", show_cell(cells[i].first), ".");
      }
      exact_[cells[i].first] = i;
    }
  }

  std::vector<NamedArray> inputs() const {
    std::vector<NamedArray> arrays;
    for (const TableField& field : table_fields(schema_)) {
      if (!is_within(field.name, value_name::x)) continue;
      std::vector<double> values;
      for (std::size_t i = field.first; i < field.end; ++i) append(schema_.columns[i], values);
      arrays.push_back({field.name, Tensor<T>(values).reshaped(field.row_shape.with_rows(1))});
    }
    return arrays;
  }

  static constexpr const char* operation = "TableSchema::row";

 private:
  void append(const TableColumn& column, std::vector<double>& values) const {
    if (column.shape.rank() > 0) {
      fail(operation, ": column ", show_cell(column.name), " holds lists, which a text cannot ",
           "give. Read the row from a Parquet file.");
    }
    const std::string_view cell = cell_for(column);
    const std::size_t first = values.size();
    values.resize(first + to_size(encoded_shape(column).elements()));
    try {
      if (read(column, cell, &values[first]) || encodes_gaps(column)) return;
      if (!column.fill) {
        fail("the cell is a gap, and the schema has no value for it. Give one, or read the ",
             "training file with .fill.");
      }
      values[first] = *column.fill;
    } catch (const Error& error) {
      fail(operation, ": column ", show_cell(column.name), ": ", error.message());
    }
  }

  /// Returns false for a missing cell.
  bool read(const TableColumn& column, std::string_view cell, double* out) const {
    if (column.encoding == ColumnEncoding::number) return read_number(cell, *out);
    CategoryEncoder<double> encoder(column, schema_.refuse_unseen ? Unseen::refuse : Unseen::warn);
    const bool present = encoder.encode(cell, out, [](std::string_view text) {
      return is_missing(text) ? std::nullopt : std::optional<std::string>(text);
    });
    encoder.warn_of_unseen(operation);
    return present;
  }

  bool read_number(std::string_view cell, double& out) const {
    if (is_missing(cell)) return false;
    const auto outcome = NumberReader('\0', schema_.decimal_comma ? '\0' : '.').read(cell, out);
    if (outcome == NumberReader::Outcome::ambiguous) {
      fail("the mark in ", show_cell(cell), " may stand before decimals or between thousands. ",
           "Leave it out of a whole number, or add a 0 to the decimals.");
    }
    if (outcome != NumberReader::Outcome::number) {
      fail(show_cell(cell), " is not a plain number. Write it as in 1234.5, or leave it empty.");
    }
    if (std::abs(out) >= cell_limit<T>) fail(show_cell(cell), " is too large for the scalar type.");
    return true;
  }

  /// The cell's text without the spaces around it.
  std::string_view cell_for(const TableColumn& column) const {
    std::size_t place = exact_.find(column.name);
    if (place == no_position) place = find_loosely(column.name);
    std::string_view text = cells_[place].second;
    const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    const auto& listed = column.categories;
    if (std::find(listed.begin(), listed.end(), text) != listed.end()) return text;
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
  }

  std::size_t find_loosely(const std::string& name) const {
    const std::string key = loose_spelling(name);
    std::vector<std::string> given(cells_.size());
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      given[i] = cells_[i].first;
      if (loose_spelling(given[i]) == key) found.push_back(i);
    }
    if (found.size() == 1) return found.front();
    fail(operation, ": no cell is named ", show_cell(name), ". Give one for each input column, ",
         "and an empty text for a gap. The cells given are: ", join(given), ".");
  }

  const TableSchema& schema_;
  const Cells& cells_;
  IndexMap exact_;
};

}  // namespace traintap::detail
