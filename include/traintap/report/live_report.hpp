#pragma once

#include <filesystem>

#include "traintap/capture/collector.hpp"
#include "traintap/core/history.hpp"
#include "traintap/hooks/callback.hpp"
#include "traintap/report/report_options.hpp"

namespace traintap {

/// The options of `LiveReport`.
struct LiveReportOptions {
  /// The least time between two writes. Each write reads the whole store, so the callback also
  /// waits ten times as long as its last write took. With 0 it never waits, and writes after every
  /// step and epoch.
  double seconds = 10;
  /// What the page shows, as for `write_report`.
  ReportOptions report{};
};

/// A callback that keeps the HTML report of a collector's store up to date while the model trains.
/// List it after the collector.
///
/// ```cpp
/// tt::Collector collector;
/// tt::LiveReport report("report.html", collector, {.seconds = 30});
/// trainer.fit(data, {.epochs = 100, .callbacks = {collector, report}});
/// ```
///
/// It writes after the first step, then at intervals, and at the end. The file is replaced
/// atomically, so a reader never finds half of it. An open page reloads itself until the run ends,
/// and keeps its scroll position and the open batch or row.
///
/// Among several ranks, rank 0 reports on its own rows.
template <class T = float>
class LiveReport : public Callback<T> {
 public:
  /// The collector must outlive this callback. A negative `seconds` is an error.
  LiveReport(std::filesystem::path path, const Collector<T>& collector,
             LiveReportOptions options = {});
  /// A temporary collector would be gone before the run.
  LiveReport(std::filesystem::path, const Collector<T>&&, LiveReportOptions = {}) = delete;

  /// Always false, since it reads only the store.
  bool wants(std::string_view /*name*/) const override { return false; }

  /// Prepares for a run. It ignores `evaluate` and `predict`.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Writes if it is time to. If a run's first write fails, that is an error. A later failure is a
  /// warning on `std::cerr`, and the run goes on.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Notes the epoch's logs, and writes if it is time to.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// Writes the final report, which no longer reloads itself.
  void on_train_end(const TrainEnd<T>& e) override;

 private:
  void write(const Event<T>& e, bool is_final);

  std::filesystem::path path_;
  const Collector<T>* collector_;
  LiveReportOptions options_;
  History history_;
  /// The time of the next write, in seconds on a steady clock.
  double due_ = 0;
  bool has_written_ = false;
  bool has_warned_ = false;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/report/live_report-inl.hpp"
#endif
