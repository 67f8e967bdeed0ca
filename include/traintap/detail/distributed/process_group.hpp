#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/communicator.hpp"
#include "traintap/detail/distributed/state_bytes.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// The data that a rank sends at a barrier, and that it receives combined over all ranks.
struct BarrierMessage {
  /// A flag comes back set if any rank set it.
  std::array<bool, 8> flags{};
  /// Every rank receives rank 0's value.
  double value = 0;
};

/// The communication between the ranks during one call of the Trainer. Every exchange begins with a
/// barrier, at which each sends a status of one fixed size. So a rank that has failed can join the
/// others wherever they are, and ranks that have drifted apart find out instead of waiting for each
/// other.
class ProcessGroup {
 public:
  explicit ProcessGroup(Communicator& communicator)
      : link_(communicator),
        shared_(CommunicatorStatus::of(communicator)),
        rank_(communicator.rank()),
        statuses_(to_size(communicator.ranks())) {
    if (shared_.open_calls++ == 0) shared_.failure.reset();
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() { --shared_.open_calls; }

  Index rank() const { return rank_; }
  Index ranks() const { return std::ssize(statuses_); }

  /// Call this in a `catch` block. The other ranks throw its message at their next barrier.
  void report_failure() {
    try {
      throw;
    } catch (const Error& error) {
      announce(error.message());
    } catch (const std::exception& error) {
      announce(error.what());
    } catch (...) {
      announce("it threw something that is no std::exception.");
    }
  }

  /// Throws on all ranks unless all are at `place`, with the same digest of their `rows`.
  BarrierMessage checked_barrier(std::string_view place, const BarrierMessage& message = {},
                                 std::uint64_t rows = 0) {
    attend(place, {.rows = rows, .message = message});
    BarrierMessage result = statuses_.front().message;
    for (const Status& status : statuses_) {
      for (std::size_t i = 0; i < result.flags.size(); ++i)
        result.flags[i] |= status.message.flags[i];
    }
    return result;
  }

  /// Sums `values` over the ranks. Call it only right after a barrier, with nothing in between that
  /// could throw.
  template <class T>
  void sum(std::vector<T>& values) {
    link_.sum(std::span(values));
  }

  /// Every rank's state, on every rank.
  std::vector<State> gather(std::string_view place, const State& own) {
    const StateWriter writer(own);
    attend(place, {.bytes = std::ssize(writer.bytes())});
    std::vector<std::string> parts = make_room(writer.bytes());
    attend(place, {});  // in case some rank had no room
    fill(parts);
    std::vector<State> all;
    all.reserve(parts.size());
    const char* cut_short = "ranks: a message is cut short. Run one program on all ranks.";
    for (const std::string& part : parts) all.push_back(StateReader(part, cut_short).state());
    return all;
  }

  /// Waits until all ranks are done with the communicator, and makes any other exchange that they
  /// attempt fail.
  static void leave(Communicator& communicator) {
    for (bool all_left = false; !all_left;) {
      try {
        ProcessGroup(communicator).checked_barrier("the end of its program");
        all_left = true;
      } catch (const Error&) {
        if (!CommunicatorStatus::of(communicator).failure) throw;  // the link itself is broken
      }
    }
  }

 private:
  struct Status {
    std::array<char, 32> place{};
    std::uint64_t rows = 0;
    /// The size of the state or the message that follows.
    Index bytes = 0;
    Index failed = 0;
    BarrierMessage message{};
  };

  void attend(std::string_view place, Status own) {
    if (!shared_.failure) {
      place.copy(own.place.data(), own.place.size() - 1);
      exchange(own, "");
    }
    if (shared_.failure) fail(*shared_.failure);
  }

  void announce(const std::string& error) {
    if (!shared_.failure) exchange({.bytes = std::ssize(error), .failed = 1}, error);
  }

  /// All ranks see the same statuses, so they come to the same verdict.
  void exchange(const Status& own, const std::string& error) {
    link_.gather(std::as_bytes(std::span(&own, 1)), std::as_writable_bytes(std::span(statuses_)));
    for (Index rank = 0; rank < ranks(); ++rank) {
      const Status& status = statuses_[to_size(rank)];
      if (status.failed == 0) continue;
      std::string theirs = rank == rank_ ? error : std::string(to_size(status.bytes), ' ');
      link_.broadcast(std::as_writable_bytes(std::span(theirs)), rank);
      shared_.failure = str_cat("rank ", rank, " failed: ", theirs);
      return;
    }
    for (Index rank = 1; rank < ranks() && !shared_.failure; ++rank) compare_with_first(rank);
  }

  void compare_with_first(Index rank) {
    const Status& first = statuses_.front();
    const Status& other = statuses_[to_size(rank)];
    if (other.place != first.place) {
      shared_.failure =
          str_cat("ranks: rank 0 is at ", first.place.data(), ", but rank ", rank, " is at ",
                  other.place.data(), ". All ranks must make the same calls, ",
                  "on data of the same length, with callbacks that gather alike.");
    } else if (other.rows != first.rows) {
      shared_.failure =
          str_cat("ranks: rank ", rank, " read other row ids for this batch than rank ",
                  "0. Give every rank the whole data set, in the same order.");
    }
  }

  std::vector<std::string> make_room(const std::string& own) const {
    std::vector<std::string> parts;
    parts.reserve(statuses_.size());
    for (const Status& status : statuses_) parts.emplace_back(to_size(status.bytes), ' ');
    parts[to_size(rank_)] = own;
    return parts;
  }

  void fill(std::vector<std::string>& parts) {
    for (Index rank = 0; rank < ranks(); ++rank) {
      std::string& part = parts[to_size(rank)];
      if (!part.empty()) link_.broadcast(std::as_writable_bytes(std::span(part)), rank);
    }
  }

  Communicator& link_;
  CommunicatorStatus& shared_;
  Index rank_;
  std::vector<Status> statuses_;
};

}  // namespace traintap::detail
