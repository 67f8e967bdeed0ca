#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>

#include "traintap/detail/autodiff/recording.hpp"

namespace traintap::detail {

/// Lends recordings to tapes. One that is given back frees all that it holds, but is itself kept
/// for the next tape. So a `Var` needs no reference count: its pointer stays valid for ever, and
/// the generation tells whether its step is over.
template <class T>
class RecordingPool {
 public:
  static Recording<T>* take() {
    lock();
    Recording<T>* spare = first_spare;
    if (spare != nullptr) first_spare = spare->next_spare;
    locked.clear(std::memory_order_release);
    return spare != nullptr ? spare : new Recording<T>();
  }

  static void give_back(Recording<T>* recording) noexcept {
    const std::uint64_t generation = recording->generation + 1;
    std::destroy_at(recording);
    std::construct_at(recording)->generation = generation;
    lock();
    recording->next_spare = first_spare;
    first_spare = recording;
    locked.clear(std::memory_order_release);
  }

 private:
  static void lock() {
    while (locked.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }

  // Neither has a destructor, so a tape may be destroyed as late as the program likes.
  static inline std::atomic_flag locked;
  static inline Recording<T>* first_spare = nullptr;
};

}  // namespace traintap::detail
