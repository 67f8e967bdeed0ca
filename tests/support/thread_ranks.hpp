#pragma once

#include <traintap/core/communicator.hpp>
#include <traintap/detail/support/waitable_counter.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace support {

/// As `std::barrier`, which can sleep for ever with MinGW's GCC 12.
class Barrier {
 public:
  explicit Barrier(int threads) : threads_(threads) {}

  void arrive_and_wait() {
    const auto round = rounds_.value();
    if (++arrived_ < threads_) return rounds_.wait_while(round);
    arrived_ = 0;
    rounds_.increment();
  }

 private:
  int threads_;
  std::atomic<int> arrived_ = 0;
  traintap::detail::WaitableCounter rounds_;
};

/// One of the ranks of a job whose ranks are threads of this process.
class ThreadRank final : public traintap::Communicator {
 public:
  /// Where each rank leaves a view of its bytes for the others to read.
  struct Exchange {
    explicit Exchange(int ranks) : offered(ranks), barrier(ranks) {}

    std::vector<std::span<const std::byte>> offered;
    Barrier barrier;
  };

  ThreadRank(Exchange& exchange, int rank) : exchange_(exchange), rank_(rank) {}

  traintap::Index rank() const override { return rank_; }
  traintap::Index ranks() const override { return std::ssize(exchange_.offered); }

  void sum(std::span<float> values) override { add_up(values); }
  void sum(std::span<double> values) override { add_up(values); }

  void gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    offer(own, [&] {
      auto out = all.begin();
      for (const auto& bytes : exchange_.offered) out = std::copy(bytes.begin(), bytes.end(), out);
    });
  }

  void broadcast(std::span<std::byte> bytes, traintap::Index from) override {
    offer(bytes, [&] {
      if (from != rank_) std::ranges::copy(exchange_.offered[from], bytes.begin());
    });
  }

 private:
  template <class Read>
  void offer(std::span<const std::byte> own, Read read) {
    exchange_.offered[rank_] = own;
    exchange_.barrier.arrive_and_wait();
    read();
    exchange_.barrier.arrive_and_wait();
  }

  template <class T>
  void add_up(std::span<T> values) {
    std::vector<T> all(values.size() * exchange_.offered.size());
    gather(std::as_bytes(values), std::as_writable_bytes(std::span(all)));
    std::fill(values.begin(), values.end(), T(0));
    for (std::size_t i = 0; i < all.size(); ++i) values[i % values.size()] += all[i];
  }

  Exchange& exchange_;
  int rank_;
};

/// Runs `job(communicator)` on `ranks` threads, and returns each rank's exception message, or "".
/// Catch2's assertions are not thread-safe, so a job stores what it finds and the test checks that.
template <class Job>
std::vector<std::string> on_thread_ranks(int ranks, Job job) {
  ThreadRank::Exchange exchange(ranks);
  std::vector<std::string> errors(ranks);
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      ThreadRank communicator(exchange, rank);
      try {
        job(communicator);
      } catch (const std::exception& error) {
        errors[rank] = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return errors;
}

}  // namespace support
