#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/logs.hpp"
#include "traintap/detail/metrics/added_loss_sums.hpp"
#include "traintap/detail/metrics/metric_access.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/metrics/metric.hpp"

namespace traintap::detail {

/// The sums of several metrics, for the present batch and for the pass so far.
template <class T>
class MetricSums {
 public:
  /// A weighted metric whose key is taken gets "weighted_" before it, as in Keras.
  void add(const MetricHandle<T>& metric, bool weighted) {
    const std::string key = (weighted && has(metric.key()) ? "weighted_" : "") + metric.key();
    if (has(key) || key == "loss" || metric.sum_count() < 1) {
      fail("metrics: \"", key, "\" needs a key of its own and at least one sum. ",
           "Give it another with {.name = ...}.");
    }
    entries_.push_back({metric, key, weighted, batch_sums.size()});
    batch_sums.resize(batch_sums.size() + to_size(metric.sum_count()));
    pass_sums.resize(batch_sums.size());
  }

  void begin_pass() {
    std::fill(pass_sums.begin(), pass_sums.end(), 0);
    pass_terms.clear();
  }

  /// Takes the place of `measure` on a rank whose shard has no rows.
  void measure_nothing() {
    std::fill(batch_sums.begin(), batch_sums.end(), 0);
    batch_terms.clear();
  }

  /// Computes the sums of the batch on `tape`. `may_warn` explains `warned`.
  void measure(const Tape<T>& tape, std::vector<std::string>* warned) {
    std::fill(batch_sums.begin(), batch_sums.end(), 0);
    batch_terms.measure(recording_of(tape));
    for (const Entry& entry : entries_) {
      entry.metric.update(
          MetricInputs<T>(tape, entry.key, entry.metric.output(), entry.weighted, warned),
          entry.part(std::span(batch_sums)));
    }
  }

  /// Adds the batch to the pass.
  void commit() {
    for (std::size_t i = 0; i < pass_sums.size(); ++i) pass_sums[i] += batch_sums[i];
    pass_terms.add(batch_terms);
  }

  /// Lets each metric warn of what only the sums of a whole pass can show.
  void end_pass(std::vector<std::string>* warned) const {
    for (const Entry& entry : entries_) {
      if (!may_warn(warned, entry.key)) continue;
      const std::string text =
          MetricAccess::review(entry.metric, entry.part(std::span<const double>(pass_sums)));
      if (!text.empty()) warn_of_metric(*warned, entry.key, text);
    }
  }

  Logs logs(std::span<const double> sums) const {
    Logs result;
    for (const Entry& entry : entries_)
      result.set(entry.key, entry.metric.result(entry.part(sums)));
    return result;
  }

  std::vector<double> batch_sums;
  std::vector<double> pass_sums;
  AddedLossSums<T> batch_terms;
  AddedLossSums<T> pass_terms;

 private:
  struct Entry {
    MetricHandle<T> metric;
    std::string key;
    bool weighted;
    std::size_t offset;

    template <class Number>
    std::span<Number> part(std::span<Number> sums) const {
      return sums.subspan(offset, to_size(metric.sum_count()));
    }
  };

  bool has(const std::string& key) const {
    return std::any_of(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return entry.key == key; });
  }

  std::vector<Entry> entries_;
};

}  // namespace traintap::detail
