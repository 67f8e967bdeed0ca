#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "traintap/core/batch.hpp"
#include "traintap/core/random.hpp"
#include "traintap/core/state.hpp"

// A `Dataset` is a handle to a `Source`, which never changes. Each pass over the data opens a chain
// of `Reader`s, one for each transformation of the dataset, and they hold all the state of that
// pass.
namespace traintap::detail {

/// Produces the rows of one pass, a chunk at a time.
template <class T>
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  /// Returns a chunk of at least one row, which is valid until the next call. At the end it returns
  /// null, and so does every later call.
  virtual const Batch<T>* next() = 0;
};

template <class T>
using ReaderPointer = std::unique_ptr<Reader<T>>;

/// The settings with which one pass is opened.
struct Pass {
  Index batch_size = 32;
  bool shuffle = false;
  /// The size of a stream's shuffle buffer, if `Dataset::shuffle` has set one.
  std::optional<Index> buffer_rows{};
  Random random{};
};

/// How a source's chunks relate to the batches that the user gets.
enum class Chunks {
  /// The chunks must be cut and joined into batches.
  of_any_size,
  /// Every chunk except the last already has the pass's batch size.
  of_batch_size,
  /// Each chunk is one batch, and is never cut or joined.
  kept
};

/// How to read a dataset, and what is known about it without reading it.
template <class T>
struct Source {
  /// Starts a pass.
  std::function<ReaderPointer<T>(const Pass&)> open{};
  /// Returns the `count` rows that start at `first`. It is set only for rows in memory.
  std::function<Source(Index first, Index count)> slice{};
  /// The number of rows in a pass, if it is known.
  std::optional<Index> rows{};
  Chunks chunks = Chunks::of_any_size;
  bool rereadable = true;
  bool endless = false;
  /// How often each row appears in a pass. It is empty if the rows repeat without end, or if a
  /// later transformation kept only part of the repetitions.
  std::optional<Index> rounds = 1;
  /// If the rows repeat, the number of rows in one round.
  std::optional<Index> round_rows{};
  /// True if a pass only reads arrays in memory, so that an extra one has no effect.
  bool only_arrays = false;
  /// If rows may differ in their number of steps, the number that pads the shorter ones.
  std::optional<double> padding{};
  /// The table's column names, in the form that `column_names_in` reads, or null.
  std::shared_ptr<const State> column_names{};

  std::optional<Index> distinct_rows() const { return rounds == 1 ? rows : round_rows; }

  /// Called by a transformation after which repeated rows no longer appear equally often.
  void forget_rounds() {
    if (rounds != 1) rounds = round_rows = std::nullopt;
  }
};

}  // namespace traintap::detail
