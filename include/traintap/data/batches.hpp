#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>

#include "traintap/core/batch.hpp"
#include "traintap/core/count.hpp"

namespace traintap {
namespace detail {
template <class T>
class Reader;
template <class T>
struct Source;
}  // namespace detail

/// The options of `Dataset::batches`.
struct BatchOptions {
  /// The number of rows in a batch. The last batch may have fewer, and is never padded. This and
  /// `drop_remainder` are ignored for a generator with `keep_batches`.
  Count batch_size = 32;
  /// Whether to shuffle. Rows in memory get a full permutation, also under `map`, `filter` and
  /// `repeat`. Streams and windows go through a buffer of 10,000 rows or 64 MiB, whichever is less,
  /// unless `Dataset::shuffle` has set another size. Batches that a generator keeps whole go
  /// through that buffer whole.
  ///
  /// A buffer does not mix a file that is sorted by label and much longer than the buffer. Use
  /// `Dataset::cache` or a larger buffer for such a file.
  bool shuffle = false;
  /// Whether to leave out a last batch that has fewer than `batch_size` rows.
  bool drop_remainder = false;
  /// The seed of the shuffle. The same `seed` and `epoch` always give the same order.
  Count seed = 0;
  /// The number of the epoch. Each one gives another order for the same seed.
  Count epoch = 0;
};

/// One pass over a dataset, which `Dataset::batches` starts. It is independent of all other passes,
/// and may outlive the dataset. Read it with `next` or with a range-based `for`.
template <class T = float>
class Batches {
 public:
  /// An input iterator. It keeps its pass alive, and advancing it advances the pass.
  class Iterator {
   public:
    /// A pass can be read only once, from front to back.
    using iterator_category = std::input_iterator_tag;
    /// The iterator gives batches.
    using value_type = Batch<T>;
    /// The type of a distance between iterators.
    using difference_type = std::ptrdiff_t;
    /// The result of `operator->`.
    using pointer = const Batch<T>*;
    /// The result of `operator*`.
    using reference = const Batch<T>&;

    /// The end of any pass.
    Iterator() = default;
    /// `Batches::begin` calls this constructor, which is not part of the stable API.
    explicit Iterator(std::shared_ptr<detail::Reader<T>> reader);

    /// The current batch, which is valid until the pass advances.
    reference operator*() const { return *batch_; }
    /// Points to the current batch.
    pointer operator->() const { return batch_; }
    /// Reads the next batch.
    Iterator& operator++();
    /// Reads the next batch.
    void operator++(int) { ++*this; }
    /// Whether both are at the same batch of one pass, or both at the end.
    bool operator==(const Iterator& other) const { return batch_ == other.batch_; }

   private:
    std::shared_ptr<detail::Reader<T>> reader_;
    pointer batch_ = nullptr;
  };

  /// `Dataset::batches` calls this constructor, which is not part of the stable API.
  Batches(const detail::Source<T>& source, const BatchOptions& options);
  /// A pass can be moved, but not copied.
  Batches(Batches&&) noexcept = default;
  Batches& operator=(Batches&&) noexcept = default;
  ~Batches() = default;

  /// The next batch, or null at the end. The batch is valid until the next call, which reuses its
  /// memory unless you have kept a copy of the batch or of its tensors.
  const Batch<T>* next();

  /// The number of batches in the whole pass, if it is known without reading them.
  std::optional<Index> count() const { return count_; }

  /// Reads the next batch and returns an iterator to it. The pass continues; it does not restart.
  Iterator begin() { return Iterator(reader_); }
  /// What an iterator equals once the pass has ended.
  Iterator end() { return {}; }

 private:
  std::shared_ptr<detail::Reader<T>> reader_;
  std::optional<Index> count_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/batches-inl.hpp"
#endif
