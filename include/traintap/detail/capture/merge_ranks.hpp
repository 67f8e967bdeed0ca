#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/detail/capture/query.hpp"
#include "traintap/detail/capture/recorder.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/tensor_access.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// Returns `a` followed by `b` along the first axis.
template <class T>
Tensor<T> join_rows(std::string_view name, const Tensor<T>& a, const Tensor<T>& b) {
  if (b.shape().rank() == 0 || a.shape().without(0) != b.shape().without(0)) {
    fail("Store::merge: \"", name, "\" has shape ", a.shape(), " in one part of a batch and ",
         b.shape(), " in another. Only the first axis may differ.");
  }
  Tensor<T> result;
  T* out = overwrite(result, a.shape().with(0, a.shape()[0] + b.shape()[0]));
  std::copy(b.begin(), b.end(), std::copy(a.begin(), a.end(), out));
  return result;
}

/// Adds another part's rows to a batch. Losses are weighted by rows, unless each part has the
/// whole batch's. Weights, their gradients and other scalars stay the first part's.
template <class T>
void join_part(BatchInfo& info, Batch<T>& batch, const BatchInfo& other, const Batch<T>& part) {
  if (std::max(info.outcome, other.outcome) == Outcome::failed) {
    // In a failed step, some ranks may have computed more values than others.
    std::erase_if(batch.fields, [&](const auto& field) { return !part.contains(field.name); });
  } else if (batch.names() != part.names()) {
    fail("Store::merge: in step ", info.step, " one part holds ", join(batch.names()),
         " and another ", join(part.names()), ". Collect the same names in all.");
  }
  const auto mean = [&](double a, double b) {
    const auto fraction =
        static_cast<double>(part.size()) / static_cast<double>(batch.size() + part.size());
    return a == b ? a : a * (1 - fraction) + b * fraction;
  };
  const bool loss_is_whole = info.loss == other.loss;
  info.loss = mean(info.loss, other.loss);
  info.outcome = std::max(info.outcome, other.outcome);
  for (auto& [name, values] : batch.fields) {
    if (is_weight_or_its_gradient(name)) continue;
    if (values.shape().rank() > 0) {
      values = join_rows(name, values, part[name]);
    } else if (name == value_name::loss && loss_is_whole) {
      values = Tensor<T>::full({}, info.loss);
    } else if (is_within(name, value_name::loss)) {
      values = Tensor<T>::full({}, mean(values(), part[name]()));
    }
  }
  batch.row_ids = join_rows("row_ids", batch.row_ids, part.row_ids);
}

/// One batch of one of the archives being merged.
struct BatchPart {
  const Archive* archive;
  Index position;
};

/// The parts that will be joined to one batch.
struct MergedBatch {
  /// Epoch, step, phase and batch. Validation follows its epoch's last step, so keys rise within
  /// one call of `fit` or `evaluate`. A later call may have the same keys, or lower ones.
  using Key = std::array<Index, 4>;

  Key key;
  std::vector<BatchPart> parts;
};

/// Adds an archive's batches to those `known`, and keeps the order of both. Each batch joins the
/// next known one with the same key. Matching the n-th occurrences of a key would go wrong, because
/// a rank may have no rows of a short batch.
inline std::vector<MergedBatch> interleave(std::vector<MergedBatch> known, const Archive& archive) {
  std::set<std::pair<MergedBatch::Key, std::size_t>> places;
  for (std::size_t i = 0; i < known.size(); ++i) places.emplace(known[i].key, i);
  std::vector<MergedBatch> result;
  std::vector<MergedBatch> unmatched;
  std::size_t next = 0;
  const auto advance_to = [&](std::size_t end) {
    for (MergedBatch& own : std::exchange(unmatched, {})) {
      while (next < end && known[next].key < own.key) result.push_back(std::move(known[next++]));
      result.push_back(std::move(own));
    }
    while (next < end) result.push_back(std::move(known[next++]));
  };
  archive.scan({}, [&](Index position, const Record& record, const std::vector<TensorSlot>&) {
    const MergedBatch::Key key{record.epoch, record.step, record.phase, record.batch};
    const BatchPart source{&archive, position};
    const auto match = places.lower_bound({key, next});
    if (match == places.end() || match->first != key) return unmatched.push_back({key, {source}});
    advance_to(match->second);
    result.emplace_back(std::move(known[next++])).parts.push_back(source);
  });
  advance_to(known.size());
  return result;
}

/// Joins the archives of several ranks to one in memory.
template <class T>
Archive merge(const std::vector<const Archive*>& archives) {
  std::vector<MergedBatch> batches;
  for (const Archive* archive : archives) {
    require_none_dropped(*archive, {}, "Store::merge");
    batches = interleave(std::move(batches), *archive);
  }
  const auto read = [](const BatchPart& source) {
    const Archive& archive = *source.archive;
    const Record record = archive.record(source.position);
    return std::pair(archive.info(source.position, record),
                     archive.contents<T>(source.position, record, {"*"}));
  };
  Archive result(sizeof(T));
  if (!archives.empty()) result.run = archives.front()->run;
  Recorder recorder;
  for (const MergedBatch& merged : batches) {
    auto whole = read(merged.parts.front());
    for (std::size_t i = 1; i < merged.parts.size(); ++i) {
      const auto part = read(merged.parts[i]);
      join_part(whole.first, whole.second, part.first, part.second);
    }
    recorder.append(result, whole.first, whole.second);
  }
  return result;
}

}  // namespace traintap::detail
