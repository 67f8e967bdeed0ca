#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/data/fill.hpp"
#include "traintap/data/named_inputs.hpp"
#include "traintap/data/table_schema.hpp"

namespace traintap {

/// A column's name, or its position, where 0 is the first and -1 the last. It only carries an
/// argument, so only its constructors are part of the stable API.
struct CsvColumn {
  /// The column with this name in the header.
  CsvColumn(const char* title) : name(title) {}
  /// The column with this name in the header.
  CsvColumn(std::string title) : name(std::move(title)) {}
  /// The column at this position.
  template <std::integral Integer>
  CsvColumn(Integer place) : position(static_cast<Index>(place)) {}

  /// Empty for a column that is given by position.
  std::string name;
  /// Empty for a column that is given by name.
  std::optional<Index> position;
};

/// One column or a list of them: `"label"`, `-1`, `{"width", "height"}` or a vector. It only
/// carries an argument, so only its constructors are part of the stable API.
struct CsvColumns {
  /// No columns.
  CsvColumns() = default;
  /// One name or position.
  template <std::convertible_to<CsvColumn> One>
  CsvColumns(const One& column) : list{CsvColumn(column)} {}
  /// Names and positions in braces, which may be mixed.
  CsvColumns(std::initializer_list<CsvColumn> columns) : list(columns) {}
  /// A vector of names or positions.
  template <std::convertible_to<CsvColumn> One>
  CsvColumns(const std::vector<One>& columns) : list(columns.begin(), columns.end()) {}

  /// The columns in the order given.
  std::vector<CsvColumn> list;
};

/// The options of `read_csv`. A column is given by its name or its position. A name that is not in
/// the header exactly is matched without regard to letter case, spaces and underscores. In the
/// shapes below, N is the number of rows.
///
/// ```cpp
/// auto houses = tt::read_csv("houses.csv", {.target = {"price", "rent"},
///                                           .inputs = {"age", {"place", {"north", "east"}}},
///                                           .weight = "confidence",
///                                           .id = "listing"});
/// auto passengers = tt::read_csv("titanic.csv", {.target = "survived",
///                                                .ignore = "name",
///                                                .encode_text = true,
///                                                .fill = tt::Fill::median});
/// ```
struct CsvOptions {
  /// The columns of "y_true", which has shape (N) for one column and (N, columns) for several.
  ///
  /// A single column of text becomes class indices. The labels are sorted by code point, as in
  /// scikit-learn, unless `classes` gives their order. An accented letter is the same whether it is
  /// stored as one character or as two, and `a` and `A` are two classes. Two cases are errors
  /// unless `classes` lists the labels: near duplicates, such as "cat" beside "Cat" or "cat.", and
  /// numbers or quantities, such as `10`, `$5` or `3 kg`.
  CsvColumns target{};
  /// The columns of "x", which has shape (N, columns). If this and `inputs` are both empty, "x"
  /// gets all columns that no option mentions.
  CsvColumns columns{};
  /// Named inputs, in place of the default "x". For example,
  /// `{"age", {"place", {"north", "east"}}}` gives "x/age" of shape (N) and "x/place" of shape (N,
  /// 2).
  NamedInputs<CsvColumns> inputs{};
  /// Columns to leave out of the default "x".
  CsvColumns ignore{};
  /// The column of "sample_weight", which has shape (N).
  std::optional<CsvColumn> weight{};
  /// A column of whole numbers that become the row ids, exact over 64 bits. Without it, the data
  /// rows count from 0. They also do so if the column holds text, which `CsvDataset::text_ids` then
  /// returns. It counts as text if its first lines have more texts than numbers or, with
  /// `encode_text`, if it has any text at all.
  std::optional<CsvColumn> id{};
  /// Each of these columns becomes the field "extra/<column>", of shape (N).
  CsvColumns extras{};
  /// The target's labels in the order of their class indices. A label that is not listed is then an
  /// error. List one of two near duplicates to merge them, or both to keep them apart. A label such
  /// as `NA` is a class if it is listed, and otherwise a missing value.
  std::vector<std::string> classes{};
  /// Whether to leave out a row with a cell that is missing or not a number, or with too few or too
  /// many cells. The other rows keep their ids, and a dropped row's label makes no class. A cell
  /// such as `3+`, which is no usual way to write a missing value, gives a warning.
  bool drop_missing = false;
  /// The value for cells that are missing or not a number, with the same warning as for
  /// `drop_missing`. A row that lacks its target, weight or id, or has too few or too many cells,
  /// is left out instead. It cannot be combined with `drop_missing`.
  std::optional<double> fill_missing{};
  /// Whether to read the file anew in each pass, in bounded memory, rather than load it. Loaded
  /// rows shuffle fully and allow `validation_split`, while a stream is shuffled through a buffer.
  /// `read_csv` still makes one pass now, to find the row count, the classes and any bad cell. It
  /// is an error if the file later changes its size.
  bool stream = false;

  /// The character between cells. It is detected by default. If it is a space, runs of spaces and
  /// tabs separate the cells, unless single spaces explain the lines at least as well.
  std::optional<char> separator{};
  /// The decimal mark, '.' or ','. The other of the two may then separate thousands. It is detected
  /// by default.
  std::optional<char> decimal{};
  /// Whether the file has a line of column names. It is detected by default.
  std::optional<bool> header{};
  /// The number of lines above the header, or above the data if there is none. It is detected by
  /// default.
  std::optional<Count> skip_lines{};
  /// Whether rows that start with "Total" or "Sum" are a spreadsheet's sums. True leaves them out,
  /// and false keeps them. By default, it is an error if the last row, and no other, starts that
  /// way.
  std::optional<bool> total_rows{};
  /// The Windows code page of text that is not Unicode: 1250 to 1254, or 1257. The default is 1252.
  std::optional<Count> code_page{};

  /// Whether to one-hot encode the input columns that hold text. Each becomes one 0-or-1 column for
  /// each of its categories, in that column's place. Categories are sorted by code point, or by
  /// value if all are numbers, and a row that is left out adds none. A missing cell gives zeros.
  /// Under `drop_missing` its row is left out instead, unless `fill` covers all inputs.
  ///
  /// A column is text if any cell is neither a number nor missing. But a column of measurements,
  /// which has fractions or more than 20 different numbers, stays numeric unless a tenth of its
  /// cells are text and these are not all alike.
  ///
  /// A column of names or ids is an error. That is one with more than 1,000 different values, or
  /// with 100 or more and over half as many as there are rows. There is a warning for 20 or more
  /// values with nearly one for each row, for mostly quantities such as `$5`, and for "Red" beside
  /// "red". To overrule these checks, list the column in `one_hot` or `indexed`.
  ///
  /// The option costs two more passes over the file.
  bool encode_text = false;
  /// Input columns to one-hot encode whatever they hold, such as numeric codes. Each may have
  /// 10,000 categories.
  CsvColumns one_hot{};
  /// Input columns whose categories become the indices 1, 2 and so on, for an `Embedding`. A
  /// missing cell gives 0. Each may have 1,000,000 categories. The column stays in its place, so
  /// give it an input of its own with `inputs`, and size the `Embedding` with
  /// `TableSchema::vocabulary_size`.
  CsvColumns indexed{};
  /// The values for missing cells of input columns. `ColumnFills` shows how to write them. It takes
  /// precedence over `drop_missing` and `fill_missing`, and leaves out no row. What it does not
  /// cover, such as a missing target or a word among numbers, is left to those two options, and is
  /// an error without them.
  ///
  /// A mean or a median costs one more pass over the file. A median holds its column in memory, at
  /// 8 bytes a row, even for a stream.
  ColumnFills fill{};
  /// The schema of the training file, so that this file gets the same numbers in the same places.
  /// The options that choose the inputs, their encodings and fills, and the classes then have no
  /// effect.
  ///
  /// Columns are found by name, in any order, and the file may have others too. The schema's target
  /// is read if the file has that column and `ignore` does not name it. A `target` that you name
  /// must be in the file. A file without a header must have the training file's columns in their
  /// order, with or without the targets.
  std::optional<TableSchema> schema{};
  /// Whether a category that the schema lacks is an error. Otherwise it becomes zeros, with one
  /// warning for its column. A text that differs from a category only in letter case, spaces or the
  /// spelling of a number, as `1.0` does from `1`, is that category. An unseen class of the target
  /// is always an error. The schema passes this option on to later files.
  bool refuse_unseen = false;
};

}  // namespace traintap
