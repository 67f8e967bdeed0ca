#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "traintap/data/csv_options.hpp"
#include "traintap/data/dataset.hpp"

namespace traintap {
namespace detail {
struct CsvSummary;
}  // namespace detail

/// What `read_csv` returns: a `Dataset` that also reports what was found in its file. It may be
/// stored as a plain `Dataset`.
template <class T = float>
class CsvDataset : public Dataset<T> {
 public:
  /// `read_csv` calls this constructor, which is not part of the stable API.
  CsvDataset(Dataset<T> dataset, std::shared_ptr<const detail::CsvSummary> summary);

  /// The columns, categories, fill values and classes of this file. Pass it as `CsvOptions::schema`
  /// when you read a second file. Without it, that file's inputs follow its own column order, and
  /// its classes its own labels.
  TableSchema schema() const;
  /// The names of the input columns in order, or none if the file has no header.
  std::vector<std::string> columns() const;
  /// The label of each class, in the order of the class indices. There are none for a numeric
  /// target.
  std::vector<std::string> classes() const;
  /// If the `id` column holds text, `text_ids()[id]` is the text of the row with that row id.
  /// Otherwise the list is empty.
  std::vector<std::string> text_ids() const;
  /// The number of rows that were left out under `.drop_missing` or `.fill_missing`.
  Index dropped_rows() const;
  /// The number of missing cells that were filled in, in the rows that are kept.
  Index filled_cells() const;

 private:
  /// Null only after a move.
  std::shared_ptr<const detail::CsvSummary> summary_;
};

/// Reads a CSV file into a dataset. It detects the separator, the header, the encoding and the
/// decimal mark. Where a file can be read in two ways, an error or a warning names the line and the
/// option that settles it. The whole file is checked now, even if it is streamed.
///
/// ```cpp
/// auto train = tt::read_csv("train.csv", {.target = "species", .ignore = "date"});
/// auto test = tt::read_csv("test.csv", {.schema = train.schema()});
/// std::cout << *test.rows() << " rows of " << train.classes().size() << " classes\n";
/// ```
///
/// `CsvOptions` chooses the columns, and says what to do with text and missing values. Columns that
/// are not used may hold anything. For a `double` model, write `read_csv<double>`.
///
/// **What is detected.**
///
/// - The separator is a comma, a semicolon, a tab, `|`, or any run of spaces and tabs.
/// - The header is the line with the columns that the options name. If they name none, it is a line
///   of text above the numbers. Titles, export details, `sep=` lines and empty rows above it are
///   skipped. A line of text among the first five rows is pointed out.
/// - Lines end in LF, CRLF or CR. Empty rows and empty cells at the end of a row are skipped. So is
///   a line that starts with `#` and has another number of cells than a row.
/// - Cells may be quoted as in RFC 4180, and may have spaces around the value.
/// - Numbers may be written as `+1`, `.5`, `1e-50`, `−2`, `true`, `false`, `1,5`, `1,234.5`,
///   `1.234,5`, `1 234` or `1'234`. The cell `1,234` is read only if other cells show what the
///   comma means, and so is `1.234` in a file with semicolons. The process's locale plays no part.
/// - The encoding is UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252.
/// - A last row that starts with "Total" or "Sum" is an error until `total_rows` says what it is.
///
/// **What cannot be detected.** A header whose names are numbers, such as `country,2023,2024`, is
/// taken for data unless you name one of its columns or set `header`. Labels in the code pages
/// 1250, 1254 and 1257 are taken for Western text, and are misspelled and perhaps ordered
/// differently, unless you set `code_page`. Convert East Asian code pages to UTF-8 first.
///
/// **Row numbers.** A first column without a name is taken for the row numbers that pandas and R
/// write, and is left out of the default "x". If it holds fractions, that is an error. A column
/// that has neither a name nor values is left out too. A named first column that counts the rows,
/// such as "Unnamed: 0", stays in, with a warning.
///
/// **Missing values.** An empty cell is missing, and so are `NA`, `N/A`, `nan`, `null`, `?`,
/// `#N/A`, `<NA>` and `\N` in any letter case. In a column of numbers, a cell that is missing,
/// infinite or not a number is an error, unless `drop_missing`, `fill_missing` or `fill` covers it.
/// A number that has two readings, or is too large for the scalar type, is always an error. So is a
/// column with no usable value, unless it is an input that the options list, and is empty and
/// filled.
///
/// **Limits.** A line, with its quoted line breaks, may have 16 MiB. There may be 1,000,000 columns
/// and 100,000 classes, and a label or a category may have 1,000 bytes. The header must be among
/// the first 200 lines that are not empty, and within the first MiB. Pipes, compressed files and
/// Excel workbooks are refused.
template <class T = float>
CsvDataset<T> read_csv(const std::filesystem::path& path, const CsvOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/csv-inl.hpp"
#endif
