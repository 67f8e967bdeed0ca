#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/analysis/predictions.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// Adds up each row's predictions, to find the class that the model prefers for it.
///
/// Up to `most_exact` classes, a row has a sum for each. Of more, it keeps the sums of its
/// `leaders` largest ones, and takes every other sum to be the mean of those others. So a class's
/// sum is exact if it has always been a leader, and an estimate only for the times before it became
/// one. The row is then the leaders' sums in falling order, their classes, and that mean.
class ClassSums {
 public:
  /// `width` is the length of a prediction.
  explicit ClassSums(Index width = 0) : width_(width) {}

  Index width() const { return width_; }

  void add_row() {
    table_.resize(table_.size() + row_length());
    if (is_exact()) return;
    double* classes = &*(table_.end() - Index{leaders + 1});
    for (std::size_t i = 0; i < leaders; ++i) classes[i] = static_cast<double>(i);
  }

  void add(std::size_t place, Numbers prediction) {
    double* row = table_.data() + place * row_length();
    if (is_exact()) {
      for (std::size_t i = 0; i < prediction.size(); ++i) row[i] += prediction[i];
      return;
    }
    all_.assign(prediction.size(), row[2 * leaders]);
    for (std::size_t i = 0; i < leaders; ++i)
      all_[static_cast<std::size_t>(row[leaders + i])] = row[i];
    for (std::size_t i = 0; i < prediction.size(); ++i) all_[i] += prediction[i];
    keep_leaders(all_, row);
  }

  /// The class with the highest mean of the `seen` predictions of the row at `place`.
  Index preferred(std::size_t place, double seen, PredictionKind kind) const {
    const Numbers row = Numbers(table_).subspan(place * row_length(), row_length());
    if (!is_exact()) return static_cast<Index>(row[leaders]);
    const double mean = row[0] / seen;
    return predicted_class(width_ == 1 ? Numbers(&mean, 1) : row, kind);
  }

  void save(State& state) const {
    state.set(is_exact() ? "sums" : "leaders", Tensor<double>(table_));
    state.set("width", width_);
  }

  /// Returns false, and changes nothing, if the state is damaged. It may hold a sum for every
  /// class, however many there are.
  bool load(const State& state, Index rows) {
    ClassSums loaded(state.integer("width"));
    const bool is_whole = loaded.is_exact() || !state.contains("leaders");
    const auto table = state.tensor<double>(is_whole ? "sums" : "leaders");
    const Index length = is_whole ? loaded.width_ : Index{2 * leaders + 1};
    if (length < 0 || (rows > 0 && length > table.size()) || table.size() != rows * length)
      return false;
    if (is_whole && !loaded.is_exact()) {
      for (Index row = 0; row < rows; ++row) {
        loaded.add_row();
        loaded.add(to_size(row), {table.data() + row * length, to_size(length)});
      }
    } else {
      loaded.table_.assign(table.begin(), table.end());
    }
    if (!loaded.has_valid_leaders()) return false;
    *this = std::move(loaded);
    return true;
  }

 private:
  static constexpr Index most_exact = 100;
  static constexpr std::size_t leaders = 16;

  bool is_exact() const { return width_ <= most_exact; }
  std::size_t row_length() const { return is_exact() ? to_size(width_) : 2 * leaders + 1; }

  /// Fills `row` from the `sums` of all classes. In a tie, the earlier class leads.
  static void keep_leaders(Numbers sums, double* row) {
    double* classes = row + leaders;
    double others = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (i >= leaders) {
        others += std::min(sums[i], row[leaders - 1]);
        if (sums[i] <= row[leaders - 1]) continue;
      }
      std::size_t rank = std::min(i, leaders - 1);
      for (; rank > 0 && row[rank - 1] < sums[i]; --rank) {
        row[rank] = row[rank - 1];
        classes[rank] = classes[rank - 1];
      }
      row[rank] = sums[i];
      classes[rank] = static_cast<double>(i);
    }
    row[2 * leaders] = others / static_cast<double>(sums.size() - leaders);
  }

  bool has_valid_leaders() const {
    for (std::size_t first = 0; !is_exact() && first < table_.size(); first += row_length()) {
      const Numbers classes = Numbers(table_).subspan(first + leaders, leaders);
      if (!all_finite(classes)) return false;
      for (const double& index : classes) {
        if (!label_of({&index, 1}, width_)) return false;
      }
    }
    return true;
  }

  Index width_;
  std::vector<double> table_;
  /// One row's sums for all classes. It is a member so that its memory is reused.
  std::vector<double> all_;
};

}  // namespace traintap::detail
