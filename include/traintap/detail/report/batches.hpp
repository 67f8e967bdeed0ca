#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/capture/dropped_batches.hpp"
#include "traintap/detail/report/curve.hpp"
#include "traintap/detail/report/shown_rows.hpp"
#include "traintap/detail/report/source.hpp"
#include "traintap/detail/support/sorted_order.hpp"

namespace traintap::detail {

/// The positions of `values`, ordered from the greatest value to the least.
template <class Number>
std::vector<std::size_t> falling_order(const std::vector<Number>& values) {
  return sorted_order(values.size(),
                      [&](std::size_t a, std::size_t b) { return values[a] > values[b]; });
}

/// Chooses the batches that a report holds, and writes each with its worst rows. The page draws no
/// others, so every point of a chart can be opened.
template <class T>
class BatchList {
 public:
  explicit BatchList(const ReportSource<T>& source) : source_(source) {}

  /// Takes note of the store's next batch.
  void add(const Snapshot<T>& batch) {
    const Index position = std::ssize(sizes_);
    const auto phase = static_cast<std::size_t>(batch.phase());
    if (batch.outcome() != Outcome::completed) unfinished_.push_back(position);
    losses_[phase].add(position, batch.phase() == Phase::predict ? 0 : batch.loss());
    sizes_.push_back(batch.size());
    phases_.push_back(phase);
    full_size_[phase] = std::max(full_size_[phase], batch.size());
  }

  /// The positions of all batches or, in a long run, of the peaks of the loss and a sample of the
  /// unfinished and the short batches.
  std::set<Index> choose(Phase main) const {
    std::set<Index> chosen;
    const bool all_fit = sizes_.size() <= source_.share(1'500);
    for (std::size_t phase = 0; phase < phase_count; ++phase) {
      const bool is_main = phase == static_cast<std::size_t>(main);
      losses_[phase].add_peaks(chosen, source_.share(all_fit ? 1'500 : is_main ? 300 : 20));
    }
    for (const Index position : evenly_spaced(unfinished_, source_.share(1'000)))
      chosen.insert(position);
    for (const Index position : evenly_spaced(short_ones(), source_.share(100)))
      chosen.insert(position);
    return chosen;
  }

  std::vector<Index> short_ones() const {
    std::vector<Index> positions;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      if (sizes_[i] < full_size_[phases_[i]]) positions.push_back(static_cast<Index>(i));
    }
    return positions;
  }

  /// The chosen batches. `kind_of(phase)` says what the predictions are.
  template <class KindOf>
  std::string json(const std::set<Index>& chosen, const RowNames& names, KindOf kind_of) {
    const std::vector<Index> shorts = short_ones();
    std::size_t room = source_.share(report_room::batches);
    std::size_t waiting = chosen.size();
    return json_list(chosen, [&](Index position) {
      const Snapshot<T> batch = source_.store.snapshot(position, names.patterns);
      const auto [before, after] = std::equal_range(shorts.begin(), shorts.end(), position);
      std::vector<std::string> items{
          std::to_string(position),
          page_text(to_string(batch.phase())),
          std::to_string(batch.epoch()),
          std::to_string(batch.batch()),
          std::to_string(batch.step()),
          std::to_string(batch.size()),
          page_text(to_string(batch.outcome())),
          batch.phase() == Phase::predict ? "null" : page_number(batch.loss()),
          std::to_string(before == after ? 0 : after - shorts.begin())};
      const std::size_t own = room / waiting--;
      const std::size_t head = std::min(own, json_array(items).size() + 4);
      items.push_back(rows_json(batch, {batch, names, kind_of(batch.phase())}, own - head));
      std::string text = json_array(items);
      room -= std::min(room, text.size() + 1);
      return text;
    });
  }

  /// The id of the worst row in each batch of `phase` that `json` wrote, from the worst.
  std::vector<Index> worst_ids(Phase phase) const {
    const auto i = static_cast<std::size_t>(phase);
    std::vector<Index> ids;
    ids.reserve(worst_ids_[i].size());
    for (const std::size_t place : falling_order(worst_badness_[i]))
      ids.push_back(worst_ids_[i][place]);
    return ids;
  }

 private:
  /// The worst row, and as many of the next as there is `room` for.
  std::string rows_json(const Snapshot<T>& batch, ShownRows<T> rows, std::size_t room) {
    const Tensor<Index> ids = batch.row_ids();
    std::vector<double> badness(to_size(ids.size()));
    for (Index i = 0; i < ids.size(); ++i) {
      rows.read(i);
      badness[to_size(i)] = rows.badness();
    }
    std::vector<std::string> items;
    for (const std::size_t place : falling_order(badness)) {
      const Index id = ids[static_cast<Index>(place)];
      rows.read(static_cast<Index>(place));
      std::string item = json_array({page_id(id), rows.json()});
      if (items.empty()) {
        const auto phase = static_cast<std::size_t>(batch.phase());
        worst_ids_[phase].push_back(id);
        worst_badness_[phase].push_back(badness[place]);
      }
      if (!take_room(room, item) && !items.empty()) break;
      items.push_back(std::move(item));
    }
    return json_array(items);
  }

  const ReportSource<T>& source_;
  std::array<Curve<double>, phase_count> losses_{};
  std::vector<Index> sizes_;
  std::vector<std::size_t> phases_;
  std::vector<Index> unfinished_;
  std::array<Index, phase_count> full_size_{};
  std::array<std::vector<Index>, phase_count> worst_ids_{};
  std::array<std::vector<double>, phase_count> worst_badness_{};
};

}  // namespace traintap::detail
