#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/parquet/parquet_plan.hpp"
#include "traintap/detail/table/category_encoder.hpp"

namespace traintap::detail {

/// The generator of one pass. Each chunk is one piece of a row group.
template <class T>
class ParquetReader {
 public:
  /// `learned` is as for `CategoryEncoders`.
  explicit ParquetReader(std::shared_ptr<ParquetPlan> plan,
                         const std::vector<std::size_t>& learned = {})
      : plan_(std::move(plan)),
        encoders_(plan_->schema, plan_->options, learned),
        learns_(!learned.empty()) {}

  bool operator()(Batch<T>& chunk) {
    if (!read_piece()) {
      plan_->dropped_rows = dropped_rows_;
      plan_->filled_cells = filled_cells_;
      return false;
    }
    const Index rows = piece_->num_rows();
    const bool may_drop = drops_rows(plan_->options);
    Batch<T>& all = may_drop ? before_dropping_ : chunk;
    gaps_.assign(to_size(rows), {});
    read_ids(overwrite(all.row_ids, Shape{rows}));
    all.fields.resize(plan_->fields.size());
    for (std::size_t i = 0; i < all.fields.size(); ++i) read_field(plan_->fields[i], all.fields[i]);
    if (may_drop) keep_usable_rows(chunk);
    for (const Gaps& gaps : gaps_) filled_cells_ += gaps.drop ? 0 : gaps.cells;
    position_ += rows;
    row_in_file_ += rows;
    return true;
  }

  CategoryEncoders<T>& encoders() { return encoders_; }

 private:
  /// How many cells of one row are missing, and whether the row is dropped for it.
  struct Gaps {
    Index cells = 0;
    bool drop = false;
  };

  bool read_piece() {
    do {
      piece_ = file_ ? file_->next() : nullptr;
      if (piece_) continue;
      if (next_file_ == plan_->files.size()) return false;
      file_ = plan_->open(plan_->files[next_file_++]);
      row_in_file_ = 0;
    } while (!piece_ || piece_->num_rows() == 0);
    return true;
  }

  [[noreturn]] void throw_error(const std::string& column, Index row,
                                const std::string& cause) const {
    file_->fail_at(row_in_file_ + row, column, cause);
  }

  void read_ids(Index* ids) {
    const std::string& column = plan_->options.id;
    std::iota(ids, ids + piece_->num_rows(), position_);
    if (column.empty()) return;
    Index row = 0;
    auto store = [&]<class Cell>(Cell cell) {
      if constexpr (std::is_integral_v<Cell>) {
        if (std::in_range<Index>(+cell)) return void(ids[row++] = static_cast<Index>(+cell));
      }
      if (std::is_same_v<Cell, std::string_view>) return void(++row);
      if (std::is_null_pointer_v<Cell> && drops_rows(plan_->options)) {
        return void(gaps_[to_size(row++)].drop = true);
      }
      throw_error(column, row, "every row needs an id, and a number must be below 2^63.");
    };
    visit_cells(cells_in(*piece_, column), {}, store);
  }

  void read_field(const TableField& field, typename Batch<T>::Field& out) {
    const Index width = field.row_shape.elements();
    const Shape shape = field.row_shape.with_rows(piece_->num_rows());
    if (shape.elements() > most_piece_numbers) {
      throw_error(plan_->schema.columns[field.first].name, 0,
                  str_cat("rows of ", width, " numbers are too wide here. Give its lists one ",
                          "length with .pad_to."));
    }
    out.name = field.name;
    T* values = overwrite(out.values, shape);
    for (std::size_t column = field.first; column < field.end; ++column) {
      read_column(column, values, width);
      values += encoded_shape(plan_->schema.columns[column]).elements();
    }
  }

  /// `out` is this column's place in the first row, and rows lie `stride` apart.
  void read_column(std::size_t index, T* out, Index stride) {
    const TableColumn& column = plan_->schema.columns[index];
    CategoryEncoder<T>* encoder = encoders_.find(index);
    const Index cells_in_row = column.shape.elements();
    Index row = 0;
    Index place = 0;
    std::vector<Index> places;
    auto store = [&]<class Cell>(Cell cell) {
      T* target = out + row * stride + (places.empty() ? place : places[to_size(place)]);
      if constexpr (std::is_same_v<Cell, PaddingCell>) {
        *target = 0;
      } else if (!(encoder ? read_category(cell, *encoder, target) : read_number(cell, *target))) {
        std::fill_n(target, encoder ? encoder->width() : 1, gap_value(column, row));
      }
      if (++place < cells_in_row) return;
      place = 0;
      ++row;
    };
    Index longest = 0;
    try {
      const Shape stored = stored_shape(file_->type_of(column.name), column.shape);
      places = tensor_places(file_->type_of(column.name));
      const Cells cells = cells_in(*piece_, column.name);
      if (column.padded) {
        longest = visit_padded_cells(cells, stored, store);
      } else if (cells_in_row == 0) {
        for (; row < cells.count; ++row) visit_cells({cells.array, row, 1}, stored, store);
      } else {
        visit_cells(cells, stored, store);
      }
    } catch (const Error& error) {
      throw_error(column.name, row, error.message());
    }
    if (!learns_) print_warnings(index, longest);
  }

  void print_warnings(std::size_t index, Index longest) {
    const TableColumn& column = plan_->schema.columns[index];
    const CategoryEncoder<T>* encoder = encoders_.find(index);
    if (encoder && encoder->met_unseen() && !plan_->warned_of_unseen[index].exchange(true)) {
      encoder->warn_of_unseen(plan_->source);
    }
    if (column.padded && longest > column.shape[0] && !plan_->warned_of_cut[index].exchange(true)) {
      warn(plan_->source, ": column \"", column.name, "\" has a list of ", longest, " items. Such ",
           "lists are cut to the ", column.shape[0], " that .pad_to gives.");
    }
  }

  /// Returns false for a missing value.
  template <class Cell>
  static bool read_number(Cell cell, T& out) {
    if constexpr (std::is_floating_point_v<Cell>) {
      if (is_nan(cell)) return false;
      if (is_finite(cell) && std::abs(cell) > std::numeric_limits<T>::max()) {
        fail(cell, " is too large for float. Use read_parquet<double>.");
      }
    }
    if constexpr (std::is_arithmetic_v<Cell>) out = static_cast<T>(cell);
    return std::is_arithmetic_v<Cell>;
  }

  /// Returns false for a missing value. Parquet has nulls, so a text such as "NA" is a category
  /// there.
  template <class Cell>
  static bool read_category(Cell cell, CategoryEncoder<T>& encoder, T* out) {
    if constexpr (std::is_null_pointer_v<Cell>) {
      return false;
    } else if constexpr (std::is_same_v<Cell, std::string_view>) {
      return encoder.encode(cell, out, [](std::string_view text) {
        return text.empty() ? std::nullopt : std::optional<std::string>(text);
      });
    } else if constexpr (std::is_same_v<Cell, bool>) {
      return read_category(std::string_view(cell ? "true" : "false"), encoder, out);
    } else {
      const std::string text = number_text(+cell);
      return text != "nan" && read_category(std::string_view(text), encoder, out);
    }
  }

  T gap_value(const TableColumn& column, Index row) {
    Gaps& gaps = gaps_[to_size(row)];
    ++gaps.cells;
    if (fills_gaps(column, plan_->options)) {
      return encodes_gaps(column) ? 0 : static_cast<T>(column.fill.value_or(0));
    }
    if (!drops_rows(plan_->options)) {
      fail("the value is missing. To go on, ", gap_advice(column, plan_->options), '.');
    }
    gaps.drop = true;
    return 0;
  }

  void keep_usable_rows(Batch<T>& chunk) {
    std::vector<Index> places;
    for (Index row = 0; row < before_dropping_.size(); ++row) {
      if (!gaps_[to_size(row)].drop) places.push_back(row);
    }
    dropped_rows_ += before_dropping_.size() - std::ssize(places);
    copy_rows(before_dropping_, {.count = std::ssize(places), .places = places.data()}, chunk);
  }

  /// A piece normally holds far fewer numbers. The limit is reached only if the list that sets the
  /// shape is much longer than the others.
  static constexpr Index most_piece_numbers = Index{1} << 28;

  std::shared_ptr<ParquetPlan> plan_;
  CategoryEncoders<T> encoders_;
  bool learns_;
  std::size_t next_file_ = 0;
  std::unique_ptr<ParquetFile> file_;
  std::shared_ptr<arrow::RecordBatch> piece_;
  Index position_ = 0;
  Index row_in_file_ = 0;
  Index dropped_rows_ = 0;
  Index filled_cells_ = 0;
  std::vector<Gaps> gaps_;
  Batch<T> before_dropping_;
};

}  // namespace traintap::detail
