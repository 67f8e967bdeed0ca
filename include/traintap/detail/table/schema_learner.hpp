#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/data/fill.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/sorted_order.hpp"
#include "traintap/detail/table/category_checks.hpp"
#include "traintap/detail/table/category_encoder.hpp"

namespace traintap::detail {

/// The options that choose encodings and fills, with each column given by its name in the schema.
struct ColumnChoices {
  std::vector<std::string> one_hot{};
  std::vector<std::string> indexed{};
  std::vector<ColumnFill> fills{};
};

/// Finds a table's categories, means and medians, whatever its format.
///
/// The format reads its file once with `draft()`, in which a column of text gives indices in the
/// order of first appearance, and a missing cell that is to get a mean or a median gives NaN. It
/// passes the rows that it keeps to `add`, so a row that is left out makes no category.
template <class Number = double>
class SchemaLearner {
 public:
  /// In `found`, the columns that `.encode_text` applies to are one-hot and have no categories.
  /// `source` names the operation and its file.
  SchemaLearner(TableSchema found, const ColumnChoices& choices, std::string source)
      : draft_(std::move(found)), source_(std::move(source)), tallies_(draft_.columns.size()) {
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (draft_.columns[i].encoding != ColumnEncoding::one_hot) continue;
      choose(i, ColumnEncoding::one_hot, most_found_categories);
    }
    for (const std::string& name : choices.one_hot) {
      for (const std::size_t i : inputs_named(name, ".one_hot"))
        choose(i, ColumnEncoding::one_hot, most_one_hot_categories);
    }
    for (const std::string& name : choices.indexed) {
      for (const std::size_t i : inputs_named(name, ".indexed"))
        choose(i, ColumnEncoding::index, most_indexed_categories);
    }
    for (const ColumnFill& fill : choices.fills) {
      if (fill.column) choose_named(fill);
    }
    for (const ColumnFill& fill : choices.fills) {
      for (std::size_t i = 0; !fill.column && i < tallies_.size(); ++i) {
        if (is_input(draft_.columns[i]) && !draft_.columns[i].fill) choose(i, fill);
      }
    }
  }

  /// If there is nothing to learn from the rows, this is the schema.
  const TableSchema& draft() const { return draft_; }

  bool needs_rows() const {
    return std::any_of(tallies_.begin(), tallies_.end(),
                       [](const Tally& tally) { return tally.most > 0 || tally.statistic; });
  }

  /// The most categories to learn for each column, for `CategoryEncoders`.
  std::vector<std::size_t> category_limits() const {
    std::vector<std::size_t> limits(tallies_.size());
    for (std::size_t i = 0; i < limits.size(); ++i) limits[i] = tallies_[i].most;
    return limits;
  }

  /// Takes `rows` rows of one of the draft's fields.
  void add(const TableField& field, const Number* values, Index rows) {
    if (field.first == 0) rows_ += rows;
    for (Index row = 0; row < rows; ++row) {
      for (std::size_t i = field.first; i < field.end; ++i) {
        for (Index count = draft_.columns[i].shape.elements(); count > 0; --count) {
          tallies_[i].add(*values++);
        }
      }
    }
  }

  /// `encoders` are those that the rows went through.
  TableSchema finish(CategoryEncoders<Number>& encoders) {
    TableSchema schema = draft_;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      TableColumn& column = schema.columns[i];
      Tally& tally = tallies_[i];
      if (tally.most == 0 && !tally.statistic) continue;
      if (tally.count == 0) {
        fail(source_, ": column ", show_cell(column.name), " has no usable value in any row. ",
             "Leave it out with .ignore or .columns.");
      }
      if (tally.statistic) {
        column.fill = tally.result();
      } else if (!learn_categories(column, tally, *encoders.find(i))) {
        names.push_back(show_cell(column.name));
      }
    }
    if (!names.empty()) refuse_names(names);
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (tallies_[i].is_found()) warn_of_doubtful_categories(schema.columns[i], rows_, source_);
    }
    return schema;
  }

 private:
  struct Tally {
    /// The most categories, or 0 if none are to be learned.
    std::size_t most = 0;
    ColumnEncoding encoding = ColumnEncoding::number;
    std::optional<Fill> statistic{};
    /// The number of cells that are not missing.
    Index count = 0;
    /// For each index, whether a row has it.
    std::vector<char> used{};
    long double sum = 0;
    std::vector<Number> numbers{};

    /// Whether `.encode_text` found this column, rather than an option listing it.
    bool is_found() const { return most == most_found_categories; }

    void add(Number value) {
      if (most > 0 && value > 0) {
        const auto index = static_cast<std::size_t>(value);
        if (used.size() < index) used.resize(index);
        used[index - 1] = 1;
        ++count;
      } else if (statistic && is_finite(value)) {
        sum += value;
        if (*statistic == Fill::median) numbers.push_back(value);
        ++count;
      }
    }

    double result() {
      if (statistic == Fill::mean)
        return static_cast<double>(sum / static_cast<long double>(count));
      const auto middle = numbers.begin() + count / 2;
      std::nth_element(numbers.begin(), middle, numbers.end());
      if (count % 2 == 1) return *middle;
      return *std::max_element(numbers.begin(), middle) / 2 + *middle / 2;
    }
  };

  std::vector<std::size_t> inputs_named(const std::string& name, const char* option) const {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (is_input(draft_.columns[i]) && draft_.columns[i].name == name) places.push_back(i);
    }
    if (places.empty()) {
      fail(source_, ": ", option, " names ", show_cell(name), ", which is not an input column. ",
           near_names(name, input_names(draft_)));
    }
    return places;
  }

  void choose(std::size_t i, ColumnEncoding encoding, std::size_t most) {
    TableColumn& column = draft_.columns[i];
    Tally& tally = tallies_[i];
    if (!column.categories.empty() || (tally.most > 0 && !tally.is_found() && tally.most != most)) {
      fail(source_, ": two options give column ", show_cell(column.name),
           " an encoding. Keep one.");
    }
    if (encoding == ColumnEncoding::one_hot && column.shape.rank() > 0) {
      fail(source_, ": column ", show_cell(column.name), " holds lists, which cannot be one-hot. ",
           "List it in .indexed instead.");
    }
    column.encoding = ColumnEncoding::index;
    tally.encoding = encoding;
    tally.most = most;
  }

  void choose_named(const ColumnFill& fill) {
    for (const std::size_t i : inputs_named(*fill.column, ".fill")) {
      const TableColumn& column = draft_.columns[i];
      if (column.fill) fail(source_, ": .fill names ", show_cell(column.name), " twice.");
      if (encodes_gaps(column)) {
        fail(source_, ": .fill names ", show_cell(column.name), ", which is read as text, so that ",
             "its gaps become zeros. Take it out of .fill.");
      }
      choose(i, fill);
    }
  }

  void choose(std::size_t i, const ColumnFill& fill) {
    TableColumn& column = draft_.columns[i];
    if (encodes_gaps(column) || !fill.statistic) {
      column.fill = fill.value;
    } else {
      column.fill = std::numeric_limits<double>::quiet_NaN();
      tallies_[i].statistic = fill.statistic;
    }
  }

  /// Sets the column's categories. Returns false if it seems to hold names or ids instead.
  bool learn_categories(TableColumn& column, const Tally& tally,
                        const CategoryEncoder<Number>& encoder) const {
    std::vector<std::string_view> texts;
    for (std::size_t i = 0; i < tally.used.size(); ++i) {
      if (tally.used[i] != 0) texts.push_back(encoder.categories()[i]);
    }
    if (tally.is_found() && (encoder.met_unseen() || are_names(std::ssize(texts), rows_))) {
      return false;
    }
    if (encoder.met_unseen()) {
      fail(source_, ": column ", show_cell(column.name), " has more than ", tally.most,
           " different values. Leave it out with .ignore",
           tally.encoding == ColumnEncoding::one_hot ? ", or list it in .indexed instead." : ".");
    }
    column.encoding = tally.encoding;
    column.categories.reserve(texts.size());
    for (const std::size_t i : order_of(texts)) column.categories.emplace_back(texts[i]);
    return true;
  }

  /// By value if all are numbers, so that 2 comes before 10, and otherwise by code point.
  static std::vector<std::size_t> order_of(const std::vector<std::string_view>& texts) {
    std::vector<double> values(texts.size());
    bool numeric = true;
    for (std::size_t i = 0; numeric && i < texts.size(); ++i) {
      numeric = parse_scientific(texts[i], values[i]);
    }
    return sorted_order(texts.size(), [&](std::size_t a, std::size_t b) {
      return numeric && values[a] != values[b] ? values[a] < values[b] : texts[a] < texts[b];
    });
  }

  [[noreturn]] void refuse_names(const std::vector<std::string>& names) const {
    const bool one = names.size() == 1;
    fail(source_, one ? ": column " : ": columns ", join(names), one ? " has" : " have",
         " too many different values for one-hot columns, as names and ids do. Leave ",
         one ? "it" : "them", " out with .ignore, or use .id for row ids. For real categories, ",
         "use .indexed and an Embedding, or insist with .one_hot.");
  }

  TableSchema draft_;
  std::string source_;
  std::vector<Tally> tallies_;
  Index rows_ = 0;
};

}  // namespace traintap::detail
