#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/data/shuffle.hpp"
#include "traintap/detail/support/owners.hpp"

// The transformations that make a dataset shorter or longer.
namespace traintap::detail {

inline constexpr Index all_rows = std::numeric_limits<Index>::max();

/// Skips `first` rows and returns at most `count` rows. It reads no chunk beyond those.
template <class T>
class RangeReader final : public Reader<T> {
 public:
  RangeReader(ReaderPointer<T> reader, Index first, Index count)
      : reader_(std::move(reader)), to_skip_(first), to_return_(count) {}

  const Batch<T>* next() override {
    while (to_return_ > 0) {
      const Batch<T>* original = reader_->next();
      if (original == nullptr) break;
      const Index first = std::min(to_skip_, original->size());
      const Index count = std::min(to_return_, original->size() - first);
      to_skip_ -= first;
      to_return_ -= count;
      if (count == original->size()) return original;
      if (count == 0) continue;
      copy_rows(*original, {count, first}, chunk_);
      return &chunk_;
    }
    return nullptr;
  }

 private:
  ReaderPointer<T> reader_;
  Index to_skip_;
  Index to_return_;
  Batch<T> chunk_;
};

/// Implements `take` and `skip`. The rows are chosen before a pass shuffles them, so they are the
/// same in every epoch.
template <class T>
Source<T> row_range(Source<T> source, Index first, Index count) {
  source.forget_rounds();
  if (source.rows) {
    const Index skipped = std::min(first, *source.rows);
    source.rows = std::min(count, *source.rows - skipped);
    if (source.slice) {
      Source<T> result = source.slice(skipped, *source.rows);
      result.rounds = source.rounds;
      result.column_names = source.column_names;
      return result;
    }
  } else if (source.endless && count != all_rows) {
    source.rows = count;
    source.endless = false;
  }
  source.open = [open = std::move(source.open), first,
                 count](const Pass& pass) -> ReaderPointer<T> {
    return make_as<Reader<T>, RangeReader<T>>(open(pass), first, count);
  };
  return as_stream(std::move(source));
}

/// Opens the source anew for each round, so each round is shuffled differently.
template <class T>
class RepeatReader final : public Reader<T> {
 public:
  RepeatReader(Source<T> source, const Pass& pass, Index rounds)
      : source_(std::move(source)), pass_(pass), rounds_(rounds) {}

  const Batch<T>* next() override {
    if (const Batch<T>* chunk = reader_ ? reader_->next() : nullptr) return chunk;
    if (round_ == rounds_) return nullptr;
    Pass pass = pass_;
    pass.random = pass_.random.fork(round_++);
    reader_.reset();
    reader_ = source_.open(pass);
    const Batch<T>* chunk = reader_->next();
    if (chunk == nullptr) round_ = rounds_;  // a used-up stream must end the pass, not hang it
    return chunk;
  }

 private:
  Source<T> source_;
  Pass pass_;
  Index rounds_;
  Index round_ = 0;
  ReaderPointer<T> reader_;
};

/// Repeats the source `rounds` times, or without end if `rounds` is empty.
template <class T>
Source<T> repeated(const Source<T>& source, std::optional<Index> rounds) {
  if (!source.rereadable) {
    fail("repeat: this dataset can be read only once. Call cache() first, or give from_generator ",
         "a function that makes a new generator for each pass.");
  }
  Source<T> result{.open = [=](const Pass& pass) -> ReaderPointer<T> {
    return make_as<Reader<T>, RepeatReader<T>>(source, pass, rounds.value_or(all_rows));
  }};
  if (source.chunks == Chunks::kept) result.chunks = Chunks::kept;
  result.only_arrays = source.only_arrays;
  result.padding = source.padding;
  result.column_names = source.column_names;
  result.endless = source.endless || !rounds;
  const auto times_rounds = [&](std::optional<Index> count) {
    const bool known = count && rounds && *count <= all_rows / *rounds;
    return known ? std::optional(*count * *rounds) : std::nullopt;
  };
  result.rows = times_rounds(source.rows);
  result.rounds = times_rounds(source.rounds);
  result.round_rows = source.distinct_rows();
  return result;
}

}  // namespace traintap::detail
