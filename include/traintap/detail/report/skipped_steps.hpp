#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "traintap/detail/report/shown_rows.hpp"
#include "traintap/detail/report/source.hpp"

namespace traintap::detail {

/// Finds the rows that the skipped and the failed steps have in common.
template <class T>
class SkippedSteps {
 public:
  /// Takes a batch that did not complete. If some of its rows are not finite, only those are
  /// suspected. Their `inputs` count too, since an infinite one may leave the loss finite.
  void add(const Snapshot<T>& batch, const Snapshot<T>& inputs, const RowNames& names) {
    ++(batch.outcome() == Outcome::skipped ? skipped_ : failed_);
    const Tensor<Index> ids = batch.row_ids();
    ShownRows<T> rows(batch, names, PredictionKind::values);
    std::set<Index> suspects;
    for (Index i = 0; i < ids.size(); ++i) {
      if (rows.read(i) && !rows.is_finite()) suspects.insert(ids[i]);
    }
    // A layer that mixes rows spreads one row's NaN to all.
    if (std::ssize(suspects) == ids.size()) suspects.clear();
    for (const std::string& name : inputs.names()) {
      const Tensor<T> x = inputs[name];
      if (x.shape().rank() == 0 || x.shape()[0] != ids.size()) continue;
      for (Index i = 0; i < x.size(); ++i) {
        if (!is_finite(x.data()[i])) suspects.insert(ids[i / (x.size() / ids.size())]);
      }
    }
    if (suspects.empty()) suspects.insert(ids.begin(), ids.end());
    for (const Index id : suspects) ++steps_of_[id];
  }

  /// The suspect rows that occur in the most steps.
  std::vector<Index> leading_ids() const {
    std::vector<Index> ids;
    ids.reserve(steps_of_.size());
    for (const auto& entry : steps_of_) ids.push_back(entry.first);
    std::stable_sort(ids.begin(), ids.end(),
                     [&](Index a, Index b) { return steps_of_.at(a) > steps_of_.at(b); });
    return leading(ids, 5);
  }

  std::string json() const {
    const auto in_all = std::count_if(steps_of_.begin(), steps_of_.end(), [&](const auto& entry) {
      return entry.second == skipped_ + failed_;
    });
    const auto with_steps = [&](Index id) {
      return json_array({page_id(id), std::to_string(steps_of_.at(id))});
    };
    return json_object({{"skipped", std::to_string(skipped_)},
                        {"failed", std::to_string(failed_)},
                        {"rowsInAll", std::to_string(in_all)},
                        {"rows", json_list(leading_ids(), with_steps)}});
  }

 private:
  Index skipped_ = 0;
  Index failed_ = 0;
  std::map<Index, Index> steps_of_;
};

}  // namespace traintap::detail
