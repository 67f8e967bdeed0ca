#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "traintap/analysis/row_statistics.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/analysis/batch_rows.hpp"
#include "traintap/detail/analysis/class_sums.hpp"
#include "traintap/detail/analysis/predictions.hpp"
#include "traintap/detail/analysis/row_sums.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/message.hpp"

namespace traintap::detail {

/// Follows every row through the batches it is given, in memory that grows only with the rows.
///
/// No single batch shows for certain what the predictions are. So it keeps sums for each
/// `PredictionKind` that the data has not ruled out, and chooses among them when it is asked.
template <class T>
class RowTracker {
 public:
  explicit RowTracker(const RowOptions& options = {})
      : names_(options.output), declared_(options.predictions) {}

  const RowNames& names() const { return names_; }

  /// Adds the rows of a batch that count. Returns whether it had enough to judge them by.
  bool add(const BatchRows<T>& batch) {
    if (batch.has_sequences()) rule_out_classes();
    if (!batch.can_be_judged(may_be_classes())) return false;
    if (!batch.is_paired() || declared_ == PredictionKind::values) rule_out_classes();
    if (!rows_.empty() && batch.width() != classes_.width()) rule_out_classes();
    if (rows_.empty()) classes_ = ClassSums(may_be_classes() ? batch.width() : 0);
    for (Index i = 0; i < batch.ids().size(); ++i) {
      if (batch.read(i, given_)) add_row(place_of(batch.ids()[i]));
    }
    return true;
  }

  PredictionKind predictions() const {
    if (!may_be_classes() || rows_.empty()) return PredictionKind::values;
    return declared_.value_or(ruled_out_[0] != 0 ? PredictionKind::logits
                                                 : PredictionKind::probabilities);
  }

  /// The most suspect row comes first, and rows with equal scores are in the order of their ids.
  std::vector<RowStatistics> ranking() const {
    std::vector<RowStatistics> result;
    result.reserve(rows_.size());
    for (std::size_t place = 0; place < rows_.size(); ++place) result.push_back(statistics(place));
    std::sort(result.begin(), result.end(), [](const RowStatistics& a, const RowStatistics& b) {
      return std::pair(-a.score, a.id) < std::pair(-b.score, b.id);
    });
    return result;
  }

  /// A row's last target and prediction: classes, or else their first numbers.
  struct LastPair {
    Index id = 0;
    double target = 0;
    double prediction = 0;
  };

  std::vector<LastPair> last_pairs() const {
    const PredictionKind kind = predictions();
    std::vector<LastPair> result;
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      const TrackedRow& row = rows_[place];
      if (row.paired == 0) continue;
      const double prediction = classes_.width() == 1
                                    ? static_cast<double>(predicted_class({&row.value, 1}, kind))
                                    : row.largest;
      result.push_back(kind == PredictionKind::values
                           ? LastPair{ids_[place], row.target, row.value}
                           : LastPair{ids_[place], row.label, prediction});
    }
    return result;
  }

  void save(State& state) const {
    std::vector<double> table(rows_.size() * row_width);
    if (!rows_.empty()) std::memcpy(table.data(), rows_.data(), rows_.size() * sizeof(TrackedRow));
    state.set("rows", Tensor<double>(table));
    state.set("ids", Tensor<Index>(ids_));
    state.set("ruled_out", Tensor<Index>(ruled_out_));
    classes_.save(state);
  }

  void load(const State& state) {
    const auto table = state.tensor<double>("rows");
    const auto ids = state.tensor<Index>("ids");
    const auto ruled_out = state.tensor<Index>("ruled_out");
    if (table.size() != ids.size() * Index{row_width} || !classes_.load(state, ids.size())) {
      fail("RowDynamics: the saved state is damaged, as its tables differ in length.");
    }
    ruled_out_ = {ruled_out[0], ruled_out[1]};
    ids_.assign(ids.begin(), ids.end());
    rows_.resize(ids_.size());
    std::copy_n(reinterpret_cast<const char*>(table.data()), rows_.size() * sizeof(TrackedRow),
                reinterpret_cast<char*>(rows_.data()));
    places_.clear();
    for (std::size_t place = 0; place < ids_.size(); ++place) places_[ids_[place]] = place;
  }

 private:
  static constexpr std::size_t row_width = sizeof(TrackedRow) / sizeof(double);

  bool may_be_classes() const { return ruled_out_[1] == 0; }
  void rule_out_classes() { ruled_out_ = {1, 1}; }

  std::size_t place_of(Index id) {
    const auto [entry, is_new] = places_.try_emplace(id, rows_.size());
    if (is_new) {
      ids_.push_back(id);
      rows_.emplace_back();
      classes_.add_row();
    }
    return entry->second;
  }

  /// Adds `given_` to the row at `place`.
  void add_row(std::size_t place) {
    if (!given_.is_finite()) return;
    const Numbers target = given_.target;
    const Numbers prediction = given_.prediction;
    TrackedRow& row = rows_[place];
    ++row.seen;
    row.sums[2].add_loss(given_.loss ? *given_.loss : squared_error(target, prediction));
    if (target.empty() || prediction.empty()) return;
    row.paired = 1;
    row.target = target[0];
    row.value = prediction[0];
    const std::optional<Index> label = label_of(target, classes_.width());
    if (!label || given_.is_partial) rule_out_classes();
    if (!label || !may_be_classes()) return;
    if (!is_distribution(prediction) && declared_ != PredictionKind::probabilities)
      ruled_out_[0] = 1;
    row.label = static_cast<double>(*label);
    row.largest = static_cast<double>(argmax(prediction));
    classes_.add(place, prediction);
    for (std::size_t kind = to_size(ruled_out_[0]); kind < 2; ++kind) {
      const LabelFit fit = label_fit(prediction, *label, static_cast<PredictionKind>(kind));
      row.sums[kind].add(fit, row.seen);
      row.sums[kind].add_loss(given_.loss.value_or(-fit.log_probability));
    }
  }

  RowStatistics statistics(std::size_t place) const {
    const TrackedRow& row = rows_[place];
    if (row.seen == 0) return {.id = ids_[place], .score = std::numeric_limits<double>::max()};
    const PredictionKind kind = predictions();
    const RowSums& totals = row.sums[static_cast<std::size_t>(kind)];
    RowStatistics result{ids_[place], totals.loss / row.seen, static_cast<Index>(row.seen),
                         totals.loss / row.seen, totals.last_loss};
    if (kind == PredictionKind::values) return result;
    result.label = static_cast<Index>(row.label);
    result.preferred = classes_.preferred(place, row.seen, kind);
    result.confidence = totals.confidence;
    result.variability = std::sqrt(totals.spread / row.seen);
    result.margin = totals.margin / row.seen;
    result.forgotten = static_cast<Index>(totals.forgotten);
    result.score = -result.margin;
    return result;
  }

  RowNames names_;
  /// What the user has said that the predictions are.
  std::optional<PredictionKind> declared_;
  /// Two flags: the predictions cannot be probabilities, and they cannot be logits either.
  std::array<Index, 2> ruled_out_{};

  std::unordered_map<Index, std::size_t> places_;
  std::vector<Index> ids_;
  std::vector<TrackedRow> rows_;
  ClassSums classes_;
  /// The present row of the present batch. It is a member so that its memory is reused.
  GivenRow given_;
};

}  // namespace traintap::detail
