#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/logs.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/support/growing_tensor.hpp"
#include "traintap/detail/support/number_text.hpp"

namespace traintap::detail {

/// The content of a `CSVLogger`'s file. Cells are held as they stand in the file, quotes and all,
/// so that rows which others wrote stay as they are.
///
/// It is a template only so that a program without a `CSVLogger` does not compile it.
template <class = void>
class LogTable {
 public:
  explicit LogTable(char separator) : separator_(separator) {}

  std::size_t columns() const { return headings_.size(); }

  /// Whether it has columns, and none for the epoch.
  bool lacks_epochs() const { return columns() > 0 && column_of(epoch_heading) == columns(); }

  /// Replaces the table by the CSV in `text`. False if that ends inside a quote.
  bool parse(std::string_view text) {
    headings_.clear();
    rows_ = {};
    return for_each_row(text, [&](Row& cells) {
      if (headings_.empty()) return headings_.swap(cells);
      headings_.resize(std::max(columns(), cells.size()));
      pack(line(cells), rows_);
    });
  }

  /// Returns the new row's line. A key that is new adds a column.
  std::string add_row(Index epoch, const Logs& logs) {
    Row cells;
    set_cell(cells, epoch_heading, std::to_string(epoch));
    for (const auto& [key, value] : logs) set_cell(cells, column_name(key), number_text(value));
    std::string result = line(cells);
    pack(result, rows_);
    return result;
  }

  /// The whole file, with a cell for every column in every row.
  std::string text() const {
    std::string result = line(headings_);
    for_each_row(unpacked(rows_.tensor()), [&](Row& cells) { result += line(cells); });
    return result;
  }

  void save(State& state) const {
    GrowingTensor<Index> header;
    pack(line(headings_), header);
    state.set("header", header.tensor());
    state.set("rows", rows_.tensor());
  }

  void load(const State& state) {
    if (state.contains("content")) {  // as 0.1.0 saved it
      parse(state.text("content"));
      return;
    }
    parse(unpacked(state.tensor<Index>("header")));
    rows_ = GrowingTensor<Index>(state.tensor<Index>("rows"));
  }

 private:
  using Row = std::vector<std::string>;

  static constexpr std::string_view epoch_heading = "epoch";

  /// The key "epoch" becomes "logged_epoch", so a key "logged_epoch" must be renamed in turn.
  static std::string column_name(const std::string& key) {
    constexpr std::string_view prefix = "logged_";
    std::string_view rest = key;
    while (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
    return rest == epoch_heading ? std::string(prefix) + key : key;
  }

  /// Spreadsheets skip white space before they look for the start of a formula.
  static bool is_formula(std::string_view name) {
    const std::size_t start = name.find_first_not_of(" \t\r\n\v\f");
    return start != std::string_view::npos && name.find_first_of("=+-@") == start;
  }

  static std::string in_quotes(std::string_view text) {
    std::string result = "\"";
    for (const char letter : text) result.append(letter == '"' ? 2 : 1, letter);
    return result + '"';
  }

  std::string cell_for(std::string_view text) const {
    const std::string special{separator_, '"', '\n', '\r'};
    return text.find_first_of(special) == std::string_view::npos ? std::string(text)
                                                                 : in_quotes(text);
  }

  /// An apostrophe in front makes a spreadsheet show a formula as text.
  std::string heading_for(std::string_view name) const {
    return is_formula(name) ? in_quotes("'" + std::string(name)) : cell_for(name);
  }

  /// The position of the column, or `columns()` if there is none. Other programs may quote every
  /// heading, or begin the file with a byte order mark.
  std::size_t column_of(std::string_view name) const {
    const std::string own = heading_for(name);
    const std::string quoted = name.starts_with('\'') ? own : in_quotes(name);
    for (std::size_t column = 0; column < columns(); ++column) {
      std::string_view heading = headings_[column];
      if (column == 0 && heading.starts_with(byte_order_mark)) heading.remove_prefix(3);
      if (heading == own || heading == quoted) return column;
    }
    return columns();
  }

  void set_cell(Row& cells, std::string_view name, std::string_view text) {
    const std::size_t column = column_of(name);
    if (column == columns()) headings_.push_back(heading_for(name));
    cells.resize(columns());
    cells[column] = cell_for(text);
  }

  std::string line(const Row& cells) const {
    std::string result;
    for (std::size_t column = 0; column < columns(); ++column) {
      if (column < cells.size()) result += cells[column];
      result += column + 1 < columns() ? separator_ : '\n';
    }
    return result;
  }

  /// Calls `visit(cells)` for each line that is not blank. False if `text` ends inside a quote.
  template <class Visit>
  bool for_each_row(std::string_view text, Visit visit) const {
    Row cells(1);
    const auto end_row = [&] {
      if (cells.size() > 1 || !cells[0].empty()) visit(cells);
      cells.assign(1, "");
    };
    bool quoted = false;
    for (const char letter : text) {
      if (!quoted && letter == separator_) {
        cells.emplace_back();
      } else if (!quoted && (letter == '\n' || letter == '\r')) {
        end_row();
      } else {
        std::string_view cell = cells.back() += letter;
        if (cell.starts_with(byte_order_mark)) cell.remove_prefix(3);
        if (letter == '"' && cell.starts_with('"')) quoted = !quoted;
      }
    }
    if (!quoted) end_row();
    return !quoted;
  }

  /// Packs the text into 8-byte integers, and pads it with blank lines.
  static void pack(std::string text, GrowingTensor<Index>& packed) {
    text.append((8 - text.size() % 8) % 8, '\n');
    for (std::size_t at = 0; at < text.size(); at += 8) {
      Index number = 0;
      std::memcpy(&number, text.data() + at, 8);
      packed.push_back(number);
    }
  }

  static std::string_view unpacked(const Tensor<Index>& packed) {
    return bytes_of(packed.data(), packed.size());
  }

  static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

  char separator_;
  Row headings_;
  /// The lines below the header, each with the columns that there were when it was added.
  GrowingTensor<Index> rows_;
};

}  // namespace traintap::detail
