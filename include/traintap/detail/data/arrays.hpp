#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/data/fields.hpp"
#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/data/source.hpp"
#include "traintap/detail/support/owners.hpp"

namespace traintap::detail {

/// Rows in memory. Every field is contiguous, row-major and of the dataset's scalar type.
struct Arrays {
  std::vector<NamedArray> fields{};
  /// Empty if a row's id is its position.
  Tensor<Index> row_ids{};
};

/// Chooses the rows of each batch in one pass over the `count` rows in memory that start at
/// `first`.
class RowCursor {
 public:
  RowCursor(Index first, Index count, const Pass& pass)
      : first_(first), count_(count), batch_size_(pass.batch_size) {
    if (pass.shuffle) order_ = pass.random.permutation(count);
    if (first == 0) return;
    for (Index& place : order_) place += first;
  }

  /// The rows of the next batch. At the end there are none.
  RowChoice next() {
    const RowChoice rows{std::min(batch_size_, count_ - done_), first_ + done_,
                         order_.empty() ? nullptr : order_.data() + done_};
    done_ += rows.count;
    return rows;
  }

 private:
  Index first_;
  Index count_;
  Index batch_size_;
  Index done_ = 0;
  /// Empty unless the pass is shuffled.
  std::vector<Index> order_;
};

template <class T>
class ArrayReader final : public Reader<T> {
 public:
  ArrayReader(std::shared_ptr<const Arrays> arrays, Index first, Index count, const Pass& pass)
      : arrays_(std::move(arrays)), cursor_(first, count, pass) {
    for (const auto& [name, array] : arrays_->fields) {
      batch_.fields.push_back({name, {}});
      views_.emplace_back(array.template contiguous<T>(), array.shape());
    }
  }

  const Batch<T>* next() override {
    const RowChoice rows = cursor_.next();
    if (rows.count == 0) return nullptr;
    copy_ids(arrays_->row_ids, rows, batch_.row_ids);
    for (std::size_t i = 0; i < views_.size(); ++i) {
      copy_rows(views_[i].first, views_[i].second, rows, batch_.fields[i].values);
    }
    return &batch_;
  }

 private:
  std::shared_ptr<const Arrays> arrays_;
  std::vector<std::pair<const T*, Shape>> views_;
  RowCursor cursor_;
  Batch<T> batch_;
};

/// The `count` rows of `arrays` that start at `first`.
template <class T>
Source<T> array_rows(const std::shared_ptr<const Arrays>& arrays, Index first, Index count) {
  return {
      .open = [=](const Pass& pass) -> ReaderPointer<T> {
        return make_as<Reader<T>, ArrayReader<T>>(arrays, first, count, pass);
      },
      .slice = [=](Index from, Index rows) { return array_rows<T>(arrays, first + from, rows); },
      .rows = count,
      .chunks = Chunks::of_batch_size,
      .only_arrays = true};
}

/// Checks the user's arrays, and converts those that cannot be read in place. Errors name
/// `operation`.
template <class T>
Source<T> array_source(std::vector<NamedArray> fields, const std::optional<Array>& row_ids,
                       std::string_view operation) {
  const Index rows = check_fields(
      fields, [](const NamedArray& field) { return field.array.shape(); }, operation);
  if (rows == 0) {
    fail(operation, ": \"", fields.front().name, "\" has shape ", fields.front().array.shape(),
         ", so there are no rows. Give at least one.");
  }
  auto arrays = new_shared<Arrays>(Arrays{std::move(fields)});
  for (NamedArray& field : arrays->fields) {
    if (field.array.contiguous<T>() == nullptr) field.array = Tensor<T>(field.array);
  }
  if (row_ids) {
    check_id_shape(row_ids->shape(), rows, operation);
    arrays->row_ids = exact_ids(*row_ids, operation);
  }
  return array_rows<T>(arrays, 0, rows);
}

}  // namespace traintap::detail
