#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace traintap::detail {

/// What a search for a position gives when there is none. It is above every real position.
inline constexpr std::size_t no_position = std::numeric_limits<std::size_t>::max();

inline std::size_t text_hash(std::string_view text) { return std::hash<std::string_view>{}(text); }

/// `a == b`. A step compares a dozen short keys, for which a call of `memcmp` would be most of the
/// cost.
[[gnu::always_inline]] inline bool same_key(std::string_view a, std::string_view b) {
  const std::size_t size = b.size();
  if (a.size() != size) return false;
  if (size < 4 || size > 16) return size == 1 ? a[0] == b[0] : a == b;
  const char* x = a.data();
  const char* y = b.data();
  if (size < 8) return std::memcmp(x, y, 4) == 0 && std::memcmp(x + size - 4, y + size - 4, 4) == 0;
  return std::memcmp(x, y, 8) == 0 && std::memcmp(x + size - 8, y + size - 8, 8) == 0;
}

/// Lets an address serve as a key. The key is the bytes of the pointer itself.
class AddressKey {
 public:
  explicit AddressKey(const void* address) : address_(address) {}
  operator std::string_view() const {
    return {reinterpret_cast<const char*>(&address_), sizeof address_};
  }

 private:
  const void* address_;
};

/// A list of distinct keys, with a hash table to find a key's position. The table is a plain
/// vector, because every program compiles this and `std::unordered_map` is slow to compile.
class KeyIndex {
 public:
  std::size_t size() const { return keys_.size(); }
  std::string_view operator[](std::size_t position) const { return keys_[position]; }

  /// The position of `key` if it is among the first `count` keys, and else `no_position`.
  std::size_t find(std::string_view key, std::size_t count) const {
    if (count <= few) {
      for (std::size_t i = 0; i < count; ++i) {
        if (same_key(keys_[i], key)) return i;
      }
      return no_position;
    }
    const std::size_t position = buckets_[bucket_of(key)];
    return position < count ? position : no_position;
  }
  std::size_t find(std::string_view key) const { return find(key, size()); }

  /// Appends a key that is not in the list yet.
  [[gnu::noinline]] void add(std::string_view key) {
    if (size() >= few && 2 * size() >= buckets_.size()) grow_table();
    keys_.emplace_back(key);
    if (!buckets_.empty()) buckets_[bucket_of(keys_.back())] = size() - 1;
  }

  /// Keeps only the first `count` keys.
  void truncate(std::size_t count) {
    // The newest key goes first, since no search for an older one passes over its bucket.
    for (; size() > count; keys_.pop_back()) {
      if (!buckets_.empty()) buckets_[bucket_of(keys_.back())] = no_position;
    }
  }

 private:
  /// Up to this many keys, comparing them all is quicker than hashing one.
  static constexpr std::size_t few = 8;

  /// The bucket that holds the position of `key`, or else the free one where it belongs.
  std::size_t bucket_of(std::string_view key) const {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = text_hash(key) & mask;
    while (buckets_[bucket] != no_position && keys_[buckets_[bucket]] != key) {
      bucket = (bucket + 1) & mask;
    }
    return bucket;
  }

  [[gnu::cold]] void grow_table() {
    buckets_ = std::vector<std::size_t>(std::bit_ceil(4 * size()), no_position);
    for (std::size_t i = 0; i < size(); ++i) buckets_[bucket_of(keys_[i])] = i;
  }

  std::vector<std::string> keys_;
  /// Positions in `keys_`. The size is zero or a power of two, and at most half are in use.
  std::vector<std::size_t> buckets_;
};

}  // namespace traintap::detail
