#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/core/random.hpp"
#include "traintap/detail/diagnosis/padding.hpp"
#include "traintap/detail/diagnosis/step_view.hpp"
#include "traintap/detail/support/sorted_order.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap::detail::diagnosis {

/// A uniform random sample of the rows that pass by, by reservoir sampling.
template <class T>
class RowSample {
 public:
  /// The number of rows seen so far.
  Index seen() const { return seen_; }

  /// The first batch decides which of `names` are kept, and the shapes of their rows. Later batches
  /// of other shapes are passed over, except that masked sequences are cut or padded to fit.
  void add(const StepView<T>& step, const std::vector<std::string>& names,
           const PaddingFilter<T>& filter) {
    if (seen_ == 0) choose_fields(step, names);
    std::vector<Tensor<T>> sources;
    for (Index row = 0, rows = step.size(); row < rows; ++row, ++seen_) {
      const Index kept = std::ssize(ids_);
      const Index slot = kept < capacity_ ? kept : Random().below(seen_ + 1, seen_);
      if (slot >= capacity_) continue;
      if (sources.empty() && !read(step, filter, sources)) {
        seen_ += rows - row;
        return;
      }
      keep(sources, row, step.row_ids()[row], slot);
    }
  }

  /// The sample, in the order in which its rows came.
  Batch<double> batch() const {
    const auto order =
        sorted_order(ids_.size(), [&](auto a, auto b) { return arrivals_[a] < arrivals_[b]; });
    Batch<double> batch;
    Index* ids = overwrite(batch.row_ids, {std::ssize(order)});
    for (const std::size_t slot : order) *ids++ = ids_[slot];
    for (const Field& field : fields_) {
      Tensor<double> values;
      double* out = overwrite(values, field.row_shape.with_rows(std::ssize(order)));
      const Index width = field.row_shape.elements();
      for (const std::size_t slot : order)
        out = std::copy_n(&field.values[slot * width], width, out);
      batch.fields.push_back({field.name, values});
    }
    return batch;
  }

  template <class Visit>
  void visit_state(Visit& visit) {
    visit(fields_, ids_, arrivals_, capacity_, seen_);
  }

 private:
  static constexpr Index most_numbers = 1 << 17;
  static constexpr Index most_rows = 1024;

  struct Field {
    std::string name{};
    Shape row_shape{};
    std::vector<T> values{};

    template <class Visit>
    void visit_state(Visit& visit) {
      visit(name, row_shape, values);
    }
  };

  void choose_fields(const StepView<T>& step, const std::vector<std::string>& names) {
    Index width = 1;
    for (const std::string& name : names) {
      const auto value = step.find_rows(name);
      if (!value) continue;
      fields_.push_back({name, value->shape().without(0)});
      width += value->shape().elements(1);
    }
    // The rules on the data need 48 rows, so wide rows may take 16 times the usual memory.
    const Index fewest_rows = std::clamp<Index>(16 * most_numbers / width, 4, 48);
    capacity_ = fields_.empty() ? 0 : std::clamp(most_numbers / width, fewest_rows, most_rows);
  }

  bool read(const StepView<T>& step, const PaddingFilter<T>& filter,
            std::vector<Tensor<T>>& sources) const {
    for (const Field& field : fields_) {
      const auto value = filter.find(step, field.name);
      if (!value) return false;
      Shape row = value->shape().without(0);
      if (filter.has_masks() && row.rank() > 0 && field.row_shape.rank() > 0)
        row = row.with(0, field.row_shape[0]);
      if (row != field.row_shape) return false;
      sources.push_back(*value);
    }
    return true;
  }

  void keep(const std::vector<Tensor<T>>& sources, Index row, Index id, Index slot) {
    const Index kept = std::max<Index>(std::ssize(ids_), slot + 1);
    ids_.resize(kept);
    arrivals_.resize(kept);
    ids_[slot] = id;
    arrivals_[slot] = seen_;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Index width = fields_[i].row_shape.elements();
      fields_[i].values.resize(kept * width);
      const Index given = sources[i].shape().elements(1);
      const bool is_factor = is_within(fields_[i].name, value_name::sample_weight) ||
                             is_within(fields_[i].name, value_name::counted_mask);
      T* to = &fields_[i].values[slot * width];
      std::fill(std::copy_n(sources[i].data() + row * given, std::min(given, width), to),
                to + width, is_factor ? T(0) : PaddingFilter<T>::padding);
    }
  }

  std::vector<Field> fields_;
  std::vector<Index> ids_;
  std::vector<Index> arrivals_;
  Index capacity_ = 0;
  Index seen_ = 0;
};

}  // namespace traintap::detail::diagnosis
