#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/capture/store.hpp"
#include "traintap/detail/analysis/row_tracker.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

template <class T>
BatchRows<T> stored_rows(const Snapshot<T>& batch, const RowNames& names) {
  return {names, batch.row_ids(), [&](std::string_view name) {
            return batch.contains(name) ? std::optional(batch[name]) : std::nullopt;
          }};
}

/// Adds a stored batch to `tracker`, and returns whether it had enough to judge its rows by.
template <class T>
bool track(RowTracker<T>& tracker, const Snapshot<T>& batch) {
  return tracker.add(stored_rows(batch, tracker.names()));
}

/// Fills in the filter's phase if it has none, because the same id can mean different rows in
/// different phases. It chooses training if the store has any training batches.
template <class T>
Filter in_one_phase(const Store<T>& store, Filter filter) {
  if (filter.phase) return filter;
  for (const Phase phase : {Phase::train, Phase::evaluate, Phase::validation, Phase::predict}) {
    filter.phase = phase;
    if (!store.select({.phase = phase, .allow_dropped = true}).empty()) break;
  }
  return filter;
}

/// Throws because no batch had the values to rank rows by, and says which names to collect. `found`
/// lists the names that the batches had.
[[noreturn]] inline void throw_no_rows(std::string_view operation, const RowNames& names,
                                       const std::vector<std::string>& found) {
  fail(operation, ": rows are judged by \"", names.target, "\" and \"", names.prediction,
       "\", or by \"", value_name::sample_loss,
       "\", with one entry for each row, but the batches have ",
       found.empty() ? "no tensors" : join(found),
       ". Collect them whole, and name one of several outputs with {.output = ...}.");
}

}  // namespace traintap::detail
