#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/table/missing.hpp"

namespace traintap::detail {

/// What to do about a text that is none of its column's categories.
enum class Unseen { ignore, warn, refuse };

/// Turns the cells of one column of text into numbers, during one pass. It serves CSV files,
/// Parquet files and single rows alike.
template <class Number>
class CategoryEncoder {
 public:
  /// `column` must outlive the encoder. If it has no categories yet, the encoder gives an index to
  /// each of the first `learned` texts that it meets.
  CategoryEncoder(const TableColumn& column, Unseen unseen, std::size_t learned = 0)
      : column_(&column),
        width_(column.encoding == ColumnEncoding::one_hot ? column.categories.size() : 1),
        on_unseen_(column.encoding == ColumnEncoding::ordinal ? Unseen::refuse : unseen),
        most_learned_(column.categories.empty() ? learned : 0) {
    for (const std::string& category : column.categories) exact_.add(category);
  }

  /// How many numbers `encode` writes.
  std::size_t width() const { return width_; }

  /// Returns false for a missing cell, for which it writes zeros. `decode` gives a cell's text, or
  /// nothing if the cell stands for a missing value. The caller adds the row and the column to
  /// errors.
  template <class Decode>
  bool encode(std::string_view cell, Number* out, Decode decode) {
    std::fill_n(out, width_, Number{0});
    std::size_t place = exact_.find(cell);
    if (place == no_position) place = respelled_.find(cell);
    if (place == no_position) {
      const std::optional<std::string> text = decode(cell);
      if (!text) return false;
      place = find(*text);
      if (place == no_position) return true;
      if (cell != exact_[place]) remember(cell, place);
    }
    if (column_->encoding == ColumnEncoding::one_hot) {
      out[place] = 1;
    } else {
      *out = static_cast<Number>(column_->encoding == ColumnEncoding::index ? place + 1 : place);
    }
    return true;
  }

  /// The categories, in the order of their indices.
  const KeyIndex& categories() const { return exact_; }

  /// Whether some text was none of the categories.
  bool met_unseen() const { return unseen_.has_value(); }

  /// `source` names the operation and its file.
  void warn_of_unseen(std::string_view source) const {
    if (!unseen_ || on_unseen_ == Unseen::ignore) return;
    warn(source, ": column ", show_cell(column_->name), " holds ", show_cell(*unseen_),
         ", which is none of its categories. Such cells become zeros. Set refuse_unseen to make ",
         "them an error.");
  }

 private:
  std::size_t find(const std::string& text) {
    std::size_t place = exact_.find(text);
    if (place != no_position) return place;
    if (exact_.size() < most_learned_) {
      exact_.add(text);
      return exact_.size() - 1;
    }
    if (encodes_gaps(*column_) && most_learned_ == 0) place = find_loosely(text);
    if (place != no_position) return place;
    if (on_unseen_ == Unseen::refuse && most_learned_ == 0) {
      fail(show_cell(text), " is not among its ", is_input(*column_) ? "categories. " : "classes. ",
           near_names(text, column_->categories));
    }
    if (!unseen_) unseen_ = text;
    return no_position;
  }

  /// The one category that is another spelling of `text`.
  std::size_t find_loosely(const std::string& text) {
    const bool is_indexed = loose_.size() > 0;
    for (std::size_t i = 0; !is_indexed && i < exact_.size(); ++i) {
      const std::string key = loose_spelling(exact_[i]);
      const std::size_t place = loose_.contains(key) ? no_position : i;
      loose_[key] = place;
    }
    return loose_.find(loose_spelling(text));
  }

  void remember(std::string_view cell, std::size_t place) {
    if (respelled_.size() < 1000 + 2 * exact_.size()) respelled_[cell] = place;
  }

  const TableColumn* column_;
  std::size_t width_;
  Unseen on_unseen_;
  std::size_t most_learned_;
  KeyIndex exact_;
  IndexMap loose_;
  /// Cells whose bytes differ from those of their category, so that each is decoded only once.
  IndexMap respelled_;
  std::optional<std::string> unseen_;
};

/// The encoders of one pass, each at its column's position. A column of numbers has none.
template <class Number>
class CategoryEncoders {
 public:
  /// `learned` is empty, or gives the most categories to learn for each column.
  template <class Options>
  CategoryEncoders(const TableSchema& schema, const Options& options,
                   const std::vector<std::size_t>& learned) {
    // In the training file itself, only dropped rows can have unseen categories, so they get no
    // warning.
    Unseen unseen = schema.refuse_unseen ? Unseen::refuse : Unseen::warn;
    if (!options.schema && drops_rows(options)) unseen = Unseen::ignore;
    places_.assign(schema.columns.size(), no_position);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (schema.columns[i].encoding == ColumnEncoding::number) continue;
      places_[i] = encoders_.size();
      encoders_.emplace_back(schema.columns[i], unseen, learned.empty() ? 0 : learned[i]);
    }
  }

  /// Null for a column of numbers.
  CategoryEncoder<Number>* find(std::size_t column) {
    return places_[column] == no_position ? nullptr : &encoders_[places_[column]];
  }

  const std::vector<CategoryEncoder<Number>>& all() const { return encoders_; }

 private:
  std::vector<std::size_t> places_;
  std::vector<CategoryEncoder<Number>> encoders_;
};

}  // namespace traintap::detail
