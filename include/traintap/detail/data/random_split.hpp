#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/data/split.hpp"
#include "traintap/detail/data/cache.hpp"
#include "traintap/detail/data/transforms.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/support/sorted_order.hpp"
#include "traintap/detail/value_names.hpp"

// Splits by row id, so that the parts do not depend on the order in which a pass gives the rows.
namespace traintap::detail {

/// How many of `count` rows the first part of a split gets.
inline Index first_part_size(Index count, double validation_fraction, std::string_view operation) {
  const bool is_fraction =
      is_finite(validation_fraction) && validation_fraction > 0 && validation_fraction < 1;
  const auto cut = static_cast<Index>(
      is_fraction ? std::floor(static_cast<double>(count) * (1 - validation_fraction)) : 0);
  if (cut == 0 || cut == count) {
    fail(operation, ": a fraction of ", validation_fraction, " leaves one part of ", count,
         " rows empty. Use one between 0 and 1 that leaves rows in both.");
  }
  return cut;
}

template <class T>
class RandomSplit {
 public:
  RandomSplit(const Source<T>& source, double validation_fraction, const SplitOptions& options)
      : source_(source) {
    if (source.endless || !source.rereadable) {
      fail("random_split: it reads the rows once now, but this dataset ",
           source.endless ? "repeats without end. Split it before repeat()."
                          : "can be read only once. Call cache() first.");
    }
    read_groups(options.stratify);
    const Index count = std::ssize(groups_);
    hold_out(count - first_part_size(count, validation_fraction, "random_split"), options.seed);
  }

  Source<T> part(bool held_out) const {
    const auto ids = std::make_shared<std::vector<Index>>();
    Index rows = 0;
    for (const Group& group : groups_) {
      if (group.held_out != held_out) continue;
      ids->push_back(group.id);
      rows += group.rows;
    }
    Source<T> result = filtered<T>(source_, [ids](const Batch<T>& batch, Index row) {
      return std::binary_search(ids->begin(), ids->end(), batch.row_ids[row]);
    });
    // A copy of rows that differ in length would pad them all to the longest.
    if (source_.slice && source_.only_arrays && !source_.padding) return cached(result);
    if (source_.rows) result.rows = rows;
    return result;
  }

 private:
  /// The rows that have one id.
  struct Group {
    Index id = 0;
    double stratum = 0;
    Index rows = 1;
    bool held_out = false;
  };

  /// Leaves the groups in the order of their ids.
  void read_groups(bool stratify) {
    std::vector<Group> rows;
    const ReaderPointer<T> reader = source_.open({.batch_size = 1024});
    while (const Batch<T>* batch = reader->next()) {
      if (stratify && !batch->contains(value_name::y_true)) {
        fail("random_split: stratify needs the field y_true, but the fields are ",
             join(batch->names()), ".");
      }
      std::vector<Tensor<T>> targets;
      if (stratify) targets.push_back((*batch)[value_name::y_true]);
      for (Index row = 0; row < batch->size(); ++row) {
        rows.push_back({batch->row_ids[row], stratify ? stratum_of(targets, row) : 0});
      }
    }
    const auto by_id = [&](std::size_t a, std::size_t b) { return rows[a].id < rows[b].id; };
    for (const std::size_t i : sorted_order(rows.size(), by_id)) {
      if (groups_.empty() || groups_.back().id != rows[i].id) {
        groups_.push_back(rows[i]);
      } else {
        ++groups_.back().rows;
      }
    }
  }

  /// The stratum of a row: its target if that is a single number, and otherwise a hash of its
  /// targets. Strata are sorted, so the targets of a regression are spread evenly too.
  static double stratum_of(const std::vector<Tensor<T>>& targets, Index row) {
    const Tensor<T>& values = targets.front();
    if (values.shape().elements(1) == 1 && is_finite(values[row])) return values[row];
    return static_cast<double>(fingerprint(targets, row) >> 11);
  }

  /// Takes evenly spaced groups from a list that is sorted by stratum, and random within each.
  void hold_out(Index wanted, Count seed) {
    const Index count = std::ssize(groups_);
    const Random random(seed);
    const std::vector<Index> shuffled = random.permutation(count);
    const auto group_at = [&](std::size_t i) -> Group& { return groups_[to_size(shuffled[i])]; };
    const auto by_stratum = [&](std::size_t a, std::size_t b) {
      return group_at(a).stratum < group_at(b).stratum;
    };
    Index credit = random.fork(0).below(count, 0);
    for (const std::size_t i : sorted_order(groups_.size(), by_stratum)) {
      credit += wanted;
      group_at(i).held_out = credit >= count;
      credit %= count;
    }
  }

  const Source<T>& source_;
  std::vector<Group> groups_;
};

}  // namespace traintap::detail
