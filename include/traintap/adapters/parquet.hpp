#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "traintap/adapters/parquet_options.hpp"
#include "traintap/data/dataset.hpp"

// Needs Apache Arrow: link Parquet::parquet_shared and Arrow::arrow_shared.
namespace traintap {
namespace detail {
struct ParquetPlan;
}  // namespace detail

/// What `read_parquet` returns: a dataset that also reports what was found in its files. It may be
/// stored as a plain `Dataset`.
template <class T = float>
class ParquetDataset : public Dataset<T> {
 public:
  /// Only the library makes these. Call `read_parquet`.
  explicit ParquetDataset(const std::shared_ptr<detail::ParquetPlan>& plan);

  /// All that was learned from the files. Pass it as `.schema` when you read others.
  TableSchema schema() const;
  /// The names of the input columns in order.
  std::vector<std::string> columns() const;
  /// The label of each class, or none for a numeric target.
  std::vector<std::string> classes() const;
  /// If the `id` column holds text, this reads each row's text and returns it at the position of
  /// the row's id.
  std::vector<std::string> text_ids() const;
  /// The number of rows that the latest complete pass left out because of missing values.
  Index dropped_rows() const;
  /// The number of missing values that were filled in the latest complete pass.
  Index filled_cells() const;

 private:
  std::shared_ptr<const detail::ParquetPlan> plan_;
};

/// Streams a Parquet file, or a folder of them, as a dataset.
///
/// ```cpp
/// const auto train = tt::read_parquet("train.parquet", {.target = "price", .encode_text = true});
/// const auto test = tt::read_parquet("test.parquet", {.schema = train.schema()});
/// ```
///
/// Each pass reads the files anew, and holds about 250,000 numbers in memory at a time, however
/// large a row group is. The first file's columns are checked now, and a bad cell is an error in
/// the pass that reaches it. If there are categories, means or medians to learn, one pass is made
/// now.
///
/// - Integers, floats, decimals and booleans are read as numbers, and dictionaries as their values.
/// - Lists, nested lists and fixed-shape tensors give further axes. All lists of a column need one
///   length, or `ParquetOptions::pad_to`. Beside other inputs in "x" they are flattened.
/// - Text and binary columns become one-hot columns or indices, as the options say. Only a null or
///   an empty text is a missing value. Lists of text need `ParquetOptions::indexed`.
/// - Dates, structs and other types are an error if they are chosen.
///
/// A folder's files are read in the order of their paths, subfolders included, and columns are
/// found by name in each. Names that begin with "." or "_" are skipped, and any other file must be
/// Parquet. A folder name such as "year=2024" does not become a column.
template <class T = float>
ParquetDataset<T> read_parquet(const std::filesystem::path& path,
                               const ParquetOptions& options = {});

/// The distinct texts in a column of a file or a folder, sorted by their bytes. Pass the same list
/// as `.categories` for training and for validation, so that both number the texts alike.
inline std::vector<std::string> parquet_labels(const std::filesystem::path& path,
                                               const std::string& column);

}  // namespace traintap

// traintap::compiled does not depend on Arrow, so these bodies are included in both modes.
#include "traintap/detail/impl/adapters/parquet-inl.hpp"
