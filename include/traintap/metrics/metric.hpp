#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "traintap/autodiff/tape.hpp"

namespace traintap {

namespace detail {
struct MetricAccess;
}

/// The options that every metric has.
struct MetricOptions {
  /// Which of a model's several outputs to measure. The key in the logs is then
  /// `<output>_<default key>`.
  std::string output{};
  /// The key in the logs, in place of the default one.
  std::string name{};
};

/// What a metric's `update` receives for one batch. It is valid only during that call.
template <class T = float>
class MetricInputs {
 public:
  /// The weight of each of a metric's values, in row-major order.
  struct Weights {
    /// Null if all weights are 1.
    const T* data = nullptr;
    /// How many consecutive values each weight covers.
    Index run = 1;

    /// The weight of value `i`.
    double operator[](Index i) const { return data == nullptr ? 1 : data[i / run]; }
  };

  /// Only the library makes this object, so this constructor is not part of the stable API.
  MetricInputs(const Tape<T>& tape, std::string_view key, std::string_view output, bool weighted,
               std::vector<std::string>* warned = nullptr)
      : tape_(tape), key_(key), output_(output), weighted_(weighted), warned_(warned) {}

  /// The targets of the metric's output.
  Var<T> y_true() const;
  /// The predictions of the metric's output.
  Var<T> y_pred() const;
  /// Any value of the step, such as "probe/overlap".
  Var<T> operator[](std::string_view name) const { return tape_[name]; }
  /// The number of rows in the batch.
  Index rows() const;
  /// Whether a built-in loss has read the predictions as logits in this step.
  bool from_logits() const;

  /// Returns the weights for `count` values, of which equally many come from each row. They are
  /// ones, unless the metric is among the `weighted_metrics` and the data has sample weights. In
  /// either list, padding and the loss's `ignore_class` have the weight 0, provided that there are
  /// equally many values for each label.
  Weights weights(Index count) const;

  /// Throws an `Error` that names the metric, followed by the printed `parts`.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::fail("metric \"", key_, "\": ", parts...);
  }

 private:
  friend detail::MetricAccess;

  const Tape<T>& tape_;
  std::string_view key_;
  std::string_view output_;
  bool weighted_;
  std::vector<std::string>* warned_;
};

/// The base class of every metric. For the mean of a function, use `MeanMetric`. Subclass this for
/// anything else, such as a ratio of totals:
///
/// ```cpp
/// #include <span>
///
/// struct Calibration : tt::Metric {
///   Calibration() : Metric("calibration", 2) {}  // the key, and the number of sums
///
///   template <class T>
///   void update(const tt::MetricInputs<T>& batch, std::span<double> sums) const {
///     for (const T value : batch.y_pred().value()) sums[0] += value;
///     for (const T value : batch.y_true().value()) sums[1] += value;
///   }
///
///   double result(std::span<const double> sums) const { return sums[0] / sums[1]; }
/// };
/// ```
///
/// A metric keeps no state. `update` adds each batch to a few sums, and `result` turns the sums
/// into the number that is logged. The library adds the sums up over batches and ranks, and saves
/// them in checkpoints. To respect sample weights and padding, multiply by `MetricInputs::weights`.
class Metric {
 public:
  /// The metric's name in the logs.
  const std::string& key() const { return key_; }
  /// The output that the metric measures. It is empty for a model's only output.
  const std::string& output() const { return output_; }
  /// The number of sums that `update` adds to.
  Index sum_count() const { return sum_count_; }

 protected:
  /// Sets the default key and the number of sums. `options` may be any struct that has the fields
  /// of `MetricOptions`.
  template <class Options = MetricOptions>
  Metric(std::string_view usual_name, Count sum_count, const Options& options = {})
      : key_(options.name), output_(options.output), sum_count_(sum_count) {
    if (key_.empty()) key_.append(output_).append(output_.empty() ? "" : "_").append(usual_name);
  }

 private:
  friend detail::MetricAccess;

  std::string review(std::span<const double> sums) const {
    return review_ != nullptr ? review_(sums) : "";
  }

  std::string key_;
  std::string output_;
  Index sum_count_;
  std::string (*review_)(std::span<const double>) = nullptr;
};

/// An entry in a list of metrics, to which any `Metric` converts. It only carries an argument, so
/// only its constructors are part of the stable API.
template <class T = float>
struct MetricHandle : Metric {
  /// Keeps a copy of any `Metric`.
  template <std::derived_from<Metric> M>
    requires(!std::is_same_v<M, MetricHandle>)
  MetricHandle(const M& metric)
      : Metric(metric),
        update([metric](const MetricInputs<T>& batch, std::span<double> sums) {
          metric.update(batch, sums);
        }),
        result([metric](std::span<const double> sums) { return metric.result(sums); }) {}

  /// Never compiles. It exists to give a clear error for a loss in a list of metrics.
  template <class F>
    requires(!std::derived_from<F, Metric> && std::invocable<F, Var<T>, Var<T>>)
  MetricHandle(const F& /*loss*/) : Metric("", 0) {
    static_assert(detail::never<F>,
                  "traintap: to log a loss or another function, write MeanMetric(name, function).");
  }

  /// The metric's own `update`.
  std::function<void(const MetricInputs<T>&, std::span<double>)> update;
  /// The metric's own `result`.
  std::function<double(std::span<const double>)> result;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/metrics/metric-inl.hpp"
#endif
