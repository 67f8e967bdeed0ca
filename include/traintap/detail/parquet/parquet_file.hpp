#pragma once

#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/formats/json.hpp"
#include "traintap/detail/formats/path_text.hpp"
#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

/// `path` itself, or the files under it in the order of their paths. As in pyarrow, a name that
/// begins with "." or "_" is skipped.
inline std::vector<std::filesystem::path> parquet_files(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  try {
    if (fs::is_regular_file(path)) return {fs::absolute(path)};
    if (!fs::is_directory(path)) fail("read_parquet: ", path, " is not a file or a folder.");
    for (fs::recursive_directory_iterator
             entry(path, fs::directory_options::follow_directory_symlink),
         end;
         entry != end; ++entry) {
      const std::string name = path_text(entry->path().filename());
      if (name.starts_with('.') || name.starts_with('_')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file() || !entry->exists()) {
        files.push_back(fs::absolute(entry->path()));
      }
    }
  } catch (const fs::filesystem_error& error) {
    fail("read_parquet: cannot list ", path, ": ", error.code().message(), ".");
  }
  if (files.empty()) fail("read_parquet: the folder ", path, " holds no files.");
  std::sort(files.begin(), files.end());
  return files;
}

/// Python writes NaN and Infinity into JSON, which has neither. This turns them into numbers.
inline std::string without_non_finite(std::string json) {
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') in_string = !in_string;
    if (json[at] == '\\') ++at;
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (in_string || at >= json.size() || json.compare(at, word.size(), word) != 0) continue;
      json.replace(at, word.size(), word.size(), '1');
    }
  }
  return json;
}

/// One open file, read a piece of a row group at a time.
class ParquetFile {
 public:
  explicit ParquetFile(std::filesystem::path path) : path_(std::move(path)) {
    parquet::ReaderProperties pages;
    pages.enable_buffered_stream();  // otherwise a whole column chunk is read at once
    pages.set_buffer_size(1 << 16);
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties columns;
    columns.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(value_of(arrow::io::ReadableFile::Open(path_text(path_))), pages));
    reader_ = value_of(builder.properties(columns)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
    for (const auto& column : reader_->manifest().schema_fields) {
      const std::size_t place = places_.contains(column.field->name()) ? twice : names_.size();
      places_[column.field->name()] = place;
      names_.push_back(column.field->name());
    }
  }

  const std::filesystem::path& path() const { return path_; }
  Index rows() const { return metadata_->num_rows(); }

  const std::vector<std::string>& names() const { return names_; }

  /// The columns in which pandas keeps a frame's index.
  std::vector<std::string> index_names() const {
    std::vector<std::string> result{"__index_level_0__"};
    const auto& notes = metadata_->key_value_metadata();
    if (!notes || !notes->Contains("pandas")) return result;
    const Json pandas = parse_json(without_non_finite(value_of(notes->Get("pandas"))));
    for (const Json& column : pandas["index_columns"].items()) {
      if (column.is_string()) result.push_back(column.string());
    }
    return result;
  }

  const arrow::DataType& type_of(const std::string& name) const {
    return *find(name).field->type();
  }

  /// Adds a column to those that `next` reads.
  void select(const std::string& name) { add_leaves(find(name)); }

  /// Makes pieces shorter, as each row will grow by so many numbers.
  void add_row_width(Index numbers) { added_width_ += static_cast<double>(numbers); }

  [[noreturn]] void fail_at(Index row, const std::string& column, const std::string& cause) const {
    fail("read_parquet: ", path_, ", row ", row, ", column \"", column, "\": ", cause);
  }

  /// The next piece of rows, or null at the end.
  std::shared_ptr<arrow::RecordBatch> next() {
    while (true) {
      if (pieces_) {
        if (auto piece = value_of(pieces_->Next())) return piece;
        pieces_.reset();
      }
      if (group_ == metadata_->num_row_groups()) return nullptr;
      reader_->set_batch_size(piece_rows());
      pieces_ = value_of(reader_->GetRecordBatchReader({group_++}, leaves_));
    }
  }

 private:
  void check(const arrow::Status& status) const {
    if (!status.ok()) fail("read_parquet: cannot read ", path_, ": ", status.message());
  }

  template <class Value>
  Value value_of(arrow::Result<Value> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  const parquet::arrow::SchemaField& find(const std::string& name) const {
    const std::size_t place = places_.find(name);
    if (place == no_position)
      fail_unknown(str_cat("read_parquet: ", path_), "column", name, names_);
    if (place == twice) {
      fail("read_parquet: ", path_, " has two columns named \"", name, "\". Rename one.");
    }
    return reader_->manifest().schema_fields[place];
  }

  /// Parquet numbers the leaves of the schema, and a struct has several.
  void add_leaves(const parquet::arrow::SchemaField& column) {
    if (column.is_leaf() && std::count(leaves_.begin(), leaves_.end(), column.column_index) == 0) {
      leaves_.push_back(column.column_index);
    }
    for (const auto& child : column.children) add_leaves(child);
  }

  /// The number of rows of the current group that hold about 250,000 numbers.
  Index piece_rows() const {
    try {
      const auto group = metadata_->RowGroup(group_);
      const auto rows = static_cast<double>(std::max<Index>(group->num_rows(), 1));
      double width = 1 + added_width_;
      for (const int leaf : leaves_) {
        width += std::max(static_cast<double>(group->ColumnChunk(leaf)->num_values()) / rows, 1.0);
      }
      return 1 + static_cast<Index>(250'000 / width);
    } catch (const parquet::ParquetException& error) {
      fail("read_parquet: cannot read ", path_, ": ", error.what());
    }
  }

  /// Stands in `places_` for a name that several columns have.
  static constexpr std::size_t twice = no_position - 1;

  std::filesystem::path path_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<std::string> names_;
  IndexMap places_;
  std::vector<int> leaves_;
  int group_ = 0;
  double added_width_ = 0;
  std::unique_ptr<arrow::RecordBatchReader> pieces_;
};

}  // namespace traintap::detail
