#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// A reference-counted handle to bytes, which may be written only while no other handle holds them.
/// That rule lets a training step reuse all its memory, while every tensor that a user keeps stays
/// as it was.
///
/// `std::shared_ptr` would not do, because its `use_count` does not order our writes after another
/// thread's last reads.
class Buffer {
 public:
  /// Vectorised sums depend on alignment, so bit-identical runs need it fixed.
  static constexpr std::size_t alignment = 64;

  Buffer() = default;
  Buffer(const Buffer& other) noexcept : header_(other.header_) {
    if (header_ != nullptr) header_->holders.fetch_add(1, std::memory_order_relaxed);
  }
  Buffer(Buffer&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  // One operator that takes its argument by value would leak: in `buffer = {}`, Clang 16 never
  // destroys the argument.
  Buffer& operator=(const Buffer& other) noexcept {
    if (this != &other) *this = Buffer(other);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    std::swap(header_, taken.header_);
    return *this;
  }
  ~Buffer() {
    if (header_ != nullptr && header_->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      release(header_);
    }
  }

  /// Lets go of the bytes.
  void reset() noexcept {
    if (header_ != nullptr) *this = {};
  }

  template <class T>
  const T* data() const {
    return header_ == nullptr ? nullptr : bytes<T>();
  }

  /// A value that is known to exist. With `data()`, GCC would warn of reading through its null.
  template <class T>
  T at(Index position) const {
    return bytes<T>()[position];
  }

  /// Room for `count` values of unspecified content. It allocates only if the present bytes are too
  /// few or another handle holds them.
  template <class T>
  T* overwrite(Index count) {
    const std::size_t size = to_size(count) * sizeof(T);
    if (!is_sole_holder() || header_->capacity < size) replace(size, 0);
    return bytes<T>();
  }

  /// The first `count` values, to be changed. They are copied first if another handle holds them.
  template <class T>
  T* modify(Index count) {
    if (!is_sole_holder()) replace(to_size(count) * sizeof(T), to_size(count) * sizeof(T));
    return bytes<T>();
  }

 private:
  struct alignas(alignment) Header {
    std::atomic<std::size_t> holders;
    std::size_t capacity;
  };

  explicit Buffer(std::size_t capacity)
      : header_(new(::operator new(sizeof(Header) + capacity, std::align_val_t{alignment}))
                    Header{1, capacity}) {}

  /// Allocates new bytes and copies the first `kept` old ones into them.
  [[gnu::noinline]] void replace(std::size_t capacity, std::size_t kept) {
    Buffer fresh(capacity);
    if (kept > 0) std::memcpy(fresh.bytes<std::byte>(), bytes<std::byte>(), kept);
    *this = std::move(fresh);
  }

  /// If this is inlined, GCC wrongly warns that a second handle's decrement is a use after free.
  [[gnu::noinline]] static void release(Header* header) noexcept {
    ::operator delete(header, std::align_val_t{alignment});
  }

  bool is_sole_holder() const {
    return header_ != nullptr && header_->holders.load(std::memory_order_acquire) == 1;
  }

  template <class T>
  T* bytes() const {
    return static_cast<T*>(static_cast<void*>(header_ + 1));
  }

  Header* header_ = nullptr;
};

}  // namespace traintap::detail
