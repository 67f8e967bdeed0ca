#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/analysis/row_tracker.hpp"
#include "traintap/detail/report/json_values.hpp"
#include "traintap/detail/report/source.hpp"

namespace traintap::detail {

/// Ranks one phase's rows, and decides which of them a report needs most.
template <class T>
class RankedRows {
 public:
  explicit RankedRows(const RowTracker<T>& tracker) : ranking_(tracker.ranking()) {
    std::vector<RowStatistics> by_loss = ranking_;
    std::stable_sort(by_loss.begin(), by_loss.end(), [](const auto& a, const auto& b) {
      return std::pair(a.seen == 0, a.last_loss) > std::pair(b.seen == 0, b.last_loss);
    });
    suspects_ = ids_of(ranking_);
    worst_ = ids_of(by_loss);
    if (tracker.predictions() == PredictionKind::values) {
      find_largest_errors(tracker.last_pairs());
    } else {
      find_cells(tracker.last_pairs());
    }
  }

  const std::vector<RowStatistics>& ranking() const { return ranking_; }
  /// The rows of the two lists of cards.
  std::vector<Index> suspects() const { return leading(suspects_, 18); }
  std::vector<Index> worst() const { return leading(worst_, 18); }

  /// Chooses up to `most` rows to keep, the most important first. The rows on cards come first.
  /// Then come the rows that the charts link to, including `linked`, from each chart in turn. The
  /// rest is an even sample.
  std::vector<Index> choose(const std::vector<Index>& linked, std::size_t most) const {
    std::set<Index> waiting(suspects_.begin(), suspects_.end());
    std::vector<Index> chosen;
    const auto take = [&](const std::vector<Index>& ids, std::size_t i) {
      if (i < ids.size() && chosen.size() < most && waiting.erase(ids[i]) > 0)
        chosen.push_back(ids[i]);
    };
    for (std::size_t i = 0; i < most / 4; ++i) {
      if (i < 200) take(suspects_, i);
      if (i < 200) take(worst_, i);
      take(linked, i);
      take(charted_, i);
    }
    std::vector<Index> rest(waiting.begin(), waiting.end());
    // Multiples of the golden ratio spread evenly, however many are taken.
    const auto spread = [](Index id) {
      return static_cast<std::uint64_t>(id) * 0x9E3779B97F4A7C15U;
    };
    std::sort(rest.begin(), rest.end(), [&](Index a, Index b) { return spread(a) < spread(b); });
    for (std::size_t i = 0; i < rest.size(); ++i) take(rest, i);
    return chosen;
  }

  /// The `most` fullest cells of the confusion matrix, each as label, prediction and count.
  std::string cells_json(std::size_t most) const {
    return json_list(leading(cells_, most), [](const Cell& cell) {
      return json_integers(std::vector<Index>{cell.label, cell.predicted, std::ssize(cell.ids)});
    });
  }

  std::size_t cell_count() const { return cells_.size(); }

 private:
  using Pairs = std::vector<typename RowTracker<T>::LastPair>;

  struct Cell {
    Index label = 0;
    Index predicted = 0;
    std::vector<Index> ids{};
  };

  static std::vector<Index> ids_of(const auto& rows) {
    std::vector<Index> ids;
    ids.reserve(rows.size());
    for (const auto& row : rows) ids.push_back(row.id);
    return ids;
  }

  void find_largest_errors(Pairs pairs) {
    std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) {
      return std::abs(a.target - a.prediction) > std::abs(b.target - b.prediction);
    });
    charted_ = leading(ids_of(pairs), 200);
  }

  void find_cells(const Pairs& pairs) {
    std::map<std::pair<Index, Index>, Cell> cells;
    for (const auto& pair : pairs) {
      const std::pair key{static_cast<Index>(pair.target), static_cast<Index>(pair.prediction)};
      cells.try_emplace(key, Cell{key.first, key.second}).first->second.ids.push_back(pair.id);
    }
    cells_.reserve(cells.size());
    for (auto& entry : cells) cells_.push_back(std::move(entry.second));
    std::stable_sort(cells_.begin(), cells_.end(),
                     [](const Cell& a, const Cell& b) { return a.ids.size() > b.ids.size(); });
    for (std::size_t turn = 0; turn < 12; ++turn) {
      for (const Cell& cell : cells_) {
        if (turn < cell.ids.size()) charted_.push_back(cell.ids[turn]);
      }
    }
  }

  std::vector<RowStatistics> ranking_;
  std::vector<Index> suspects_;
  std::vector<Index> worst_;
  /// The rows with the largest errors, or some of each cell by turns.
  std::vector<Index> charted_;
  std::vector<Cell> cells_;
};

}  // namespace traintap::detail
