#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <type_traits>

#include "traintap/detail/check.hpp"
#include "traintap/detail/replay/compare_recordings.hpp"
#include "traintap/detail/replay/compare_stores.hpp"
#include "traintap/detail/replay/replay.hpp"
#include "traintap/replay/first_difference.hpp"
#include "traintap/replay/stored_run.hpp"

namespace traintap {

template <class>
std::string DifferenceOptions::second_name(const std::string& name) const {
  const std::string parts = '/' + name + '/';
  std::string result = name;
  std::size_t longest = 0;
  for (const auto& [from, to] : names) {
    // A layer may be called "output" or "weight", so a word's last use is the likelier one.
    const std::size_t at = parts.rfind('/' + from + '/');
    if (at == std::string::npos || from.size() <= longest) continue;
    result = name.substr(0, at) + to + name.substr(at + from.size());
    longest = from.size();
  }
  return result;
}

namespace detail {

template <class = void>
const DifferenceOptions& checked_tolerances(const DifferenceOptions& options) {
  require_non_negative("first_difference", "relative", options.relative);
  require_non_negative("first_difference", "absolute", options.absolute);
  return options;
}

template <class A, class B>
std::optional<Difference> stores_differ(const Store<A>& a, const Store<B>& b,
                                        const DifferenceOptions& options) {
  return explained(compare_stores(a, b, checked_tolerances(options)), a.setup(), b.setup());
}

/// Calls `use` with the store in a capture directory, whichever scalar that has.
template <class Use>
std::optional<Difference> with_capture(const std::filesystem::path& directory, Use use) {
  const std::optional<StoredRun> run = inspect_run(directory);
  if (!run || run->is_recording) {
    fail("first_difference: ", directory,
         " holds no capture. Give two directories of a Collector, ", "or two of a FlightRecorder.");
  }
  if (run->is_double) return use(Store<double>::load(directory));
  return use(Store<float>::load(directory));
}

/// Narrows what the records show down to a tensor. `rewound(step)` compares all values of a step.
///
/// A record has the digest of only a part of a large weight, and none that allows a tolerance. So
/// the runs may have parted earlier, and as they then stay apart, a bisection finds where.
template <class Rewound>
std::optional<Difference> narrowed(RecordingComparison<>& records, Rewound rewound) {
  const std::optional<Difference> recorded = records.first();
  Index apart = records.last_shared;
  std::optional<Difference> found = rewound(apart);
  if (!found) return records.with_setups(recorded);
  Index together = records.first_shared - 1;
  for (Index reach = 1; apart - together > 1; reach = std::min(2 * reach, apart)) {
    const Index step = std::max(apart - reach, together + (apart - together) / 2);
    std::optional<Difference> earlier = rewound(step);
    (earlier ? apart : together) = step;
    if (earlier) found = std::move(earlier);
  }
  // A snapshot lacks the learning rate, and a difference in the rate is the cause of one in the
  // weights.
  const bool is_rate = recorded && recorded->name == "learning_rate" && recorded->step == apart &&
                       cause_of(found->name) == Cause::weight;
  return records.with_setups(is_rate ? recorded : found);
}

}  // namespace detail

template <class T>
std::optional<Difference> first_difference(const Store<T>& a, const Store<T>& b,
                                           const DifferenceOptions& options) {
  return detail::stores_differ(a, b, options);
}

template <class Void>
std::optional<Difference> first_difference(const std::filesystem::path& a,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options) {
  if (const detail::RecordingFiles<Void> files{a}; files.exists(files.manifest())) {
    detail::RecordingComparison<Void> records(a, b, detail::checked_tolerances(options));
    return records.with_setups(records.first());
  }
  return detail::with_capture(a, [&](const auto& first) {
    return detail::with_capture(
        b, [&](const auto& second) { return detail::stores_differ(first, second, options); });
  });
}

template <class T>
std::optional<Difference> first_difference(Trainer<T>& trainer,
                                           const std::type_identity_t<Dataset<T>>& data,
                                           const std::filesystem::path& a,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options) {
  return first_difference(trainer, data, a, trainer, data, b, options);
}

template <class T>
std::optional<Difference> first_difference(Trainer<T>& trainer_a,
                                           const std::type_identity_t<Dataset<T>>& data_a,
                                           const std::filesystem::path& a, Trainer<T>& trainer_b,
                                           const std::type_identity_t<Dataset<T>>& data_b,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options) {
  detail::RecordingComparison<> records(a, b, detail::checked_tolerances(options));
  return detail::narrowed(records, [&](Index step) {
    constexpr const char* operation = "first_difference";
    const auto first = detail::Replay<T>(operation, trainer_a, data_a, a).snapshot(step, {"*"});
    const auto second = detail::Replay<T>(operation, trainer_b, data_b, b).snapshot(step, {"*"});
    return detail::BatchComparison(first, second, options).first();
  });
}

}  // namespace traintap
