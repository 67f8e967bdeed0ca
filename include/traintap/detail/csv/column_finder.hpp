#pragma once

#include <string>
#include <vector>

#include "traintap/detail/csv/layout.hpp"
#include "traintap/detail/support/key_index.hpp"

namespace traintap::detail {

/// Finds the positions of a file's columns, from the names and positions that a user gives.
template <class Layout = CsvLayout>
class ColumnFinder {
 public:
  explicit ColumnFinder(const Layout& layout)
      : has_header_(layout.has_header), names_(layout.names), index_(names_) {}

  std::size_t size() const { return names_.size(); }

  /// The column's name in the header, which is empty if it has none.
  const std::string& name(std::size_t column) const { return names_[column]; }

  /// The column's name, or its position if it has none.
  std::string title(std::size_t column) const {
    return names_[column].empty() ? std::to_string(column) : names_[column];
  }

  /// Names a column in an error message.
  std::string describe(std::size_t column) const {
    const std::string place = str_cat("column ", column + 1);
    return names_[column].empty() ? place : str_cat(place, " (", show_cell(names_[column]), ")");
  }

  std::vector<std::size_t> find(const CsvColumns& columns) const {
    std::vector<std::size_t> places;
    places.reserve(columns.list.size());
    for (const CsvColumn& column : columns.list) places.push_back(find(column));
    return places;
  }

  std::size_t find(const CsvColumn& column) const {
    if (column.position) return at(*column.position);
    if (!has_header_) {
      fail("there is no header with a column \"", column.name, "\". Give columns by position, as ",
           "in .target = -1 for the last, or set .skip_lines if the header is far down.");
    }
    return only(column.name, index_.find(column.name));
  }

  /// The columns that have this `title`.
  std::vector<std::size_t> titled(const std::string& text) const {
    std::vector<std::size_t> found = index_.find(text);
    const std::size_t place = position_in(text);
    if (found.empty() && place < size() && names_[place].empty()) found.push_back(place);
    return found;
  }

  /// It is an error unless exactly one column has this `title`.
  std::size_t find_title(const std::string& text) const {
    if (!has_header_ && titled(text).empty()) {
      fail("there is no header with a column \"", text, "\". Add one, or set .skip_lines if it is ",
           "far down.");
    }
    return only(text, titled(text));
  }

  /// Parses the title of an unnamed column, which is its position in digits. Any other text gives
  /// `no_position`.
  static std::size_t position_in(const std::string& text) {
    const bool is_position = !text.empty() && text.size() < 10 &&
                             text.find_first_not_of("0123456789") == std::string::npos;
    return is_position ? std::stoul(text) : no_position;
  }

 private:
  std::size_t only(const std::string& wanted, const std::vector<std::size_t>& found) const {
    if (found.size() == 1) return found.front();
    if (found.empty()) {
      std::vector<std::string> shown;
      shown.reserve(names_.size());
      for (const std::string& one : names_) shown.push_back(show_cell(one));
      fail("there is no column named \"", wanted, "\". ", near_names(wanted, shown));
    }
    fail("\"", wanted, "\" may mean ", describe(found[0]), " or ", describe(found[1]),
         ". Rename one, or give its position, counted from 0.");
  }

  std::size_t at(Index position) const {
    const Index width = std::ssize(names_);
    if (position < -width || position >= width) {
      fail("there is no column at position ", position, "; the file has ", width,
           ". Positions count from 0, or from -1 at the end.");
    }
    return to_size(position < 0 ? position + width : position);
  }

  bool has_header_;
  std::vector<std::string> names_;
  WordIndex index_;
};

}  // namespace traintap::detail
