#pragma once

#include <optional>
#include <span>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/detail/metrics/row_mean.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap {

/// The options of `BinaryAccuracy`, `Precision` and `Recall`.
struct ThresholdOptions {
  /// A prediction above this is positive. If the loss reads logits, 0.5 still means a probability
  /// of 0.5, but any other value is compared with y_pred as it is.
  double threshold = 0.5;
  /// Which of several outputs to measure, as in `MetricOptions`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
  /// Measures only this class of the last axis, against all others. The targets may then be one-hot
  /// or class indices. Without it, every element of y_pred is one decision.
  std::optional<Count> class_id{};
};

/// The options of the top-k accuracies.
struct TopKOptions {
  /// How many of the highest scores count as correct. It must be at least 1.
  Count k = 5;
  /// Which of several outputs to measure, as in `MetricOptions`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
};

/// The fraction of correct yes-or-no decisions: a prediction must be above the threshold for a
/// target of 1, and not above it for a target of 0.
struct BinaryAccuracy : detail::RowMean {
  /// The default key is "binary_accuracy".
  explicit BinaryAccuracy(const ThresholdOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape unless there is a `class_id`.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;

 private:
  double threshold_;
  std::optional<Count> class_id_;
};

/// The fraction of predictions whose highest score on the last axis is that of the right class, for
/// one-hot targets. In a tie the first class is predicted, and a NaN score for the right class
/// counts as wrong.
struct CategoricalAccuracy : detail::RowMean {
  /// The default key is "categorical_accuracy".
  explicit CategoricalAccuracy(const MetricOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
};

/// The same as `CategoricalAccuracy`, for targets that are class indices.
struct SparseCategoricalAccuracy : detail::RowMean {
  /// The default key is "sparse_categorical_accuracy".
  explicit SparseCategoricalAccuracy(const MetricOptions& options = {});

  /// Adds one batch. For predictions of shape (..., K) the labels have shape (...) or (..., 1).
  /// Throws for a label that is not a class index, unless its weight is 0.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
};

/// The fraction of correct predictions. Like Keras's "accuracy", it acts as `BinaryAccuracy`,
/// `CategoricalAccuracy` or `SparseCategoricalAccuracy`, depending on the shapes.
struct Accuracy : detail::RowMean {
  /// The default key is "accuracy".
  explicit Accuracy(const MetricOptions& options = {});

  /// Adds one batch. It is binary if the predictions have shape (N) or a last axis of length 1,
  /// categorical if the targets have the predictions' shape, and otherwise sparse.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
};

/// The fraction of predictions in which the right class has one of the k highest scores, for
/// one-hot targets. As in Keras, a class that ties for the k-th score counts as correct.
struct TopKCategoricalAccuracy : detail::RowMean {
  /// The default key is "top_k_categorical_accuracy".
  explicit TopKCategoricalAccuracy(const TopKOptions& options = {});

  /// Adds one batch, whose targets must have the predictions' shape.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;

 private:
  Index k_;
};

/// The same as `TopKCategoricalAccuracy`, for targets that are class indices.
struct SparseTopKCategoricalAccuracy : detail::RowMean {
  /// The default key is "sparse_top_k_categorical_accuracy".
  explicit SparseTopKCategoricalAccuracy(const TopKOptions& options = {});

  /// Adds one batch, with labels as for `SparseCategoricalAccuracy`.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;

 private:
  Index k_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/accuracy-inl.hpp"
#endif
