#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/table/fields.hpp"

// A `TableSchema` as a `State`. Saved models hold it, so the entries are file format:
//
//   "version"  1
//   "texts"    the name, the field and the categories of each column in turn, without separators
//   "numbers"  `headerless_width`, `refuse_unseen` and the number of columns; then for each column
//              its encoding, `padded`, whether it has a fill, its rank and lengths, its number of
//              categories, and the size in bytes of each of its texts
//   "fills"    the fill of each column, or 0
//   "decimal_comma"  1; it is there only if that is set
namespace traintap::detail {

inline constexpr Index schema_version = 1;

template <class Schema>
State schema_state(const Schema& schema) {
  std::string texts;
  std::vector<Index> numbers{schema.headerless_width, schema.refuse_unseen,
                             std::ssize(schema.columns)};
  std::vector<double> fills;
  const auto add_number = [&](Index number) { numbers.push_back(number); };
  const auto add_text = [&](const std::string& text) {
    add_number(std::ssize(text));
    texts += text;
  };
  fills.reserve(schema.columns.size());
  for (const TableColumn& column : schema.columns) {
    add_number(static_cast<Index>(column.encoding));
    add_number(column.padded);
    add_number(column.fill.has_value());
    add_number(column.shape.rank());
    for (const Index length : column.shape) add_number(length);
    add_number(std::ssize(column.categories));
    add_text(column.name);
    add_text(column.field);
    for (const std::string& category : column.categories) add_text(category);
    fills.push_back(column.fill.value_or(0));
  }
  State state;
  state.set("version", schema_version);
  state.set("texts", texts);
  state.set("numbers", Tensor<Index>(numbers));
  state.set("fills", Tensor<double>(fills));
  if (schema.decimal_comma) state.set("decimal_comma", true);
  return state;
}

/// Reads the entries in order. No size is trusted further than the entries themselves reach.
template <class Schema = TableSchema>
class SchemaReader {
 public:
  explicit SchemaReader(const State& state)
      : texts_(state.text("texts")),
        numbers_(state.tensor<Index>("numbers")),
        fills_(state.tensor<double>("fills")) {}

  Schema read() {
    Schema schema;
    schema.headerless_width = number(Index{1} << 32);
    schema.refuse_unseen = number(1) == 1;
    require(number(fills_.size()) == fills_.size());
    for (const double fill : fills_) read(schema.columns.emplace_back(), fill);
    require(next_number_ == numbers_.size() && next_byte_ == std::ssize(texts_));
    return schema;
  }

 private:
  void read(TableColumn& column, double fill) {
    column.encoding =
        static_cast<ColumnEncoding>(number(static_cast<Index>(ColumnEncoding::ordinal)));
    column.padded = number(1) == 1;
    if (number(1) == 1) column.fill = fill;
    for (Index axes = number(Shape::max_rank - 1); axes > 0; --axes) {
      column.shape.push_back(number(Index{1} << 32));
    }
    const Index categories = number(numbers_.size() - next_number_);
    column.name = text();
    column.field = text();
    column.categories.reserve(to_size(categories));
    for (Index i = 0; i < categories; ++i) column.categories.push_back(text());
  }

  Index number(Index most) {
    require(next_number_ < numbers_.size());
    const Index value = numbers_.data()[next_number_++];
    require(value >= 0 && value <= most);
    return value;
  }

  std::string text() {
    const Index size = number(std::ssize(texts_) - next_byte_);
    next_byte_ += size;
    return texts_.substr(to_size(next_byte_ - size), to_size(size));
  }

  static void require(bool holds) {
    if (!holds) fail("TableSchema: the saved schema is damaged, as its sizes do not add up.");
  }

  std::string texts_;
  Tensor<Index> numbers_;
  Tensor<double> fills_;
  Index next_number_ = 0;
  Index next_byte_ = 0;
};

template <class Schema = TableSchema>
Schema schema_from(const State& state) {
  for (const char* entry : {"version", "texts", "numbers", "fills"}) {
    if (!state.contains(entry)) fail("TableSchema: the saved schema lacks its \"", entry, "\".");
  }
  if (const Index version = state.integer("version"); version != schema_version) {
    fail("TableSchema: the saved schema has version ", version, ", and this traintap reads ",
         schema_version, ". Use the traintap that saved it, or a later one.");
  }
  Schema schema = SchemaReader<Schema>(state).read();
  schema.decimal_comma = state.contains("decimal_comma");
  check_schema(schema, "TableSchema");
  return schema;
}

}  // namespace traintap::detail
