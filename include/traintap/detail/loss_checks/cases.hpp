#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "traintap/core/random.hpp"
#include "traintap/detail/kernels/kernels.hpp"
#include "traintap/detail/loss_checks/sample.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/testing/check_loss_options.hpp"

namespace traintap::detail {

template <class = void>
bool has_classes(Task task) {
  return task == Task::categorical || task == Task::sparse_categorical;
}

/// Generates batches that are possible for a task.
class LossCases {
 public:
  /// The shapes are those of one row of y_pred and of y_true.
  LossCases(const CheckLossOptions& options, Sample sample, const Shape& row, const Shape& target)
      : task_(options.task),
        from_logits_(options.from_logits),
        sample_(std::move(sample)),
        row_(row),
        target_(target) {}

  Task task() const { return task_; }
  const Sample& sample() const { return sample_; }
  bool makes_up_targets() const { return !sample_.rows.contains(value_name::y_true); }
  const Shape& row_shape() const { return row_; }
  Index classes() const { return row_.rank() == 0 ? 1 : row_[-1]; }
  bool is_categorical() const { return has_classes(task_); }
  bool gives_probabilities() const { return task_ != Task::regression && !from_logits_; }

  /// Whether a target says what the right prediction is. A triplet loss's labels do not.
  bool has_answers() const {
    return target_.elements() * (is_sparse() ? classes() : 1) == row_.elements();
  }

  /// A batch of ordinary values, far from any extreme. Each seed gives other rows.
  Fields draw(Index rows, Index seed) const {
    Fields batch = cycled_rows(sample_.rows, seed, rows);
    const Random random(seed);
    if (!batch.contains(value_name::y_true))
      batch = with_field(batch, value_name::y_true, targets(rows, random.fork(0)));
    if (!batch.contains(value_name::y_pred))
      batch = with_field(batch, value_name::y_pred, predictions(rows, random.fork(1)));
    return batch;
  }

  /// The targets in y_pred's shape; class numbers become one-hot. A missing target, which is
  /// NaN, becomes 0.
  Tensor<double> answers(const Tensor<double>& y_true) const {
    const Shape shape = row_.with_rows(y_true.shape()[0]);
    if (!is_sparse()) {
      return tabulate(shape,
                      [&](Index i) { return is_nan(y_true.data()[i]) ? 0 : y_true.data()[i]; });
    }
    return tabulate(shape, [&, count = classes()](Index i) {
      return y_true.data()[i / count] == static_cast<double>(i % count) ? 1 : 0;
    });
  }

  /// Categorical targets, with `label(i)` as the class at position i.
  template <class Label>
  Tensor<double> labelled(Index rows, Label label) const {
    return tabulate(target_.with_rows(rows), [&, count = classes()](Index i) {
      return static_cast<double>(is_sparse() ? label(i) : (label(i / count) == i % count ? 1 : 0));
    });
  }

  /// Predictions of `no` where `ideal` is 0 and `yes` where it is 1.
  static Tensor<double> between(const Tensor<double>& ideal, double no, double yes) {
    return tabulate(ideal.shape(), [&](Index i) { return no + (yes - no) * ideal.data()[i]; });
  }

  /// Probabilities that give 1 - `doubt` to the right class, and spread `doubt` over the others.
  Tensor<double> with_doubt(const Tensor<double>& ideal, double doubt) const {
    const Index others = is_categorical() ? std::max<Index>(classes() - 1, 1) : 1;
    return between(ideal, doubt / static_cast<double>(others), 1 - doubt);
  }

  /// The predictions that give these log-odds to the classes in `ideal`, as probabilities or logits
  /// according to the options.
  Tensor<double> with_odds(const Tensor<double>& ideal, double logit) const {
    return from_logits_ ? between(ideal, -logit, logit)
                        : with_doubt(ideal, 1 / (1 + std::exp(logit)));
  }

  /// Confident predictions of a classification, as probabilities or logits according to the
  /// options.
  Tensor<double> confident(const Tensor<double>& ideal) const {
    return from_logits_ ? between(ideal, -2, 2) : with_doubt(ideal, 0.1);
  }

  /// The other class for a binary answer, and the next one for a categorical answer.
  Tensor<double> mistaken(const Tensor<double>& ideal) const {
    return is_categorical() ? rotated(ideal) : between(ideal, 1, 0);
  }

  /// Each element moved one place along the last axis.
  Tensor<double> rotated(const Tensor<double>& values) const {
    return tabulate(values.shape(), [&, count = classes()](Index i) {
      return values.data()[i - i % count + (i + 1) % count];
    });
  }

 private:
  bool is_sparse() const { return task_ == Task::sparse_categorical; }

  Tensor<double> targets(Index rows, const Random& random) const {
    if (is_categorical())
      return labelled(rows, [&](Index i) { return random.below(classes(), i); });
    return tabulate(target_.with_rows(rows), [&](Index i) {
      if (task_ == Task::regression) return 4 * random.uniform(i) - 2;
      // Neighbours differ in pairs, so that every row and every batch holds both classes.
      return static_cast<double>((random.below(2, i / 2) + i) % 2);
    });
  }

  Tensor<double> predictions(Index rows, const Random& random) const {
    Tensor<double> values = tabulate(row_.with_rows(rows), [&](Index i) {
      return (task_ == Task::regression ? 4 : 5) * (random.uniform(i) - 0.5);
    });
    if (!gives_probabilities()) return values;
    double* data = modify(values);
    if (is_categorical()) {
      TRAINTAP_KERNEL(scale(data, values.size(), 0.5, 0.0, data));
      TRAINTAP_KERNEL(softmax(data, values.size() / classes(), classes(), data));
    } else {
      TRAINTAP_KERNEL(sigmoid(data, values.size(), data));
    }
    return values;
  }

  Task task_;
  bool from_logits_;
  Sample sample_;
  Shape row_;
  Shape target_;
};

}  // namespace traintap::detail
