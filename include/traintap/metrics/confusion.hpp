#pragma once

#include <optional>
#include <span>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/metrics/accuracy.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap {

/// The fraction of the predictions above the threshold whose target is positive.
///
/// Every element of y_pred is one decision, and a target other than 0 is positive. The targets must
/// have the predictions' shape, unless `class_id` chooses one class. A softmax over two classes
/// needs that option, as in `Precision({.class_id = 1})`, and gives a warning without it.
struct Precision : Metric {
  /// The default key is "precision".
  explicit Precision(const ThresholdOptions& options = {});

  /// Adds one batch.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The precision, or 0 if no prediction was above the threshold.
  double result(std::span<const double> sums) const;

 private:
  double threshold_;
  std::optional<Count> class_id_;
};

/// The fraction of the positive targets whose prediction is above the threshold. It reads targets
/// and predictions as `Precision` does, so a softmax over two classes needs a `class_id`.
struct Recall : Metric {
  /// The default key is "recall".
  explicit Recall(const ThresholdOptions& options = {});

  /// Adds one batch.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The recall, or 0 if no target was positive.
  double result(std::span<const double> sums) const;

 private:
  double threshold_;
  std::optional<Count> class_id_;
};

/// The curve whose area `AUC` measures.
enum class AUCCurve {
  /// Recall against the rate of false positives.
  roc,
  /// Precision against recall, which says more when positives are rare.
  pr
};

/// The options of `AUC`.
struct AUCOptions {
  /// How many evenly spaced thresholds approximate the curve, from 2 to 1,000,000.
  Count num_thresholds = 200;
  /// Whether y_pred holds logits rather than probabilities. A built-in loss that reads logits
  /// implies it.
  bool from_logits = false;
  /// Which of several outputs to measure, as in `MetricOptions`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
  /// Measures only this class of the last axis, against all others. The targets may then be one-hot
  /// or class indices. Without it, every element of y_pred is one decision.
  std::optional<Count> class_id{};
  /// Whether to use 100 times as many thresholds, spaced by the logarithm of their distance from 0,
  /// 0.5 and 1. By default they then separate scores that differ by about 2% of that distance, for
  /// magnitudes from 1e-38 to 1e38 and either sign, so the scores need not be probabilities. Each
  /// step has 100 times as many sums to add up, and `num_thresholds` may be at most 10,000.
  bool log_spacing = false;
  /// The ROC curve or the precision-recall curve.
  AUCCurve curve = AUCCurve::roc;
};

/// The area under the ROC curve or the precision-recall curve. As in Keras, scores are counted
/// between fixed thresholds, and the curve is interpolated. It reads targets and predictions as
/// `Precision` does, so a softmax over two classes needs a `class_id`.
///
/// It warns if more than a tenth of the pairs of a positive and a negative target fall between the
/// same two thresholds, since the area is then uncertain. That happens with rare events, whose
/// scores are all tiny. Set `log_spacing` for those.
class AUC : public Metric {
 public:
  /// The default key is "auc". Throws if `num_thresholds` is outside its range.
  explicit AUC(const AUCOptions& options = {});

  /// Adds one batch. It skips a NaN prediction, and throws for a probability outside 0 to 1 unless
  /// `log_spacing` is set.
  template <class T>
  void update(const MetricInputs<T>& batch, std::span<double> sums) const;
  /// The area. It is 0 if no target was positive, and for the ROC curve also if none was negative.
  double result(std::span<const double> sums) const;

 private:
  bool from_logits_;
  bool log_spacing_;
  std::optional<Count> class_id_;
  AUCCurve curve_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/confusion-inl.hpp"
#endif
