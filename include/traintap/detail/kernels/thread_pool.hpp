#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/kernels/selection.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/waitable_counter.hpp"

namespace traintap::detail {

/// While it lives, the fused operations that this thread runs may use `count` threads.
///
/// A step hands over a dozen jobs of tens of microseconds, about what waking a sleeping thread
/// takes. So unlike a general pool, this one has no queue, and its workers stay awake between the
/// jobs of a step. They start with the first job, which a small model never has.
class ThreadPool {
 public:
  static constexpr Index most = 256;

  explicit ThreadPool(Index count)
      : count_(require_between("options", "threads", count, 1, most)), outer_(current()) {
    current() = this;
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    current() = outer_;
    if (workers_.empty()) return;
    announce({});
    for (std::thread& worker : workers_) worker.join();
  }

  /// The number of threads that `parallel_for` may use when this thread calls it.
  static Index available() { return current() == nullptr ? 1 : current()->count_; }

  /// Runs `part(0)` here and the others, up to `parts`, on the workers.
  template <class Part>
  static void run(Index parts, const Part& part) {
    current()->run({&part, [](const void* f, Index i) { (*static_cast<const Part*>(f))(i); }, parts,
                    KernelSelection::current()});
  }

 private:
  /// A job without a function makes the workers quit.
  struct Job {
    const void* function = nullptr;
    void (*call)(const void*, Index) = nullptr;
    Index parts = 0;
    /// The kernels of the thread that has the job done.
    int kernels = 0;
  };

  static ThreadPool*& current() {
    static thread_local ThreadPool* threads = nullptr;
    return threads;
  }

  void run(const Job& job) {
    if (!std::exchange(started_, true)) start_workers();
    current() = nullptr;  // a part must not split again
    announce(job);
    job.call(job.function, 0);
    for (Index i = std::ssize(workers_) + 1; i < job.parts; ++i) job.call(job.function, i);
    while (unfinished_.load(std::memory_order_acquire) > 0) std::this_thread::yield();
    current() = this;
  }

  /// This may run in the middle of an update, so it must not throw. If the system refuses to start
  /// a worker, the calling thread does that worker's part.
  void start_workers() noexcept {
    try {
      for (Index part = 1; part < count_; ++part)
        workers_.emplace_back([this, part] { work(part); });
    } catch (const std::exception&) {
      return;
    }
  }

  void announce(const Job& job) {
    job_ = job;
    unfinished_.store(std::ssize(workers_), std::memory_order_relaxed);
    announced_.increment();
  }

  void work(Index part) {
    constexpr int patience = 2000;  // yields, which take about a millisecond in all
    for (std::uint32_t done = 0;; ++done) {
      for (int i = 0; i < patience && announced_.value() == done; ++i) std::this_thread::yield();
      announced_.wait_while(done);
      if (job_.function == nullptr) return;
      const KernelSelection kernels(job_.kernels);
      if (part < job_.parts) job_.call(job_.function, part);
      unfinished_.fetch_sub(1, std::memory_order_release);
    }
  }

  Index count_;
  ThreadPool* outer_;
  bool started_ = false;
  std::vector<std::thread> workers_;
  Job job_;
  WaitableCounter announced_;
  std::atomic<Index> unfinished_ = 0;
};

/// Divides a range into a part for each thread, and each part into a half and two quarters. A
/// thread takes its own pieces first, as their data is in its cache, and then those that slower
/// threads have not yet begun.
class WorkRanges {
 public:
  WorkRanges(Index count, Index parts) : count_(count), parts_(parts) {}

  Index size() const { return 3 * parts_; }

  /// The piece that `part` tries at this turn; empty if another thread has it.
  std::pair<Index, Index> claim(Index part, Index turn) {
    const Index owner = (part + turn / 3) % parts_;
    const Index piece = owner == part ? turn % 3 : 2 - turn % 3;
    if (taken_[to_size(3 * owner + piece)].exchange(true, std::memory_order_relaxed)) return {};
    const auto edge = [&](Index quarter) { return count_ * (4 * owner + quarter) / (4 * parts_); };
    return {edge(piece == 0 ? 0 : piece + 1), edge(piece + 2)};
  }

 private:
  Index count_;
  Index parts_;
  std::array<std::atomic<bool>, 3 * ThreadPool::most> taken_{};
};

/// Calls `body(first, last, part)` on ranges that cover 0 to `count`, on several threads if that is
/// worth it. `cost` is the work of one item, in multiply-adds. `part` is below
/// `ThreadPool::available()`, and differs between calls that run at the same time. The body must
/// not throw.
template <class Body>
void parallel_for(Index count, Index cost, const Body& body) {
  constexpr Index least_work = Index{1} << 18;  // several times the cost of handing it over
  const Index parts = std::min({ThreadPool::available(), count, count * cost / least_work});
  if (parts <= 1) return body(Index{0}, count, Index{0});
  WorkRanges ranges(count, parts);
  ThreadPool::run(parts, [&](Index part) {
    for (Index turn = 0; turn < ranges.size(); ++turn) {
      const auto [first, last] = ranges.claim(part, turn);
      if (first < last) body(first, last, part);
    }
  });
}

}  // namespace traintap::detail
