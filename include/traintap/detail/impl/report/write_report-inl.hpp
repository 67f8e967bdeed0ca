#pragma once

#include "traintap/report/write_report.hpp"

#include "traintap/detail/report/page.hpp"
#include "traintap/detail/report/run_data.hpp"

namespace traintap {

template <class T>
void write_report(const std::filesystem::path& path, const Store<T>& store, const History& history,
                  const ReportOptions& options) {
  const detail::RunData<T> run(store, options, 1);
  detail::write_page<T>(path, options, {run.json(history.empty() ? store.history() : history)});
}

template <class T>
void write_comparison(const std::filesystem::path& path, const Store<T>& first,
                      const Store<T>& second, const ReportOptions& options) {
  ReportOptions others = options;
  others.coverage.reset();
  others.diagnosis.reset();
  detail::write_page<T>(path, options,
                        {detail::RunData<T>(first, options, 2).json(first.history(), &second),
                         detail::RunData<T>(second, others, 2).json(second.history(), &first)});
}

}  // namespace traintap
