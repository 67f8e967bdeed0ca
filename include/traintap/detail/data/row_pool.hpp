#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/detail/data/source.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

/// A buffer of rows that have been taken from a reader and not yet returned to the consumer.
/// Removing rows does not free memory, so a steady pass allocates nothing.
template <class T>
class RowPool {
 public:
  /// One field of all buffered rows. `width` is the number of values in a row.
  struct Column {
    std::string name{};
    Shape row_shape{};
    Index width = 0;
    std::vector<T> values{};
  };

  /// With `padding`, rows may differ in their number of steps, and are padded to the longest.
  explicit RowPool(ReaderPointer<T> reader, std::optional<double> padding = {})
      : reader_(std::move(reader)), padding_(padding) {}

  Index size() const { return std::ssize(ids_); }
  std::vector<Index>& ids() { return ids_; }
  std::vector<Column>& columns() { return columns_; }

  /// Reads until the pool has `rows` rows. Returns false if the reader ends first.
  bool fill(Index rows) {
    while (size() < rows) {
      if (unread_ == 0 && !read_chunk()) return false;
      append(std::min(rows - size(), unread_));
    }
    return true;
  }

  /// Sizes `out` for `count` rows of the pool's fields, which `write` then fills.
  void prepare(Batch<T>& out, Index count) const {
    overwrite(out.row_ids, Shape{count});
    out.fields.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      out.fields[i].name = columns_[i].name;
      overwrite(out.fields[i].values, columns_[i].row_shape.with_rows(count));
    }
  }

  /// Copies the `count` rows that start at `place` into `out`, starting at its row `row`.
  void write(Index place, Index count, Batch<T>& out, Index row) const {
    std::copy_n(ids_.data() + place, count, modify(out.row_ids) + row);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Index width = columns_[i].width;
      Tensor<T>& to = out.fields[i].values;
      if (padding_ && to.shape().elements(1) < width) {  // a longer row has come since `prepare`
        const Tensor<T> before = to;
        copy_padded(before.data(), row, before.shape().elements(1), width,
                    overwrite(to, columns_[i].row_shape.with_rows(before.shape()[0])));
      }
      copy_padded(columns_[i].values.data() + place * width, count, width, to.shape().elements(1),
                  modify(to) + row * to.shape().elements(1));
    }
  }

  /// Removes a row by moving the last one into its place.
  void remove(Index place) {
    remove_row(ids_, 1, place);
    for (Column& column : columns_) remove_row(column.values, column.width, place);
  }

  void remove_first(Index count) {
    ids_.erase(ids_.begin(), ids_.begin() + count);
    for (Column& column : columns_) {
      column.values.erase(column.values.begin(), column.values.begin() + count * column.width);
    }
  }

 private:
  template <class Number>
  static void remove_row(std::vector<Number>& values, Index width, Index place) {
    const Index last = std::ssize(values) - width;
    if (place * width != last)
      std::copy_n(values.data() + last, width, values.data() + place * width);
    values.resize(to_size(last));
  }

  /// Copies `rows` rows of `width` numbers to rows of `to_width`.
  void copy_padded(const T* from, Index rows, Index width, Index to_width, T* to) const {
    if (width == to_width) return void(std::copy_n(from, rows * width, to));
    for (Index row = 0; row < rows; ++row, from += width) {
      to = std::fill_n(std::copy_n(from, width, to), to_width - width, static_cast<T>(*padding_));
    }
  }

  /// Makes room in `column` for rows of that `shape`. False if they differ by more than their
  /// steps.
  bool make_room(Column& column, const Shape& shape) {
    if (shape.rank() == 0 || column.row_shape.rank() == 0 ||
        shape.without(0) != column.row_shape.without(0))
      return false;
    if (size() > 0 && shape[0] < column.row_shape[0]) return true;
    std::vector<T> wider(to_size(size() * shape.elements()));
    copy_padded(column.values.data(), size(), column.width, shape.elements(), wider.data());
    column = {column.name, shape, shape.elements(), std::move(wider)};
    return true;
  }

  bool read_chunk() {
    chunk_ = reader_->next();
    if (chunk_ == nullptr) return false;
    if (columns_.empty()) {
      for (const auto& [name, values] : chunk_->fields) {
        columns_.push_back({name, values.shape().without(0), values.shape().elements(1)});
      }
    }
    check_chunk();
    unread_ = chunk_->size();
    return true;
  }

  void check_chunk() {
    const auto same_name = [](const auto& a, const auto& b) { return a.name == b.name; };
    if (!std::equal(columns_.begin(), columns_.end(), chunk_->fields.begin(), chunk_->fields.end(),
                    same_name)) {
      fail("Dataset: the chunk that begins with row ", chunk_->row_ids[0], " has the fields ",
           join(chunk_->names()), ", unlike the first. Give every chunk the same fields in the ",
           "same order.");
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Shape row_shape = chunk_->fields[i].values.shape().without(0);
      if (row_shape == columns_[i].row_shape || (padding_ && make_room(columns_[i], row_shape)))
        continue;
      fail("Dataset: row ", chunk_->row_ids[0], " of \"", columns_[i].name, "\" has shape ",
           row_shape, " but earlier rows have ", columns_[i].row_shape, ". Pad the rows to one ",
           "shape, or give from_generator {.keep_batches = true} or {.padding = 0}.");
    }
  }

  void append(Index count) {
    const Index first = chunk_->size() - unread_;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Tensor<T>& from = chunk_->fields[i].values;
      const Index width = from.shape().elements(1);
      std::vector<T>& to = columns_[i].values;
      if (width == columns_[i].width) {
        to.insert(to.end(), from.data() + first * width, from.data() + (first + count) * width);
        continue;
      }
      to.resize(to_size((size() + count) * columns_[i].width));
      copy_padded(from.data() + first * width, count, width, columns_[i].width,
                  to.data() + size() * columns_[i].width);
    }
    ids_.insert(ids_.end(), chunk_->row_ids.data() + first, chunk_->row_ids.data() + first + count);
    unread_ -= count;
  }

  ReaderPointer<T> reader_;
  std::optional<double> padding_;
  const Batch<T>* chunk_ = nullptr;
  /// The rows at the end of `chunk_` that are not in the pool yet.
  Index unread_ = 0;
  std::vector<Index> ids_;
  std::vector<Column> columns_;
};

}  // namespace traintap::detail
