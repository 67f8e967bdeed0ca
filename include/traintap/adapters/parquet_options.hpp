#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "traintap/data/fill.hpp"
#include "traintap/data/named_inputs.hpp"
#include "traintap/data/table_schema.hpp"

namespace traintap {

/// The options of `read_parquet`. Columns are given by their exact names in the file.
struct ParquetOptions {
  /// The column that becomes "y_true". A column of text becomes class indices.
  std::string target{};
  /// The columns that lie side by side in "x". If this and `inputs` are both empty, "x" gets all
  /// columns that have no other use, except a pandas index.
  std::vector<std::string> columns{};
  /// Named inputs: `{"age", {"place", {"north", "east"}}}` gives "x/age" and "x/place".
  NamedInputs<std::vector<std::string>> inputs{};
  /// Columns to leave out of the default "x".
  std::vector<std::string> ignore{};
  /// The column that becomes "sample_weight".
  std::string weight{};
  /// An integer column of row ids. Without it, or if it holds text, rows are numbered from 0
  /// through all files.
  std::string id{};
  /// Each of these columns becomes the field "extra/<column>".
  std::vector<std::string> extras{};
  /// A text target's labels in class order. Without them, its column is read first and sorted.
  std::vector<std::string> classes{};
  /// For each other column of text, the texts that become 0, 1, 2 and so on. A text that is not
  /// listed is an error. `parquet_labels` makes such a list.
  std::map<std::string, std::vector<std::string>> categories{};
  /// Whether to leave out a row with a null or a NaN. Without this and `fill_missing`, such a cell
  /// is an error.
  bool drop_missing = false;
  /// The value for nulls and NaNs. A row that lacks its target, weight or id is left out instead.
  /// It cannot be combined with `drop_missing`.
  std::optional<double> fill_missing{};
  /// Whether to open every file at the start and add up the rows. Without that, or if rows may be
  /// left out, `Dataset::rows` is unknown.
  bool count_rows = true;

  /// Whether each input column of text becomes one 0-or-1 column for each of its values, in sorted
  /// order and in that column's place. A column of names or ids is an error.
  bool encode_text = false;
  /// Input columns that are encoded in that way whatever they hold, such as numeric codes.
  std::vector<std::string> one_hot{};
  /// Input columns whose values become the indices 1, 2 and so on, for an `Embedding`.
  std::vector<std::string> indexed{};
  /// How to fill the missing values of input columns, such as `Fill::median`. It takes precedence
  /// over `drop_missing` and `fill_missing`, and leaves out no row.
  ColumnFills fill{};
  /// What was learned from the training file. It takes the place of the options that choose the
  /// inputs, their encodings and fills, and the classes. Its target is read if the file has that
  /// column and `ignore` does not name it.
  std::optional<TableSchema> schema{};
  /// Whether a category that the schema lacks is an error. Otherwise it becomes zeros, with a
  /// warning. The schema passes this on.
  bool refuse_unseen = false;
  /// Pads a column's lists with zeros to one length, as in `{{"tokens", 128}}`. A longer list loses
  /// its end, with a warning.
  std::map<std::string, Count> pad_to{};
};

}  // namespace traintap
