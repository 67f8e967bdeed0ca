#pragma once

#include <filesystem>

#include "traintap/analysis/suspect_labels.hpp"
#include "traintap/capture/reducer.hpp"
#include "traintap/capture/store.hpp"
#include "traintap/core/history.hpp"
#include "traintap/report/report_options.hpp"

namespace traintap {

/// Writes the report of a run as one HTML file, under 5 MB, that works offline.
///
/// The page opens with the diagnosis, shows whatever the store has, and says which names to collect
/// for the rest. `history` gives the curves over epochs, and is the store's own by default. After
/// an error, a file that was at `path` is unchanged.
template <class T>
void write_report(const std::filesystem::path& path, const Store<T>& store,
                  const History& history = {}, const ReportOptions& options = {});

/// Writes one HTML report that compares two runs. It has both diagnoses, the settings that differ,
/// and both runs' curves in the same charts. A menu chooses whose rows and batches are listed.
///
/// ```cpp
/// tt::write_comparison("both.html", tt::Store<>::load("run_a"), tt::Store<>::load("run_b"),
///                      {.run_names = {"Adam", "SGD"}});
/// ```
///
/// The options `coverage` and `diagnosis` describe the first run.
template <class T>
void write_comparison(const std::filesystem::path& path, const Store<T>& first,
                      const Store<T>& second, const ReportOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/report/write_report-inl.hpp"
#endif
