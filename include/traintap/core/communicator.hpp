#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/communicator_status.hpp"

namespace traintap {

/// The interface through which the processes of one job, called ranks, exchange data. `Mpi`
/// implements it, and describes how training on several ranks works. Subclass it to use another
/// transport.
///
/// All ranks make the same calls in the same order and with the same sizes. Each call blocks until
/// its result is there.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  /// This process's number, from 0.
  virtual Index rank() const = 0;
  /// The number of processes in the job.
  virtual Index ranks() const = 0;

  /// Replaces each value by its sum over the ranks, with the same bits on all of them.
  virtual void sum(std::span<float> values) = 0;
  /// Replaces each value by its sum over the ranks, as for `float`.
  virtual void sum(std::span<double> values) = 0;
  /// Fills `all` with the `own` bytes of every rank, in the order of the ranks. Each rank gives
  /// only a few bytes.
  virtual void gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;
  /// Replaces `bytes` by those of rank `from`.
  virtual void broadcast(std::span<std::byte> bytes, Index from) = 0;

 private:
  friend detail::CommunicatorStatus;

  detail::CommunicatorStatus status_;
};

/// The type of the option `communicator`. It is empty, or borrows a communicator that outlives the
/// call.
using OptionalCommunicator = std::optional<std::reference_wrapper<Communicator>>;

}  // namespace traintap
