// The loops that kernels are written with. A body is a generic lambda, which serves for whole packs
// and for the single numbers at the end of an array.

/// One number with the interface of a `Pack`.
template <class T>
struct Single {
  static constexpr Index width = 1;

  T raw;

  static Single all(T value) { return {value}; }
  static Single load(const T* from) { return {*from}; }
  void store(T* to) const { *to = raw; }

  Single operator+(Single b) const { return {raw + b.raw}; }
  Single operator-(Single b) const { return {raw - b.raw}; }
  Single operator*(Single b) const { return {raw * b.raw}; }
  Single operator/(Single b) const { return {raw / b.raw}; }
};

/// Rounds as a pack does, so that a result does not depend on its position in an array.
template <class T>
Single<T> multiply_add(Single<T> a, Single<T> b, Single<T> c) {
  if constexpr (fused) return {std::fma(a.raw, b.raw, c.raw)};
  return {a.raw * b.raw + c.raw};
}

template <class T>
Single<T> magnitude(Single<T> a) {
  return {std::abs(a.raw)};
}
template <class T>
Single<T> larger(Single<T> a, Single<T> b) {
  return a.raw < b.raw ? b : a;
}

template <class T>
Single<T> larger_or_nan(Single<T> a, Single<T> b) {
  return is_nan(b.raw) ? b : larger(a, b);
}
template <class T>
Single<T> if_less(Single<T> a, Single<T> b, Single<T> then, Single<T> otherwise) {
  return a.raw < b.raw ? then : otherwise;
}

constexpr Index least(Index a, Index b) { return b < a ? b : a; }

/// Calls `body(P{}, i)` for positions 0 to `count`, with `P` a whole `Pack` while one fits and a
/// `Single` after that. The loop is thus vectorized whatever the compiler would do by itself:
///
///     for_packs<T>(n, [=]<class P>(P, Index i) { P::load(from + i).store(to + i); });
template <class T, class Body>
[[gnu::always_inline]] inline void for_packs(Index count, const Body& body) {
  Index i = 0;
  for (; i + Pack<T>::width <= count; i += Pack<T>::width) body(Pack<T>{}, i);
  for (; i < count; ++i) body(Single<T>{}, i);
}

/// Stores `value(P{}, i)` at each position of `out`, which `value` may read too. The last pack is
/// computed first and overlaps its neighbour, so only an array shorter than a pack goes number by
/// number.
template <class T, class Value>
[[gnu::always_inline]] inline void fill(Index count, T* out, const Value& value) {
  constexpr Index width = Pack<T>::width;
  if (count < width) {
    for (Index i = 0; i < count; ++i) value(Single<T>{}, i).store(out + i);
    return;
  }
  const Pack<T> last = value(Pack<T>{}, count - width);
  for (Index i = 0; i + width < count; i += width) value(Pack<T>{}, i).store(out + i);
  last.store(out + count - width);
}

/// The sum of the packs `term(i, lanes)` that cover `count` positions. A term loads only `lanes`
/// numbers, and must be zero beyond them.
template <class T, class Term>
[[gnu::always_inline]] inline T sum_of(Index count, const Term& term) {
  using P = Pack<T>;
  P totals = P::all(0);
  Index i = 0;
  for (; i + P::width < count; i += P::width) totals = totals + term(i, P::width);
  return (totals + term(i, count - i)).sum();
}

/// `sum_of` for each row of a matrix, where `i` is a position in the whole matrix.
template <class T, class Term>
[[gnu::always_inline]] inline void sum_rows_of(Index rows, Index columns, T* out,
                                               const Term& term) {
  using P = Pack<T>;
  if (columns < P::width) {
    // A partial load is slow on some processors, so a pack runs on into the next rows.
    static constexpr T lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const P width = P::all(static_cast<T>(columns));
    for (Index row = 0; row < rows; ++row) {
      const P terms = term(row * columns, (rows - row) * columns);
      out[row] = if_less(P::load(lane_numbers), width, terms, P::all(0)).sum();
    }
    return;
  }
  for (Index row = 0, at = 0; row < rows; ++row, at += columns)
    out[row] = sum_of<T>(columns, [&](Index i, Index lanes) { return term(at + i, lanes); });
}

/// Stores the pack `value(i, lanes, own)` at each position of a matrix. Each lane of `own` is its
/// row's number in `per_row`. Rows that are shorter than a pack share packs.
template <class T, class Value>
[[gnu::always_inline]] inline void fill_rows(Index rows, Index columns, const T* per_row, T* out,
                                             const Value& value) {
  using P = Pack<T>;
  if (columns >= P::width) {
    for (Index row = 0, end = columns; row < rows; ++row, end += columns) {
      const P own = P::all(per_row[row]);
      const P last = value(end - P::width, P::width, own);  // It overlaps, as in `fill`.
      for (Index i = end - columns; i + P::width < end; i += P::width)
        value(i, P::width, own).store(out + i);
      last.store(out + end - P::width);
    }
    return;
  }
  constexpr Index most_rows = 64;
  T repeated[most_rows * P::width];
  for (Index first = 0; first < rows; first += most_rows) {
    const Index count = least(most_rows, rows - first);
    for (Index row = 0; row < count; ++row)
      P::all(per_row[first + row]).store(repeated + row * columns);
    for (Index i = 0, at = first * columns; i < count * columns; i += P::width, at += P::width) {
      const Index lanes = count * columns - i;
      value(at, lanes, P::load(repeated + i, lanes)).store(out + at, lanes);
    }
  }
}

/// gradient · derivative, except that a zero gradient gives zero even with a NaN or an infinity.
template <class T>
[[gnu::always_inline]] inline Pack<T> chained(Pack<T> gradient, Pack<T> derivative) {
  using P = Pack<T>;
  constexpr T least_normal = std::numeric_limits<T>::min();
  return if_less(magnitude(gradient), P::all(least_normal), P::all(0), gradient * derivative);
}
