#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include "traintap/core/batch.hpp"
#include "traintap/detail/kernels/copy_few.hpp"
#include "traintap/detail/support/tensor_access.hpp"

// Copies chosen rows. The ids and all fields go through the same calls, so they stay aligned.
namespace traintap::detail {

/// Selects `count` rows: those whose positions `places` lists or, if it is null, the consecutive
/// rows that start at `first`.
struct RowChoice {
  Index count = 0;
  Index first = 0;
  const Index* places = nullptr;

  /// The position of the i-th chosen row.
  Index operator[](Index i) const { return places != nullptr ? places[i] : first + i; }
};

/// Copies the rows at `places`, which have fewer than `2 * half` numbers. It does so inline,
/// because calling `memmove` would cost more than the copy itself.
template <Index half, class T>
void copy_short_rows(const T* values, Index width, std::span<const Index> places, T* to) {
  if constexpr (half > 0) {
    if (width < half) return copy_short_rows<half / 2>(values, width, places, to);
    for (const Index place : places) {
      copy_few<half>(values + place * width, width, to);
      to += width;
    }
  }
}

/// Starts to fetch a row into the cache. The processor cannot foresee a shuffled row, but fetches
/// the rest of a long one by itself.
template <class T>
[[gnu::always_inline]] inline void prefetch_row([[maybe_unused]] const T* row,
                                                [[maybe_unused]] Index width) {
#if defined(__GNUC__)
  constexpr Index line = 64 / sizeof(T);
  for (Index i = 0; i < std::min(width, 8 * line); i += line) __builtin_prefetch(row + i);
#endif
}

/// `overwrite` for `count` rows of an array of that `shape`. The batch before nearly always had the
/// same shape, and to see that is faster than to make it again.
template <class T>
T* overwrite_rows(Tensor<T>& out, const Shape& shape, Index count) {
  const Shape& before = out.shape();
  bool is_same = before.rank() == shape.rank() && before[0] == count;
  for (Index axis = 1; is_same && axis < shape.rank(); ++axis)
    is_same = before.begin()[axis] == shape.begin()[axis];
  return is_same ? overwrite(out, before) : overwrite(out, shape.with(0, count));
}

/// Fills `out` with the chosen rows of `values`, which is a row-major array of the given `shape`.
template <class T>
void copy_rows(const T* values, const Shape& shape, const RowChoice& rows, Tensor<T>& out) {
  const Index width = shape.elements(1);
  T* target = overwrite_rows(out, shape, rows.count);
  if (rows.places == nullptr) {
    std::copy_n(values + rows.first * width, rows.count * width, target);
  } else if (width < 16) {
    copy_short_rows<8>(values, width, {rows.places, to_size(rows.count)}, target);
  } else {
    constexpr Index ahead = 4;
    for (Index i = 0; i < rows.count; ++i) {
      if (i + ahead < rows.count) prefetch_row(values + rows.places[i + ahead] * width, width);
      std::copy_n(values + rows.places[i] * width, width, target + i * width);
    }
  }
}

/// Fills `out` with the ids of the chosen rows. If no ids are `given`, a row's id is its position.
inline void copy_ids(const Tensor<Index>& given, const RowChoice& rows, Tensor<Index>& out) {
  if (given.size() > 0) return copy_rows(given.data(), given.shape(), rows, out);
  Index* ids = overwrite_rows(out, no_elements, rows.count);
  if (rows.places == nullptr) {
    std::iota(ids, ids + rows.count, rows.first);
  } else {
    std::copy_n(rows.places, rows.count, ids);
  }
}

/// Fills `out` with the chosen rows of every field of `batch`, and with their ids. It reuses the
/// memory of `out`. For a consecutive range, pass `{.count = count, .first = first}`.
template <class T>
void copy_rows(const Batch<T>& batch, const RowChoice& rows, Batch<T>& out) {
  copy_rows(batch.row_ids.data(), batch.row_ids.shape(), rows, out.row_ids);
  out.fields.resize(batch.fields.size());
  for (std::size_t i = 0; i < batch.fields.size(); ++i) {
    const auto& [name, values] = batch.fields[i];
    out.fields[i].name = name;
    copy_rows(values.data(), values.shape(), rows, out.fields[i].values);
  }
}

}  // namespace traintap::detail
