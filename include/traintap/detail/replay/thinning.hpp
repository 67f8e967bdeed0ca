#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/key_index.hpp"

// Decides when a recording gets a keyframe, and which one it gives up when it is full.

namespace traintap::detail {

/// A keyframe and the log that begins with it.
struct Segment {
  Index step = 0;
  Index log_bytes = 0;
  /// 0 once the keyframe is thinned out.
  Index keyframe_bytes = 0;
  /// Whether the steps cannot be replayed without this keyframe.
  bool pinned = false;
};

/// The position of the best keyframe to delete at step `now`, which is the one that leaves the
/// smallest gap for its age. Gaps end up about five times as wide at the start as at the end.
/// Returns `no_position` if none may be deleted, or if what must be kept fills over half of the
/// `budget`.
template <class = void>
std::size_t keyframe_to_thin(const std::vector<Segment>& segments, Index now, Index budget) {
  std::vector<std::size_t> kept;
  Index fixed_bytes = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    fixed_bytes += segments[i].log_bytes + (segments[i].pinned ? segments[i].keyframe_bytes : 0);
    if (segments[i].keyframe_bytes > 0) kept.push_back(i);
  }
  std::size_t best = no_position;
  double least = 0;
  for (std::size_t i = 1; i + 1 < kept.size() && fixed_bytes <= budget / 2; ++i) {
    const Index gap = segments[kept[i + 1]].step - segments[kept[i - 1]].step;
    const Index age = now - segments[kept[i]].step + (now - segments.front().step) / 4 + 1;
    const double loss = static_cast<double>(gap) / static_cast<double>(age);
    if (segments[kept[i]].pinned || (best != no_position && loss >= least)) continue;
    best = kept[i];
    least = loss;
  }
  return best;
}

/// Spaces keyframes so that writing them takes at most a fiftieth of the run's time.
template <class Clock = std::chrono::steady_clock>
class KeyframeSpacing {
 public:
  /// With `every`, time does not count.
  explicit KeyframeSpacing(std::optional<Count> every) : every_(every) {}

  bool is_due(Index step) const {
    if (every_) return step - last_step_ >= *every_;
    // Replaying 450 steps, or 10 seconds, is a short enough wait.
    const double seconds = seconds_since(last_time_);
    return seconds >= 50 * cost_ && seconds >= (step - last_step_ >= 450 ? 0.1 : 10);
  }

  /// Calls `write`, and measures it. The least of the last four times counts, since a busy machine
  /// makes single writes slow.
  template <class Write>
  void measure(Index step, Write write) {
    const auto start = Clock::now();
    write();
    if (writes_ == 0) costs_.fill(seconds_since(start));
    costs_[writes_++ % costs_.size()] = seconds_since(start);
    cost_ = *std::min_element(costs_.begin(), costs_.end());
    last_step_ = step;
    last_time_ = Clock::now();
  }

 private:
  static double seconds_since(typename Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

  std::optional<Count> every_;
  std::array<double, 4> costs_{};
  std::size_t writes_ = 0;
  double cost_ = 0;
  Index last_step_ = 0;
  typename Clock::time_point last_time_{};
};

}  // namespace traintap::detail
