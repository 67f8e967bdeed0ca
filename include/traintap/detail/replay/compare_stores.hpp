#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "traintap/detail/replay/compare_batches.hpp"
#include "traintap/detail/support/index_map.hpp"

namespace traintap::detail {

/// A key for each batch's position in its run, which is the same in both stores. Batches at the
/// same position, as from two calls of `evaluate`, are numbered.
template <class T>
std::vector<std::string> places_in(const Store<T>& store) {
  std::vector<std::string> places;
  IndexMap seen;
  for (Index i = 0; i < store.size(); ++i) {
    const Snapshot<T> at = store.snapshot(i, {});
    const Index batch = at.phase() == Phase::train ? 0 : at.batch();
    const std::string place = std::to_string(static_cast<int>(at.phase())) + ' ' +
                              std::to_string(at.step()) + ' ' + std::to_string(batch) + ' ';
    places.push_back(place + std::to_string(seen[place]++));
  }
  return places;
}

/// The first batch of `longer` that `shorter` would also have kept had its run gone on, given that
/// it may keep only every n-th step. The search begins after `last`, the last batch that both have.
template <class A, class B>
std::optional<BatchInfo> batch_past_the_end(const Store<A>& longer, Index last,
                                            const Store<B>& shorter) {
  const Snapshot<B> end = shorter.snapshot(shorter.size() - 1, {});
  const auto count = [](const auto& at) {
    return at.phase() == Phase::train ? at.step() : at.batch();
  };
  Index stride = 1;
  for (Index i = shorter.size() - 1; i > 0; --i) {
    const Snapshot<B> later = shorter.snapshot(i, {});
    const Snapshot<B> earlier = shorter.snapshot(i - 1, {});
    if (later.phase() != end.phase() || earlier.phase() != end.phase()) continue;
    stride = std::max(stride, count(later) - count(earlier));
  }
  for (Index i = last + 1; i < longer.size(); ++i) {
    const Snapshot<A> next = longer.snapshot(i, {});
    if (next.phase() != end.phase()) continue;
    if (count(next) >= count(end) + stride || next.step() > end.step() + stride)
      return info_of(next);
  }
  return std::nullopt;
}

/// It is an error if an entry of the option `names` pairs no value of one run with a value of the
/// other.
template <class A, class B>
void check_names(const Store<A>& a, const Store<B>& b, const DifferenceOptions& options) {
  if (options.names.empty()) return;
  const std::vector<std::string> first = a.names();
  const std::vector<std::string> second = b.names();
  for (const auto& entry : options.names) {
    const DifferenceOptions one{.names = {entry}};
    const auto joins = [&](const std::string& name) {
      const std::string other = one.second_name(name);
      return other != name && std::find(second.begin(), second.end(), other) != second.end();
    };
    if (entry.first == entry.second || std::any_of(first.begin(), first.end(), joins)) continue;
    fail("first_difference: renaming \"", entry.first, "\" to \"", entry.second, "\" joins no two ",
         "values. The first run has ", join(first), ", and the second ", join(second), ".");
  }
}

template <class A, class B>
std::optional<Difference> compare_stores(const Store<A>& a, const Store<B>& b,
                                         const DifferenceOptions& options) {
  IndexMap in_b;
  std::size_t position = 0;
  for (const std::string& place : places_in(b)) in_b[place] = position++;
  const std::vector<std::string> places = places_in(a);
  Index last_a = -1;
  Index last_b = -1;
  for (Index i = 0; i < std::ssize(places); ++i) {
    const std::size_t match = in_b.find(places[to_size(i)]);
    if (match == no_position) continue;
    if (last_a < 0) check_names(a, b, options);
    last_a = i;
    last_b = static_cast<Index>(match);
    if (auto found = BatchComparison(a[last_a], b[last_b], options).first()) return found;
  }
  if (last_a < 0) {
    fail("first_difference: the stores hold ", a.size(), " and ", b.size(), " batches, and none ",
         "of the same phase and step. Collect the same steps of both runs. A Trainer counts on ",
         "from one fit to the next, so give each run a new one.");
  }
  if (const auto at = batch_past_the_end(a, last_a, b)) return difference_in_length(*at, true);
  if (const auto at = batch_past_the_end(b, last_b, a)) return difference_in_length(*at, false);
  return std::nullopt;
}

}  // namespace traintap::detail
