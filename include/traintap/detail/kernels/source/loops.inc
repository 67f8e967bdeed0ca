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
  if (columns < Pack<T>::width) {  // GCC would not take this test out of the loop
    for (Index row = 0; row < rows; ++row) out[row] = term(row * columns, columns).sum();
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
  constexpr Index most_rows = 64;
  const bool is_short = columns < P::width;
  const Index step = is_short ? most_rows : 1;
  T repeated[most_rows * P::width];
  for (Index first = 0; first < rows; first += step) {
    const Index last = least(first + step, rows);
    for (Index row = first; row < last; ++row)
      P::all(per_row[row]).store(repeated + (row - first) * columns);
    const T* own = repeated;
    const Index end = last * columns;
    Index i = first * columns;
    for (; i + P::width <= end; i += P::width, own += is_short ? P::width : 0)
      value(i, P::width, P::load(own)).store(out + i);
    if (i < end) value(i, end - i, P::load(own, end - i)).store(out + i, end - i);
  }
}

/// gradient · derivative, except that a zero gradient gives zero even with a NaN or an infinity.
template <class T>
[[gnu::always_inline]] inline Pack<T> chained(Pack<T> gradient, Pack<T> derivative) {
  using P = Pack<T>;
  constexpr T least_normal = std::numeric_limits<T>::min();
  return if_less(magnitude(gradient), P::all(least_normal), P::all(0), gradient * derivative);
}
