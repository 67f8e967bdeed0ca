#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "traintap/detail/data/fields.hpp"
#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/data/source.hpp"
#include "traintap/detail/support/owners.hpp"

// The transformations `map` and `filter`, which treat each row independently. They forward a
// request to shuffle to their source, so rows in memory still get a full permutation.
namespace traintap::detail {

template <class T>
using MapFunction = std::function<void(Batch<T>&)>;

template <class T>
using RowPredicate = std::function<bool(const Batch<T>&, Index row)>;

template <class T>
class MapReader final : public Reader<T> {
 public:
  MapReader(ReaderPointer<T> reader, MapFunction<T> function)
      : reader_(std::move(reader)), function_(std::move(function)) {}

  const Batch<T>* next() override {
    // Release the source's buffers, so that it can refill them without allocating.
    chunk_.fields.clear();
    chunk_.row_ids = {};
    const Batch<T>* original = reader_->next();
    if (original == nullptr) return nullptr;
    chunk_ = *original;
    function_(chunk_);
    const Index rows = check_fields(chunk_, "map");
    if (rows != original->size() || chunk_.row_ids.shape() != Shape{rows}) {
      fail("map: the function got ", original->size(), " rows and left ", rows, ", with ids of ",
           "shape ", chunk_.row_ids.shape(), ". Keep every row, and use filter to drop some.");
    }
    return &chunk_;
  }

 private:
  ReaderPointer<T> reader_;
  MapFunction<T> function_;
  Batch<T> chunk_;
};

template <class T>
Source<T> mapped(Source<T> source, const MapFunction<T>& function) {
  source.open = [open = std::move(source.open), function](const Pass& pass) -> ReaderPointer<T> {
    return make_as<Reader<T>, MapReader<T>>(open(pass), function);
  };
  source.only_arrays = false;
  source.column_names = nullptr;  // the function may move the columns
  if (source.slice) {
    source.slice = [slice = std::move(source.slice), function](Index first, Index count) {
      return mapped<T>(slice(first, count), function);
    };
  }
  return source;
}

template <class T>
class FilterReader final : public Reader<T> {
 public:
  FilterReader(ReaderPointer<T> reader, RowPredicate<T> keep)
      : reader_(std::move(reader)), keep_(std::move(keep)) {}

  const Batch<T>* next() override {
    while (const Batch<T>* original = reader_->next()) {
      places_.clear();
      for (Index row = 0; row < original->size(); ++row) {
        if (keep_(*original, row)) places_.push_back(row);
      }
      if (places_.empty()) continue;
      copy_rows(*original, {.count = std::ssize(places_), .places = places_.data()}, chunk_);
      return &chunk_;
    }
    return nullptr;
  }

 private:
  ReaderPointer<T> reader_;
  RowPredicate<T> keep_;
  std::vector<Index> places_;
  Batch<T> chunk_;
};

template <class T>
Source<T> filtered(Source<T> source, const RowPredicate<T>& keep) {
  source.open = [open = std::move(source.open), keep](const Pass& pass) -> ReaderPointer<T> {
    return make_as<Reader<T>, FilterReader<T>>(open(pass), keep);
  };
  source.only_arrays = false;
  source.slice = nullptr;
  source.rows.reset();
  source.round_rows.reset();
  if (source.chunks != Chunks::kept) source.chunks = Chunks::of_any_size;
  return source;
}

}  // namespace traintap::detail
