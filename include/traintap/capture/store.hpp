#pragma once

#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/capture/filter.hpp"
#include "traintap/capture/snapshot.hpp"
#include "traintap/core/count.hpp"
#include "traintap/core/history.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/capture/result_array.hpp"
#include "traintap/detail/support/boxed.hpp"

namespace traintap {

namespace detail {
struct Archive;
}

template <class T>
class Collector;

/// The batches that a `Collector` has captured, in the order in which they ran. They are in memory
/// or in a directory. Read them one at a time as snapshots, or join a value across batches into one
/// array.
///
/// ```cpp
/// const tt::Store<> store = tt::Store<>::load("capture");
/// for (const tt::Snapshot<>& batch : store) std::cout << batch.loss() << '\n';
///
/// const xt::xarray<float> as_trained = store.concat("y_true", {.epoch = 0});
/// const xt::xarray<float> in_row_order = store.by_row("y_pred", {.epoch = 1});
/// const xt::xarray<float> losses_of_row_3 = store.row_history("sample_loss", 3);
/// ```
///
/// Whatever a store returns is a copy that outlives it.
///
/// A query by name covers the batches that pass its `Filter` and have that name. It is an error if
/// there are none, or if the store has dropped a batch that the filter covers. It is also an error
/// if their shapes cannot be joined; read such batches one at a time.
template <class T = float>
class Store {
 public:
  class Iterator;

  /// An empty store in memory.
  Store();
  /// A copy is independent of the original, and a move leaves the original empty.
  Store(const Store& other);
  Store& operator=(const Store& other);
  Store(Store&& other) noexcept;
  Store& operator=(Store&& other) noexcept;
  ~Store();

  /// Opens a capture directory, even while a run is adding to it. The store has the batches that
  /// are there now. They stay on disk, and each query reads only what it needs.
  ///
  /// The captures of several ranks are merged in memory, and all of them must be present. To leave
  /// one rank's capture on disk, load its subdirectory.
  ///
  /// A capture of the other scalar type is an error; `inspect_run` says which type it has. A
  /// damaged capture is an error too, either now or in the query that reads the damaged tensor.
  /// Load a capture again after its run was resumed, because that rewrites the batches after the
  /// checkpoint.
  static Store load(const std::filesystem::path& directory);

  /// Writes the store as a capture directory. A directory that already holds a capture is an error.
  void save(const std::filesystem::path& directory) const;

  /// Joins the parts of one run, such as those of its ranks, into one store in memory.
  ///
  /// Batches of the same phase, epoch, step and batch are joined along their first axis, in the
  /// order given. Their losses are averaged by rows, unless each has the whole batch's, as under a
  /// mask. Weights, their gradients and other scalars are taken from the first part.
  static Store merge(const std::vector<Store>& parts);

  /// The number of batches.
  Index size() const;
  /// Whether there are no batches.
  bool empty() const { return size() == 0; }
  /// The number of batches that the store has lost. They were dropped to stay within
  /// `CollectorOptions::max_bytes`, or were in the memory of the process before a resumed run.
  Index dropped() const;
  /// The memory in use, with bookkeeping and spare room. It is 0 for a directory.
  Index bytes() const;

  /// The seed, the model and the options of the latest `fit` that added to the store, as texts by
  /// name. It is empty for other loops, and for a capture of traintap 0.1.0.
  State setup() const;

  /// The history of that `fit`. It is empty until the run has ended, and a directory leaves out a
  /// history of more than 200,000 numbers.
  History history() const;

  /// The batch at `position`, counted from the oldest that is kept. A position outside the store is
  /// an error.
  Snapshot<T> operator[](Count position) const;
  /// The batch at `position`, with only the tensors that `names` select, which saves copying the
  /// others. A `*` stands for any text.
  Snapshot<T> snapshot(Count position, const std::vector<std::string>& names) const;

  /// The oldest batch, so that a loop can go over the store.
  Iterator begin() const { return {this, 0}; }
  /// The position after the newest batch.
  Iterator end() const { return {this, size()}; }

  /// The positions of the batches that pass the filter.
  std::vector<Index> select(const Filter& filter = {}) const;

  /// The positions of the batches that pass the filter and hold the row `id`.
  std::vector<Index> select_row(Count id, const Filter& filter = {}) const;

  /// The names in the batches that pass the filter, in the order of their first appearance.
  std::vector<std::string> names(const Filter& filter = {}) const;

  /// The row ids of the batches that pass the filter, in shape (rows). They line up with the rows
  /// of `concat`.
  [[gnu::always_inline]] xt::xarray<Index> row_ids(const Filter& filter = {}) const {
    return detail::result_array<Index>([&](const auto& out) { read_row_ids(filter, out); });
  }

  /// Joins the tensors along their first axis in the order in which they ran, in shape (rows, ...).
  /// Scalars give shape (batches).
  [[gnu::always_inline]] xt::xarray<T> concat(std::string_view name,
                                              const Filter& filter = {}) const {
    return detail::result_array<T>([&](const auto& out) { read_concat(name, filter, out); });
  }

  /// Joins the tensors along a new first axis, in shape (batches, ...). This suits weights and
  /// their gradients.
  [[gnu::always_inline]] xt::xarray<T> stack(std::string_view name,
                                             const Filter& filter = {}) const {
    return detail::result_array<T>([&](const auto& out) { read_stack(name, filter, out); });
  }

  /// Joins the tensors as `concat` does, but sorts the rows by their ids, which undoes shuffling. A
  /// repeated id is an error, so filter for one epoch and phase.
  [[gnu::always_inline]] xt::xarray<T> by_row(std::string_view name,
                                              const Filter& filter = {}) const {
    return detail::result_array<T>([&](const auto& out) { read_by_row(name, filter, out); });
  }

  /// The values of the row `id` each time that it was seen, in shape (times, ...).
  [[gnu::always_inline]] xt::xarray<T> row_history(std::string_view name, Count id,
                                                   const Filter& filter = {}) const {
    return detail::result_array<T>([&](const auto& out) { read_history(name, id, filter, out); });
  }

  /// An input iterator that returns each snapshot by value. It refers to its store.
  class Iterator {
   public:
    /// It can be read only in one pass.
    using iterator_category = std::input_iterator_tag;
    /// One batch.
    using value_type = Snapshot<T>;
    /// A distance in batches.
    using difference_type = Index;
    /// There is none, since snapshots are returned by value.
    using pointer = void;
    /// A snapshot by value.
    using reference = Snapshot<T>;

    Iterator() = default;
    /// Only the store makes iterators.
    Iterator(const Store* store, Index position) : store_(store), position_(position) {}

    /// Reads the batch.
    Snapshot<T> operator*() const { return (*store_)[position_]; }
    /// Moves to the next batch.
    Iterator& operator++() { return *this = {store_, position_ + 1}; }
    /// Moves to the next batch, and returns the old position.
    Iterator operator++(int) { return {store_, position_++}; }
    /// Whether both are at the same position of the same store.
    friend bool operator==(const Iterator&, const Iterator&) = default;

   private:
    const Store* store_ = nullptr;
    Index position_ = 0;
  };

 private:
  friend Collector<T>;
  using Allocate = detail::AllocateResult<T>;

  explicit Store(detail::Archive&& archive);

  void read_row_ids(const Filter& filter, const detail::AllocateResult<Index>& out) const;
  void read_concat(std::string_view name, const Filter& filter, const Allocate& out) const;
  void read_stack(std::string_view name, const Filter& filter, const Allocate& out) const;
  void read_by_row(std::string_view name, const Filter& filter, const Allocate& out) const;
  void read_history(std::string_view name, Index id, const Filter& filter,
                    const Allocate& out) const;

  detail::Boxed<detail::Archive> archive_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/capture/store-inl.hpp"
#endif
