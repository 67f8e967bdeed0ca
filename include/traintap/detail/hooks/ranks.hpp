#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/state.hpp"

namespace traintap::detail {

/// What callbacks have asked of the run. Among several ranks, a request holds for all of them.
struct Requests {
  bool stop = false;
  bool stop_for_good = false;
  /// Leave out the present step's update.
  bool skip = false;
  /// A callback has replaced a gradient of the present step.
  bool new_gradients = false;
};

/// The processes that share a run, as far as hooks see them. This base is one process alone.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual Index rank() const { return 0; }
  virtual Index ranks() const { return 1; }
  /// A random text that the ranks of one call share, by which their files are known as one run's.
  virtual std::string run_id() const { return {}; }

  /// Every rank's `own`, on every rank. `place` names the call in errors.
  virtual std::vector<State> gather(std::string_view /*place*/, const State& own) { return {own}; }
};

}  // namespace traintap::detail
