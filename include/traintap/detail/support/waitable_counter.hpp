#pragma once

#include <atomic>
#include <cstdint>

#ifdef __MINGW32__
#include <condition_variable>
#include <mutex>
#endif

namespace traintap::detail {

/// A count that threads can sleep on until it rises. With MinGW's GCC 12, `std::atomic::wait` can
/// miss its notification and sleep for ever, so there a condition variable does the waiting.
class WaitableCounter {
 public:
  std::uint32_t value() const { return value_; }

#ifdef __MINGW32__
  void increment() {
    const std::lock_guard lock(mutex_);
    ++value_;
    risen_.notify_all();
  }
  void wait_while(std::uint32_t old) {
    if (value_ != old) return;
    std::unique_lock lock(mutex_);
    risen_.wait(lock, [&] { return value_ != old; });
  }
#else
  void increment() {
    ++value_;
    value_.notify_all();
  }
  void wait_while(std::uint32_t old) { value_.wait(old); }
#endif

 private:
  std::atomic<std::uint32_t> value_ = 0;
#ifdef __MINGW32__
  std::mutex mutex_;
  std::condition_variable risen_;
#endif
};

}  // namespace traintap::detail
