#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/data/arrays.hpp"
#include "traintap/detail/data/fields.hpp"
#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/data/source.hpp"
#include "traintap/detail/support/owners.hpp"

// Rows in memory that differ in length.
namespace traintap::detail {

/// The rows of one field, one after the other.
template <class T>
class RaggedField {
 public:
  std::string name;

  /// A field whose rows all have one shape.
  RaggedField(std::string field, const Tensor<double>& whole)
      : name(std::move(field)), values_(Array(whole)), shape_(whole.shape()) {}

  RaggedField(std::string field, const std::vector<Tensor<double>>& rows)
      : name(std::move(field)), shape_(usual_shape(rows).with_rows(std::ssize(rows))), starts_{0} {
    for (const Tensor<double>& row : rows) starts_.push_back(starts_.back() + row.size());
    T* out = overwrite(values_, {starts_.back()});
    for (const Tensor<double>& row : rows) {
      for (const double value : row) *out++ = static_cast<T>(value);
    }
  }

  /// The field's shape, with the rows first. The number of steps is that of the first row that has
  /// any.
  const Shape& shape() const { return shape_; }

  /// Fills `out` with the chosen rows, padded to the longest and to at least one step.
  void copy(const RowChoice& rows, T padding, Tensor<T>& out) const {
    if (starts_.empty()) return copy_rows(values_.data(), shape_, rows, out);
    const Index step = shape_.elements(2);
    Index width = step;
    for (Index i = 0; i < rows.count; ++i) width = std::max(width, size_of(rows[i]));
    T* to = overwrite(out, shape_.with(0, rows.count).with(1, width / step));
    for (Index i = 0; i < rows.count; ++i) {
      const Index place = rows[i];
      to = std::copy_n(values_.data() + starts_[to_size(place)], size_of(place), to);
      to = std::fill_n(to, width - size_of(place), padding);
    }
  }

 private:
  Index size_of(Index row) const { return starts_[to_size(row) + 1] - starts_[to_size(row)]; }

  /// The shape of the first row that is not empty, since an empty row may lack the axes of a step.
  Shape usual_shape(const std::vector<Tensor<double>>& rows) const {
    std::optional<Shape> usual;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].size() == 0) continue;
      const Shape& shape = rows[i].shape();
      if (shape.rank() == 0) {
        fail("from_sequences: row ", i, " of \"", name,
             "\" is a single number, so it has no steps. ", "Give such a field as one array.");
      }
      if (!usual) usual = shape;
      if (shape.without(0) == usual->without(0)) continue;
      fail("from_sequences: row ", i, " of \"", name, "\" has shape ", shape,
           " but an earlier one has ", *usual, ". Only the first axis, the steps, may differ.");
    }
    return usual.value_or(Shape{0});
  }

  Tensor<T> values_;
  Shape shape_;
  /// Where each row begins, and last where they end. It is empty if all rows have one shape.
  std::vector<Index> starts_;
};

template <class T>
struct RaggedRows {
  std::vector<RaggedField<T>> fields{};
  /// Empty if a row's id is its position.
  Tensor<Index> row_ids{};
  double padding = 0;
};

template <class T>
class RaggedReader final : public Reader<T> {
 public:
  RaggedReader(std::shared_ptr<const RaggedRows<T>> rows, Index first, Index count,
               const Pass& pass)
      : rows_(std::move(rows)), cursor_(first, count, pass) {
    for (const RaggedField<T>& field : rows_->fields) batch_.fields.push_back({field.name, {}});
  }

  const Batch<T>* next() override {
    const RowChoice chosen = cursor_.next();
    if (chosen.count == 0) return nullptr;
    copy_ids(rows_->row_ids, chosen, batch_.row_ids);
    for (std::size_t i = 0; i < batch_.fields.size(); ++i) {
      rows_->fields[i].copy(chosen, static_cast<T>(rows_->padding), batch_.fields[i].values);
    }
    return &batch_;
  }

 private:
  std::shared_ptr<const RaggedRows<T>> rows_;
  RowCursor cursor_;
  Batch<T> batch_;
};

/// The `count` rows that start at `first`.
template <class T>
Source<T> ragged_source(const std::shared_ptr<const RaggedRows<T>>& rows, Index first,
                        Index count) {
  return {
      .open = [=](const Pass& pass) -> ReaderPointer<T> {
        return make_as<Reader<T>, RaggedReader<T>>(rows, first, count, pass);
      },
      .slice = [=](Index from, Index part) { return ragged_source<T>(rows, first + from, part); },
      .rows = count,
      .chunks = Chunks::of_batch_size,
      .only_arrays = true,
      .padding = rows->padding};
}

}  // namespace traintap::detail
