#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/hooks/descriptions.hpp"

namespace traintap::detail::diagnosis {

/// One output's predictions and targets, as two tables of the same shape. A line of these tables is
/// one row of the batch, or one position of a sequence or an image. Class indices become one-hot
/// lines.
template <class T>
class Answers {
 public:
  /// It has no lines if the batch lacks either, or if their shapes do not correspond.
  Answers(const Batch<T>& batch, const OutputDescription& output) {
    const Tensor<T>* y_true = batch.find(output.y_true);
    const Tensor<T>* y_pred = batch.find(output.y_pred);
    if (y_true == nullptr || y_pred == nullptr || y_pred->size() == 0) return;
    const Index units = y_pred->shape().rank() > 1 ? y_pred->shape()[-1] : 1;
    const bool indices = y_true->size() != y_pred->size();
    if (indices && (y_true->size() * units != y_pred->size() || !holds_labels(*y_true, units))) {
      return;
    }
    width = units;
    lines = y_pred->size() / width;
    predictions.assign(y_pred->begin(), y_pred->end());
    weights.assign(lines, 1);
    indices ? expand(*y_true) : targets.assign(y_true->begin(), y_true->end());
    const std::string child = output.y_true.substr(value_name::y_true.size());
    weigh(batch.find(value_name::sample_weight));
    if (!child.empty()) weigh(batch.find(std::string(value_name::sample_weight) + child));
    weigh(batch.find(std::string(value_name::counted_mask) + child));
    classify();
  }

  Index lines = 0;
  Index width = 0;
  std::vector<double> targets;
  std::vector<double> predictions;
  /// One for each line. It is 0 for a line that is masked, or whose targets are not finite.
  std::vector<double> weights;
  /// Whether all targets that count are 0 or 1, and whether each line has a single 1 among several.
  bool binary = false;
  bool one_hot = false;

  double target(Index line, Index unit) const { return targets[line * width + unit]; }
  double prediction(Index line, Index unit) const { return predictions[line * width + unit]; }
  bool counts(Index line) const { return weights[line] != 0; }

  /// Whether each line belongs to one class, as it does for a single target of 0 or 1.
  bool has_classes() const { return one_hot || (binary && width == 1); }
  Index classes() const { return std::max<Index>(width, 2); }
  Index label(Index line) const { return class_of(&targets[line * width]); }

  /// The class that `width` probabilities stand for.
  Index class_of(const double* line) const {
    return width == 1 ? *line > 0.5 : std::max_element(line, line + width) - line;
  }

  /// The number of lines in each class, without those that do not count.
  std::vector<double> class_counts() const {
    std::vector<double> result(classes());
    for (Index line = 0; line < lines; ++line) result[label(line)] += counts(line);
    return result;
  }

 private:
  /// Labels outside the classes may be ones that the loss ignores, so only most need be inside.
  static bool holds_labels(const Tensor<T>& y_true, Index classes) {
    Index inside = 0;
    Index labels = 0;
    for (const T label : y_true) {
      if (is_nan(label)) continue;  // padding
      ++labels;
      if (label != std::floor(label)) return false;
      inside += label >= 0 && label < static_cast<T>(classes);
    }
    return 10 * inside > labels;
  }

  void expand(const Tensor<T>& labels) {
    targets.assign(lines * width, 0);
    for (Index line = 0; line < lines; ++line) {
      const bool inside = labels[line] >= 0 && labels[line] < static_cast<T>(width);
      if (inside) targets[line * width + static_cast<Index>(labels[line])] = 1;
      weights[line] = inside;
    }
  }

  void weigh(const Tensor<T>* factors) {
    if (factors == nullptr || factors->size() == 0 || lines % factors->size() != 0) return;
    const Index lines_each = lines / factors->size();
    for (Index line = 0; line < lines; ++line) weights[line] *= factors->data()[line / lines_each];
  }

  void classify() {
    binary = true;
    one_hot = width > 1;
    for (Index line = 0; line < lines; ++line) {
      if (find_non_finite(&targets[line * width], width) >= 0) weights[line] = 0;
      if (!counts(line)) continue;
      double sum = 0;
      for (Index unit = 0; unit < width; ++unit) {
        binary = binary && (target(line, unit) == 0 || target(line, unit) == 1);
        sum += target(line, unit);
      }
      one_hot = one_hot && binary && sum == 1;
    }
  }
};

}  // namespace traintap::detail::diagnosis
