#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/csv/number_text.hpp"

namespace traintap::detail {

inline bool is_total_word(std::string_view cell) {
  if (cell.empty() || cell.front() < 'A') return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return is_word(cell, "total") || is_word(cell, "totals") || is_word(cell, "grand total") ||
         is_word(cell, "sum");
}

/// Whether a record, which is not blank, begins as a spreadsheet's row of sums does.
template <class Cells>
bool starts_with_total(const Cells& cells) {
  return is_total_word(
      *std::find_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); }));
}

/// Distinguishes a column of text from a column of numbers that has some bad cells.
template <class Number = double>
class ColumnKind {
 public:
  void add(std::string_view cell) {
    if (Number value = 0; parse_short_decimal(cell, '\0', value)) return add_whole(value);
    if (is_missing(cell)) return;
    if (const auto truth = parse_boolean(cell)) return add_whole(*truth);
    if (is_number(cell)) {
      ++numbers_;
      has_measurements_ = true;
    } else if (texts_++ == 0) {
      first_text_ = cell;
    } else if (cell != first_text_) {
      has_several_texts_ = true;
    }
  }

  Index numbers() const { return numbers_; }
  Index texts() const { return texts_; }

  /// Beside a few whole numbers, as in 1, 2 and "3+", any text is a category. Beside measurements,
  /// a rare text or a single word is a mistake or stands for a missing value.
  bool is_text() const {
    return has_measurements_ ? has_several_texts_ && 9 * texts_ >= numbers_ : texts_ > 0;
  }

 private:
  void add_whole(Number value) {
    constexpr std::size_t few = 20;
    ++numbers_;
    if (has_measurements_ || std::find(whole_.begin(), whole_.end(), value) != whole_.end()) return;
    whole_.push_back(value);
    has_measurements_ = whole_.size() > few;
  }

  Index numbers_ = 0;
  Index texts_ = 0;
  /// Whether the numbers have fractions, or are of many different values.
  bool has_measurements_ = false;
  bool has_several_texts_ = false;
  std::vector<Number> whole_;
  std::string first_text_;
};

}  // namespace traintap::detail
