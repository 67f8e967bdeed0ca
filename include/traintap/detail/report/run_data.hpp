#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "traintap/core/history.hpp"
#include "traintap/detail/checkpoint/setup.hpp"
#include "traintap/detail/report/batches.hpp"
#include "traintap/detail/report/row_table.hpp"
#include "traintap/detail/report/skipped_steps.hpp"
#include "traintap/detail/report/traces.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/diagnosis/diagnose.hpp"

namespace traintap::detail {

/// Reads a store, and returns as JSON all that the page shows of its run. page/data.js reads that.
template <class T>
class RunData {
 public:
  /// `runs` is the number of runs that share the page.
  RunData(const Store<T>& store, const ReportOptions& options, std::size_t runs)
      : source_{store, options, runs},
        rows_(source_, row_options(), *in_one_phase(store, {.allow_dropped = true}).phase),
        validation_(source_, row_options(), Phase::validation),
        batches_(source_),
        traces_(source_) {
    std::vector<std::string> wanted = names().patterns;
    traces_.add_names(wanted);
    for (Index position = 0; position < store.size(); ++position) {
      add(position, store.snapshot(position, wanted));
    }
  }
  RunData(const RunData&) = delete;
  RunData& operator=(const RunData&) = delete;

  /// `other` is the store that this one is compared with, if any.
  std::string json(const History& history, const Store<T>* other = nullptr) const {
    BatchList<T> batches = batches_;
    std::set<Index> chosen = batches.choose(rows_.phase());
    traces_.add_peaks(chosen);
    const std::string batches_json = batches.json(chosen, names(), [&](Phase phase) {
      const bool is_own = phase == Phase::validation && !validation_.empty();
      return (is_own ? validation_ : rows_).tracker().predictions();
    });
    return json_object(
        {{"phase", page_text(to_string(rows_.phase()))},
         {"stored", std::to_string(source_.store.size())},
         {"dropped", std::to_string(source_.store.dropped())},
         {"stepsNotCaptured", std::to_string(steps_not_captured_)},
         {"shortCount", std::to_string(batches.short_ones().size())},
         {"epochs", std::to_string(std::max<Index>(history.size(), std::ssize(epochs_)))},
         {"hasRowLosses", page_flag(source_.has(value_name::sample_loss))},
         {"output", page_text(row_options().output)},
         {"outputCount", std::to_string(output_count())},
         {"diagnosis", diagnosis_json()},
         {"coverage", findings_json(source_.options.coverage)},
         {"setup", other != nullptr ? setup_json(*other) : "[]"},
         {"history", history_json(history)},
         {"historyNames", std::to_string(history.names().size())},
         {"skips", skips_.json()},
         {"traces", traces_.json(chosen)},
         {"batches", batches_json},
         {"tables", tables_json(batches)}});
  }

 private:
  const RowNames& names() const { return rows_.tracker().names(); }

  /// The options for the rows, with the first of several outputs chosen if they name none.
  RowOptions row_options() const {
    RowOptions result = source_.options.rows;
    const std::vector<std::string>& all = source_.names;
    const std::string chosen = child_name(value_name::y_pred, result.output);
    if (!result.output.empty() && std::count(all.begin(), all.end(), chosen) == 0) {
      fail_unknown("write_report", "collected tensor", chosen, all);
    }
    for (const std::string& name : all) {
      if (result.output.empty()) result.output = child_part(name, value_name::y_pred).value_or("");
    }
    return result;
  }

  Index output_count() const {
    return std::count_if(source_.names.begin(), source_.names.end(), [](const std::string& name) {
      return is_child(name, value_name::y_pred);
    });
  }

  void add(Index position, const Snapshot<T>& batch) {
    batches_.add(batch);
    if (batch.outcome() != Outcome::completed) {
      skips_.add(batch, source_.store.snapshot(position, {std::string(value_name::x)}), names());
    }
    epochs_.insert(batch.epoch());
    if (batch.phase() == Phase::train) {
      if (last_step_) steps_not_captured_ += std::max<Index>(batch.step() - *last_step_ - 1, 0);
      last_step_ = batch.step();
    }
    if (batch.phase() == rows_.phase()) {
      rows_.add(batch);
      traces_.add(position, batch);
    } else if (batch.phase() == Phase::validation) {
      validation_.add(batch);
    }
  }

  /// The findings, or a text that says why there are none.
  std::string diagnosis_json() const {
    if (source_.options.diagnosis) return findings_json(source_.options.diagnosis);
    if (!last_step_)
      return page_text("There is no diagnosis, as the store holds no training batch.");
    try {
      return findings_json(diagnose(source_.store));
    } catch (const Error& error) {
      return page_text(str_cat("There is no diagnosis. ", error.what()), 1'500);
    }
  }

  std::string findings_json(const std::optional<Report>& report) const {
    if (!report) return "null";
    const auto finding = [](const Report::Finding& found) {
      return json_array({page_text(found.check), page_text(found.message, 1'500)});
    };
    const auto note = [](const std::string& line) { return page_text(line, 500); };
    return json_object(
        {{"findings", json_list(leading(report->findings(), 12), finding)},
         {"notes", json_list(leading(report->notes(), 40), note)},
         {"lines", std::to_string(report->findings().size() + report->notes().size())}});
  }

  /// The settings in which this run differs from the other.
  std::string setup_json(const Store<T>& other) const {
    const auto differing = differences(source_.store.setup(), other.setup());
    return json_list(leading(differing, 60), [&](const SetupDifference& setting) {
      return json_array({page_text(setting.name), page_text(setting.own, 500)});
    });
  }

  std::string history_json(const History& history) const {
    return json_list(leading(history.names(), 24), [&](const std::string& name) {
      return Curve<double>{name, history.epochs(), history[name]}.json(source_.share(120));
    });
  }

  std::string tables_json(const BatchList<T>& batches) const {
    std::vector<std::string> tables;
    if (!rows_.empty()) {
      std::vector<Index> linked = skips_.leading_ids();
      const std::vector<Index> worst = batches.worst_ids(rows_.phase());
      linked.insert(linked.end(), worst.begin(), worst.end());
      tables.push_back(rows_.json(linked, /*is_main=*/true, validation_.empty() ? 3 : 2));
    }
    if (!validation_.empty()) {
      tables.push_back(
          validation_.json(batches.worst_ids(Phase::validation), /*is_main=*/false, 1));
    }
    return json_array(tables);
  }

  ReportSource<T> source_;
  /// The rows of the phase that the curves show. That is training, if the store has any.
  RowTable<T> rows_;
  RowTable<T> validation_;
  BatchList<T> batches_;
  Traces<T> traces_;
  SkippedSteps<T> skips_;
  std::set<Index> epochs_;
  std::optional<Index> last_step_;
  Index steps_not_captured_ = 0;
};

}  // namespace traintap::detail
