#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/analysis/predictions.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/value_names.hpp"

// Reads a batch row by row, without the steps that have weight 0 or an ignored label.
namespace traintap::detail {

/// The names of the values that the rows of one output are judged by.
struct RowNames {
  /// `output` is empty for a model's only one.
  explicit RowNames(std::string_view output)
      : target(of(value_name::y_true, output)),
        prediction(of(value_name::y_pred, output)),
        weights(of(value_name::sample_weight, output)),
        mask(of(value_name::counted_mask, output)),
        patterns{target, prediction, of(value_name::sample_loss), of(value_name::sample_weight)} {}

  static std::string of(std::string_view name, std::string_view output = {}) {
    return output.empty() ? std::string(name) : child_name(name, output);
  }

  std::string target;
  std::string prediction;
  std::string weights;
  std::string mask;
  /// These select all that `BatchRows` reads.
  std::vector<std::string> patterns;
};

/// One row of one batch. What the batch lacks is empty.
struct GivenRow {
  std::vector<double> target;
  std::vector<double> prediction;
  /// The loss of each time step. Usually the batch has only one loss for each row.
  std::vector<double> step_losses;
  std::optional<double> loss;
  /// Whether some of the row's steps count and others do not.
  bool is_partial = false;

  bool is_finite() const {
    return all_finite(target) && all_finite(prediction) && detail::is_finite(loss.value_or(0));
  }
};

template <class T>
class BatchRows {
 public:
  /// `find(name)` returns the batch's value of that name as an optional tensor.
  template <class Find>
  BatchRows(const RowNames& names, Tensor<Index> ids, Find find) : ids_(std::move(ids)) {
    const auto first_of = [&](std::string_view name, std::string_view other) {
      std::optional<Tensor<T>> found = find(name);
      if (!found && other != name) found = find(other);
      const bool has_rows = found && found->shape().rank() > 0 && found->shape()[0] == ids_.size();
      return has_rows ? *found : Tensor<T>();
    };
    const auto only = [&](std::string_view name) { return first_of(name, name); };
    targets_ = only(names.target);
    predictions_ = only(names.prediction);
    weights_ = first_of(names.weights, value_name::sample_weight);
    mask_ = first_of(names.mask, value_name::counted_mask);
    steps_ = std::max({width_of(weights_), width_of(mask_), Index{1}});
    losses_ = only(value_name::counted_loss);
    if (losses_.size() > 0) return;
    losses_ = only(value_name::sample_loss);
    // A loss that is averaged over all time steps includes those that do not count. If the batch
    // has no better one, compute it from the predictions.
    if (!has_steps(losses_) && compares_steps()) losses_ = {};
  }

  const Tensor<Index>& ids() const { return ids_; }
  /// The length of one row's prediction.
  Index width() const { return width_of(predictions_); }
  bool is_paired() const { return targets_.size() > 0 && predictions_.size() > 0; }
  bool has_sequences() const {
    return std::max(
               {targets_.shape().rank(), predictions_.shape().rank(), losses_.shape().rank()}) > 2;
  }

  /// Whether it has losses, or predictions that can be compared with its targets.
  bool can_be_judged(bool may_be_classes) const {
    if (losses_.size() > 0 || compares_steps()) return true;
    return is_paired() &&
           (width_of(targets_) == width() || (width_of(targets_) == 1 && may_be_classes));
  }

  /// Fills `out` with the steps of `row` that count, and returns true. If none does, it fills `out`
  /// with all of them and returns false.
  bool read(Index row, GivenRow& out) const {
    Index counted = 0;
    for (Index step = 0; step < steps_; ++step) counted += counts(row, step) ? 1 : 0;
    out.is_partial = counted > 0 && counted < steps_;
    copy_row(losses_, row, out.is_partial, out.step_losses);
    out.loss = out.step_losses.empty() ? std::nullopt : std::optional(mean(out.step_losses));
    copy_row(targets_, row, out.is_partial, out.target);
    copy_row(predictions_, row, out.is_partial, out.prediction);
    if (!out.loss && counted > 0 && compares_steps()) out.loss = mean_step_loss(out, counted);
    return counted > 0;
  }

 private:
  Index width_of(const Tensor<T>& values) const { return values.size() / ids_.size(); }
  bool has_steps(const Tensor<T>& values) const { return width_of(values) % steps_ == 0; }

  /// Whether there are several steps, each with a target and a prediction that can be compared.
  bool compares_steps() const {
    return steps_ > 1 && is_paired() && has_steps(predictions_) &&
           (width_of(targets_) == width() || width_of(targets_) == steps_);
  }

  bool counts(Index row, Index step) const {
    const auto keeps = [&](const Tensor<T>& factors) {
      const Index width = width_of(factors);
      return width == 0 || factors[row * width + step * width / steps_] != 0;
    };
    return keeps(weights_) && keeps(mask_);
  }

  void copy_row(const Tensor<T>& values, Index row, bool only_counted,
                std::vector<double>& out) const {
    const Index steps = only_counted && has_steps(values) ? steps_ : 1;
    const Index length = width_of(values) / steps;
    out.clear();
    for (Index step = 0; step < steps; ++step) {
      if (steps > 1 && !counts(row, step)) continue;
      const T* first = values.data() + (row * steps + step) * length;
      out.insert(out.end(), first, first + length);
    }
  }

  static double mean(Numbers numbers) {
    double sum = 0;
    for (const double number : numbers) sum += number;
    return sum / static_cast<double>(numbers.size());
  }

  static double mean_step_loss(const GivenRow& row, Index steps) {
    if (!row.is_finite()) return std::numeric_limits<double>::quiet_NaN();
    double sum = 0;
    for (Index step = 0; step < steps; ++step) {
      const auto part = [&](Numbers all) {
        const std::size_t length = all.size() / to_size(steps);
        return all.subspan(to_size(step) * length, length);
      };
      sum += step_loss(part(row.target), part(row.prediction));
    }
    return sum / static_cast<double>(steps);
  }

  Tensor<Index> ids_;
  // Each is empty if the batch lacks it, or if it has no entry for each row.
  Tensor<T> targets_;
  Tensor<T> predictions_;
  Tensor<T> losses_;
  Tensor<T> weights_;
  Tensor<T> mask_;
  /// The number of time steps in a row that have their own weight or mask value.
  Index steps_ = 1;
};

}  // namespace traintap::detail
