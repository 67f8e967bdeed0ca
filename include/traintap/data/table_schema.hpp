#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/shape.hpp"
#include "traintap/core/state.hpp"
#include "traintap/data/dataset.hpp"

namespace traintap {

/// How a table's cell becomes numbers.
enum class ColumnEncoding {
  /// The cell is a number already.
  number,
  /// The cell becomes a 0 or a 1 for each category. A missing or unseen one gives only zeros.
  one_hot,
  /// The cell becomes its category's position, counted from 1. A missing or unseen one gives 0.
  index,
  /// The cell becomes its category's position, counted from 0, as a class label does. An unseen one
  /// is an error.
  ordinal
};

/// One input or target column of a table.
struct TableColumn {
  /// Its name in the file or, if it has none, its position there in digits.
  std::string name{};
  /// The field that it is part of: "x", "x/<input>" or "y_true".
  std::string field{};
  /// How its cells become numbers.
  ColumnEncoding encoding = ColumnEncoding::number;
  /// The column's categories, in the order of their encoding. A column of numbers has none.
  std::vector<std::string> categories{};
  /// The value for a missing cell, if there is one.
  std::optional<double> fill{};
  /// The shape of one cell, which has axes only for a list or a tensor in a Parquet file.
  Shape shape{};
  /// Whether lists are padded or cut to the first length of `shape`.
  bool padded = false;
};

/// What `read_csv` or `read_parquet` has learned from a training table: its columns, categories,
/// fill values and classes. It makes every later file or row give the same numbers in the same
/// places. A schema from either format serves both.
///
/// ```cpp
/// const auto train = tt::read_csv("train.csv", {.target = "survived", .encode_text = true});
/// const tt::TableSchema schema = train.schema();
/// model.input({schema.width()});
/// // Add layers and train. Then:
/// model.predict(tt::read_csv("new.csv", {.schema = schema}));
/// model.predict(schema.row({{"sex", "male"}, {"age", "22"}, {"fare", "7.25"}}));
/// ```
///
/// `Model::save` can store it with the model, and `load_schema` reads it back.
struct TableSchema {
  /// The inputs and the targets, in the order in which their fields hold them.
  std::vector<TableColumn> columns{};
  /// The number of columns in a CSV file without a header, and 0 for any other table.
  Index headerless_width = 0;
  /// Whether a category that a column lacks is an error. Otherwise there is a warning.
  bool refuse_unseen = false;
  /// Whether the table had decimal commas. A later cell such as "1.234" is then an error, unless
  /// its file or the option `decimal` shows whether the point separates thousands.
  bool decimal_comma = false;

  /// Returns how many numbers one row has in that field, after encoding. An unknown field is an
  /// error.
  Index width(std::string_view field = "x") const;
  /// Returns the `input_dim` of an `Embedding` for that column, which for an indexed column is one
  /// more than its number of categories. It is an error if the column has no categories.
  Index vocabulary_size(std::string_view column) const;
  /// Returns the label of each class, in the order of the class indices. There are none for a
  /// numeric target.
  std::vector<std::string> classes() const;

  /// Makes a dataset of one row to predict on, from pairs of a column's name and its text. Every
  /// input column needs a cell, in any order, and an empty text is a missing value. Other cells are
  /// ignored.
  template <class T = float>
  Dataset<T> row(const std::vector<std::pair<std::string, std::string>>& cells) const;

  /// Returns the schema as texts and tensors, to be saved.
  State to_state() const;
  /// Makes a schema from the result of `to_state`. A state that is incomplete or contradicts itself
  /// is an error.
  static TableSchema from_state(const State& state);
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/table_schema-inl.hpp"
#endif
