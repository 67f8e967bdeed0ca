#pragma once

#include <optional>
#include <span>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/metrics/metric.hpp"

// Metrics that judge each class of the last axis by itself, and then average over the classes.

namespace traintap {

/// How `F1Score` averages over the classes.
enum class F1Average {
  /// The mean of the classes' scores.
  macro,
  /// The score of all classes' decisions taken together.
  micro,
  /// The mean of the classes' scores, each weighted by how often it is the target.
  weighted
};

/// The options of `F1Score`.
struct F1ScoreOptions {
  /// How the classes' scores become one number. Keras's default is a score for each class, and the
  /// default here is their mean.
  F1Average average = F1Average::macro;
  /// If this is set, each element above it is predicted, which suits rows that have several labels.
  /// It is read as in `ThresholdOptions`. Without it the class with the highest score is predicted,
  /// and a single score is compared with 0.5.
  std::optional<double> threshold{};
  /// Which of several outputs to measure, as in `MetricOptions`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
  /// The most classes that y_pred may have. The metric keeps three sums for each.
  Count max_classes = 128;
};

/// The harmonic mean of precision and recall, computed for each class of the last axis and then
/// averaged. The targets are one-hot or class indices. A single score, as from a sigmoid, is
/// compared with 0.5, whereas Keras would always predict it.
class F1Score : public Metric {
 public:
  /// The default key is "f1_score".
  explicit F1Score(const F1ScoreOptions& options = {});

  /// Adds one batch. Without a threshold, the targets may also be class indices.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The score, in which a class that was neither a target nor predicted has 0.
  double result(std::span<const double> sums) const;

 private:
  F1Average average_;
  std::optional<double> threshold_;
};

/// The intersection over the union of predictions and targets, averaged over the classes, for
/// segmentation. Unlike Keras's, it sees from the shapes whether its arguments are scores or class
/// indices.
class MeanIoU : public Metric {
 public:
  /// The default key is "mean_iou". Throws unless there are at least two classes.
  explicit MeanIoU(Count num_classes, const MetricOptions& options = {});

  /// Adds one batch. If y_pred's last axis has `num_classes` scores, the highest is predicted, and
  /// the targets are one-hot or class indices. Otherwise both arguments hold class indices, or with
  /// two classes y_pred holds scores that are compared with 0.5.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The mean, without the classes that were neither a target nor predicted.
  double result(std::span<const double> sums) const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/per_class-inl.hpp"
#endif
