#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/blame/explain_spike.hpp"
#include "traintap/detail/blame/spike_window.hpp"
#include "traintap/detail/support/sorted_order.hpp"

namespace traintap::detail {

/// The usual range of each column of a window's inputs, targets and sample weights. If the shape of
/// a field's rows varies, or they are padded, only its last axis counts as columns.
template <class T>
class ColumnRanges {
 public:
  explicit ColumnRanges(const std::vector<WindowStep<T>>& steps) {
    for (const auto& [name, values] : steps.front().batch.fields) {
      if (is_within(name, value_name::extra)) continue;
      Index columns = values.shape().elements(1);
      for (const WindowStep<T>& step : steps) {
        const Tensor<T>* other = step.batch.find(name);
        const bool differs = other != nullptr && other->shape().elements(1) != columns;
        if (!differs && !step.masks.contains(name)) continue;
        columns = values.shape().rank() > 2 ? values.shape()[-1] : 1;
      }
      if (columns > 0) fields_.push_back(measure(steps, name, columns));
    }
  }

  /// Lists a row's numbers that lie over twice their range's width outside it. Returns the greatest
  /// distance of any, in widths. A NaN that leaves the row's loss and gradient finite is masked,
  /// as a missing target is, and does not count. Nor does padding.
  double find(const WindowStep<T>& step, Index row, std::vector<UnusualColumn>& unusual) const {
    const bool masks_nan =
        is_finite(step.unspoiled.losses[to_size(row)] + step.unspoiled.norms[to_size(row)]);
    std::vector<UnusualColumn> found;
    std::vector<double> distances;
    double most = 0;
    for (const Field& field : fields_) {
      const Tensor<T>* values = step.batch.find(field.name);
      if (values == nullptr) continue;
      const PaddedSteps<T> padding = step.padding_of(field.name, *values);
      for (Index i = 0, size = values->shape().elements(1); i < size; ++i) {
        const auto [low, high] = field.ranges[to_size(i) % field.ranges.size()];
        const double value = values->data()[row * size + i];
        if (padding.contains(row * size + i) || (masks_nan && is_nan(value))) continue;
        const double width = high > low ? high - low : field.width;
        const double distance = or_infinity(std::max(low - value, value - high) / width);
        most = std::max(most, distance);
        if (distance <= 2) continue;
        found.push_back({field.name, i, value, low, high});
        distances.push_back(distance);
      }
    }
    const auto further = [&](std::size_t a, std::size_t b) { return distances[a] > distances[b]; };
    for (const std::size_t i : sorted_order(found.size(), further)) unusual.push_back(found[i]);
    return most;
  }

 private:
  struct Range {
    double low = 0;
    double high = 0;
  };
  struct Field {
    std::string name;
    std::vector<Range> ranges{};
    /// The width of the widest column's range, or 1. It is used for columns that are nearly
    /// constant, as a rare category is.
    double width = 0;
  };

  static Field measure(const std::vector<WindowStep<T>>& steps, const std::string& name,
                       Index columns) {
    Field field{name};
    for (Index column = 0; column < columns; ++column) {
      std::vector<double> all;
      for (const WindowStep<T>& step : steps) {
        const Tensor<T>* values = step.batch.find(name);
        if (values == nullptr) continue;
        const PaddedSteps<T> padding = step.padding_of(name, *values);
        for (Index i = column; i < values->size(); i += columns) {
          if (is_finite(values->data()[i]) && !padding.contains(i))
            all.push_back(values->data()[i]);
        }
      }
      if (all.empty()) all.push_back(0);
      // Even among few rows, the extreme at each end is left out.
      const double tail = std::min(std::max(0.02, 1.5 / static_cast<double>(all.size())), 0.5);
      const double high = quantile(all, 1 - tail);
      field.ranges.push_back({quantile(all, tail), high});
      field.width = std::max(field.width, high - field.ranges.back().low);
    }
    if (field.width == 0) field.width = 1;
    return field;
  }

  std::vector<Field> fields_;
};

}  // namespace traintap::detail
