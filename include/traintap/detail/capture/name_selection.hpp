#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/hooks/events.hpp"

namespace traintap::detail {

/// Turns a list of patterns into the names of a step. It matches again only when the step's names
/// have changed, and knows which patterns have never matched.
class NameSelection {
 public:
  /// Each pattern must match some name during the run. An empty list selects the default names,
  /// which need not exist.
  explicit NameSelection(const std::vector<std::string>& patterns)
      : patterns_(patterns),
        may_select_gradients_(std::any_of(patterns.begin(), patterns.end(), may_match_gradients)),
        unmatched_(patterns) {
    for (const std::string& pattern : patterns) {
      selects_noise_ = selects_noise_ || is_within(pattern, value_name::noise_scale);
    }
    if (patterns.empty()) {
      patterns_ = {std::string(value_name::x),           std::string(value_name::y_true),
                   std::string(value_name::y_pred),      std::string(value_name::sample_weight),
                   std::string(value_name::sample_loss), std::string(value_name::loss)};
    }
  }

  bool selects(std::string_view name) const { return any_matches(patterns_, name); }
  bool may_select_gradients() const { return may_select_gradients_; }
  bool all_matched() const { return unmatched_.empty(); }

  /// Call this when a pass over the data begins, because `names_stamp` is valid for only one.
  void clear_cache() {
    gradients_.stamp.reset();
    all_.stamp.reset();
  }

  /// The selected names under "grad/", and those of values that are computed only on request.
  template <class T>
  const std::vector<std::string>& gradients(const Gradients<T>& e) {
    return resolve(gradients_, e, /*only_gradients=*/true);
  }

  /// What `gradients` last returned.
  const std::vector<std::string>& last_gradients() const { return gradients_.names; }

  /// The position of `name` in `last_gradients`, or `no_position`.
  std::size_t gradient_position(const std::string& name) const {
    return gradient_positions_.find(name);
  }

  /// All selected names that are still readable at the end of the step.
  template <class T>
  const std::vector<std::string>& at_end(const BatchEnd<T>& e) {
    return resolve(all_, e, /*only_gradients=*/false);
  }

  void count_as_matched(const std::string& name) {
    std::erase_if(unmatched_, [&](const std::string& pattern) { return matches(pattern, name); });
  }

  /// Fails if a pattern has matched nothing. A probe may show in only some steps, so a pattern
  /// for a probe is checked only if `probes_too` is set.
  void require_matches(bool probes_too) const {
    for (const std::string& pattern : unmatched_) {
      const std::string_view value = child_part(pattern, value_name::gradient).value_or(pattern);
      const bool probe = is_within(value, value_name::probe);
      if (!offered_.empty() && (probes_too || !probe)) {
        fail_unknown("Collector", "value", pattern, offered_);
      }
    }
  }

 private:
  struct Resolved {
    std::optional<std::uint64_t> stamp;
    std::vector<std::string> names;
  };

  static bool may_match_gradients(std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    return is_within(pattern, value_name::gradient) || is_on_request(pattern) ||
           (star != std::string_view::npos &&
            gradient_name("").starts_with(pattern.substr(0, star)));
  }

  template <class T>
  const std::vector<std::string>& resolve(Resolved& resolved, const Event<T>& e,
                                          bool only_gradients) {
    const std::uint64_t stamp = e.names_stamp();
    // The noise scale exists only for a batch of two rows or more, and `names_stamp` does not
    // reflect that.
    if (resolved.stamp == stamp && !(only_gradients && selects_noise_)) return resolved.names;
    std::vector<std::string> names = e.names();
    if (!all_matched()) {
      note_offered(names);
      note_offered(e.unwanted_names());
    }
    std::erase_if(names, [&](const std::string& name) {
      return (only_gradients && !is_child(name, value_name::gradient)) || !selects(name);
    });
    for (const std::string& name : patterns_) {
      if (!only_gradients || !is_on_request(name)) continue;
      const bool is_new = std::find(names.begin(), names.end(), name) == names.end();
      if (is_new && e.find(name)) names.push_back(name);
    }
    for (const std::string& name : names) count_as_matched(name);
    if (only_gradients && names != resolved.names) {
      gradient_positions_.clear();
      for (std::size_t i = 0; i < names.size(); ++i) gradient_positions_[names[i]] = i;
    }
    resolved = {stamp, std::move(names)};
    return resolved.names;
  }

  void note_offered(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (offered_positions_.find(name) != no_position) continue;
      offered_positions_[name] = offered_.size();
      offered_.push_back(name);
    }
  }

  std::vector<std::string> patterns_;
  bool may_select_gradients_;
  bool selects_noise_ = false;
  std::vector<std::string> unmatched_;
  /// The names that the loop has offered, for the message about an unmatched pattern.
  std::vector<std::string> offered_;
  IndexMap offered_positions_;
  Resolved gradients_;
  IndexMap gradient_positions_;
  Resolved all_;
};

}  // namespace traintap::detail
