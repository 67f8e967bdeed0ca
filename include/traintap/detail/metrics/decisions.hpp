#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/metrics/batch_values.hpp"
#include "traintap/detail/metrics/metric_access.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap::detail {

/// A batch as a list of yes-or-no decisions: one for each element of y_pred or, with a `class_id`,
/// one for each element of that class's column.
template <class T>
class Decisions {
 public:
  /// Throws if the shapes or the `class_id` do not fit.
  Decisions(const MetricInputs<T>& batch, const std::optional<Count>& class_id)
      : batch_(batch), y_true_(*address_of(batch.y_true())), y_pred_(*address_of(batch.y_pred())) {
    const Shape& shape = y_pred_.shape;
    classes_ = shape.rank() > 1 ? shape[-1] : 1;
    sparse_ = classes_ > 1 && are_class_indices(y_true_.shape, shape);
    if (y_true_.shape != shape && !(sparse_ && class_id)) {
      batch.fail("y_true has shape ", y_true_.shape, " but y_pred has ", shape,
                 ". Give one target per prediction",
                 sparse_ ? ", or choose one class with {.class_id = ...}." : ".");
    }
    if (!class_id) return;
    column_ = *class_id;
    stride_ = classes_;
    if (column_ < 0 || column_ >= classes_) {
      batch.fail("class_id must be from 0 to ", classes_ - 1, " for y_pred of shape ", shape,
                 ", but is ", column_, ". A single score needs no class_id.");
    }
  }

  Index count() const { return y_pred_.size() / stride_; }
  /// The activation that the loss applies to y_pred, if that holds logits.
  OutputActivation logits_of() const { return y_pred_.notes.logits_of; }

  T target(Index i) const {
    if (!sparse_) return y_true_.data[place(i)];
    return checked_class(batch_, y_true_.data[i], classes_) == column_ ? 1 : 0;
  }

  T prediction(Index i) const { return y_pred_.data[place(i)]; }

  /// The prediction, or for the logits of a softmax the logarithm of the odds of its class. So for
  /// any logits, the sigmoid of the result is the probability.
  double score(Index i) {
    if (logits_of() != OutputActivation::softmax) return prediction(i);
    const T* logits = y_pred_.data + place(i) / classes_ * classes_;
    if (logits != summed_) sum_softmax(logits);
    const T* own = y_pred_.data + place(i);
    if (own == best_) return -std::log(others_);
    const double gap = static_cast<double>(*own) - *best_;
    return gap - std::log1p(others_ - std::exp(gap));
  }

  /// A threshold of 0.5 is always a probability. Any other is compared with the prediction, and is
  /// rounded to `T`, so that a prediction of 0.3f is not above 0.3.
  bool is_positive(Index i, double threshold) {
    if (threshold == 0.5 && logits_of() != OutputActivation::none) return score(i) > 0;
    return prediction(i) > static_cast<T>(threshold);
  }

  /// Warns if both columns of a two-class softmax count as decisions. Each is then the complement
  /// of the other, so neither class is the positive one.
  void warn_if_two_classes_are_pooled() const {
    if (classes_ != 2 || stride_ != 1) return;
    MetricAccess::warn_once(
        batch_, [this] { return is_softmax(); },
        "y_pred is a softmax over two classes, and both count as positive, so a model that always "
        "predicts the common class scores well. Choose the positive one with {.class_id = 1}.");
  }

 private:
  /// The tape owns the node, but GCC takes a reference from a temporary `Var` to dangle.
  static const TapeNode<T>* address_of(const Var<T>& var) { return &node_of(var); }

  Index place(Index i) const { return i * stride_ + column_; }

  void sum_softmax(const T* logits) {
    summed_ = logits;
    best_ = std::max_element(logits, logits + classes_);
    others_ = 0;
    for (const T* logit = logits; logit != logits + classes_; ++logit) {
      if (logit != best_) others_ += std::exp(static_cast<double>(*logit) - *best_);
    }
  }

  /// Whether two columns are a softmax. If the tape does not record that, it checks whether every
  /// pair adds up to 1.
  bool is_softmax() const {
    for (const OutputActivation known : {y_pred_.activation, logits_of()}) {
      if (known != OutputActivation::none) return known == OutputActivation::softmax;
    }
    for (Index i = 0; i < count(); i += 2) {
      if (!(std::abs(y_pred_.data[i] + y_pred_.data[i + 1] - 1) < T(1e-4))) return false;
    }
    return true;
  }

  const MetricInputs<T>& batch_;
  const TapeNode<T>& y_true_;
  const TapeNode<T>& y_pred_;
  Index classes_ = 1;
  /// Whether the targets are class indices.
  bool sparse_ = false;
  Index column_ = 0;
  Index stride_ = 1;

  // The logits of the softmax that was last needed, the largest of them, and the sum of
  // exp(logit - largest) over the others.
  const T* summed_ = nullptr;
  const T* best_ = nullptr;
  double others_ = 0;
};

}  // namespace traintap::detail
