#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "traintap/detail/report/curve.hpp"
#include "traintap/detail/report/source.hpp"
#include "traintap/detail/support/padded_steps.hpp"

namespace traintap::detail {

/// Follows the layers' outputs, the gradients and the probes over a run.
template <class T>
class Traces {
 public:
  explicit Traces(const ReportSource<T>& source) : source_(source) {
    const std::size_t most = source.share(300);
    for (const std::string& name : source.names) {
      const bool is_output = is_child(name, value_name::output);
      const bool is_gradient = is_within(name, value_name::gradient);
      if (!is_output && !is_gradient && !is_within(name, value_name::probe)) continue;
      // Gradients come last among the names, so the other values must leave room for them.
      if (traces_.size() + 2 >
          (is_gradient || !source.has(value_name::gradient) ? most : most / 2)) {
        ++left_out_;
        continue;
      }
      traces_.push_back({{name}, is_gradient ? Summary::norm : Summary::mean});
      if (is_output) traces_.push_back({{name}, Summary::deviation});
    }
  }

  /// Adds the names that `add` reads.
  void add_names(std::vector<std::string>& wanted) const {
    for (const Trace& trace : traces_) {
      if (trace.column != Summary::deviation) wanted.push_back(trace.curve.name);
    }
    wanted.emplace_back(value_name::mask);
  }

  void add(Index position, const Snapshot<T>& batch) {
    Tensor<T> summary;
    for (Trace& trace : traces_) {
      if (!batch.contains(trace.curve.name)) continue;
      // A deviation follows the mean of the same name.
      if (trace.column != Summary::deviation)
        summary = summary_of(real_steps(batch, trace.curve.name));
      trace.curve.add(position, statistic(summary, trace.column));
    }
  }

  /// Adds the positions of the batches at which the curves peak.
  void add_peaks(std::set<Index>& chosen) const {
    for (const Trace& trace : traces_)
      trace.curve.add_peaks(chosen, source_.share(300) / traces_.size());
  }

  /// The curves, with points only at the `chosen` batches.
  std::string json(const std::set<Index>& chosen) const {
    const std::string curves = json_list(traces_, [&](const Trace& trace) {
      Curve<T> drawn{trace.curve.name};
      for (std::size_t i = 0; i < trace.curve.times.size(); ++i) {
        if (chosen.contains(trace.curve.times[i]))
          drawn.add(trace.curve.times[i], trace.curve.values[i]);
      }
      // A curve's name and ends take up to 380 bytes, and a stretch takes up to 75.
      const std::size_t room = source_.share(report_room::traces) / traces_.size();
      const bool is_norm = trace.column == Summary::norm;
      return json_array({page_text(is_norm                         ? "norm"
                                   : trace.column == Summary::mean ? "mean"
                                                                   : "deviation"),
                         drawn.json(std::min<std::size_t>((room - 380) / 75, 250))});
    });
    return json_object({{"curves", curves}, {"namesLeftOut", std::to_string(left_out_)}});
  }

 private:
  struct Trace {
    Curve<T> curve{};
    Index column = 0;
  };

  /// A value without its padding, if it is a layer's output and the batch has that layer's mask.
  static Tensor<T> real_steps(const Snapshot<T>& batch, const std::string& name) {
    Tensor<T> values = batch[name];
    const auto layer = child_part(name, value_name::output);
    if (!layer || !batch.contains(child_name(value_name::mask, *layer))) return values;
    const Tensor<T> mask = batch[child_name(value_name::mask, *layer)];
    // A mask of the value's own rank is one that the collector has reduced.
    if (mask.shape().rank() + 1 != values.shape().rank()) return values;
    const PaddedSteps<T> padding(&mask, values.shape());
    std::vector<T> real;
    for (Index i = 0; i < values.size(); ++i) {
      if (!padding.contains(i)) real.push_back(values.data()[i]);
    }
    return Tensor<T>(real);
  }

  const ReportSource<T>& source_;
  std::vector<Trace> traces_;
  std::size_t left_out_ = 0;
};

}  // namespace traintap::detail
