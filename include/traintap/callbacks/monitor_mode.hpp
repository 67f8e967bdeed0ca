#pragma once

namespace traintap {

/// Which way a monitored metric improves.
enum class MonitorMode {
  /// Decided by how the metric's name ends. Higher is better for "accuracy", "auc", "precision",
  /// "recall", "r2_score", "f1_score" and "mean_iou", and lower for "loss", "mae", "mse", "rmse"
  /// and "error". Any other name is an error.
  automatic,
  /// Lower is better.
  min,
  /// Higher is better.
  max
};

}  // namespace traintap
