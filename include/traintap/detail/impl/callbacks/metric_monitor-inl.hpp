#pragma once

#include "traintap/detail/callbacks/metric_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "traintap/detail/config.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

TRAINTAP_INLINE MetricMonitor::MetricMonitor(std::string_view owner, std::string key,
                                             MonitorMode mode, double min_delta)
    : owner_(owner), key_(std::move(key)), mode_(mode), min_delta_(std::abs(min_delta)) {}

TRAINTAP_INLINE std::optional<double> MetricMonitor::read(const Logs& logs) const {
  if (logs.empty()) return std::nullopt;
  if (!logs.contains(key_)) fail_unknown(owner_, "key to monitor", key_, logs.names());
  return logs[key_];
}

TRAINTAP_INLINE bool MetricMonitor::beats(double value, std::optional<double> other) const {
  const double sign = maximises() ? 1 : -1;
  return !is_nan(value) && (!other || sign * value - min_delta_ > sign * *other);
}

TRAINTAP_INLINE bool MetricMonitor::improve(double value) {
  if (!beats(value, best_)) return false;
  best_ = value;
  return true;
}

TRAINTAP_INLINE void MetricMonitor::save(State& state) const {
  if (best_) state.set("best", *best_);
}

TRAINTAP_INLINE void MetricMonitor::load(const State& state) {
  best_ = state.contains("best") ? std::optional(state.number("best")) : std::nullopt;
}

TRAINTAP_INLINE bool MetricMonitor::maximises() const {
  if (mode_ != MonitorMode::automatic) return mode_ == MonitorMode::max;
  const auto ends_in = [&](std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      return key_ == word || key_.ends_with(str_cat('_', word));
    });
  };
  if (ends_in({"accuracy", "auc", "precision", "recall", "r2_score", "f1_score", "mean_iou"}))
    return true;
  if (ends_in({"loss", "mae", "mse", "rmse", "error"})) return false;
  fail(owner_, ": the name \"", key_, "\" does not say whether more is better. ",
       "Set mode to MonitorMode::min or MonitorMode::max.");
}

}  // namespace traintap::detail
