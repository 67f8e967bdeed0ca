// Simple loops over plain memory. `out` may be `in`.

template <class T>
void relu(const T* in, Index count, T* out) {
  fill(count, out, [=]<class P>(P, Index i) { return larger(P::load(in + i), P::all(0)); });
}

/// The gradient for a relu's input, from its `result` and the `gradient` for that result.
template <class T>
void relu_gradient(const T* gradient, const T* result, Index count, T* out) {
  fill(count, out, [=]<class P>(P, Index i) {
    return if_less(P::all(0), P::load(result + i), P::load(gradient + i), P::all(0));
  });
}

/// Puts `filler` wherever `real` is 0.
template <class T>
void replace_padding(const T* real, Index count, T filler, T* out) {
  fill(count, out, [=]<class P>(P, Index i) {
    return if_less(P::all(0), P::load(real + i), P::load(out + i), P::all(filler));
  });
}

/// out += in
template <class T>
void add(const T* in, Index count, T* out) {
  fill(count, out, [=]<class P>(P, Index i) { return P::load(out + i) + P::load(in + i); });
}

/// out = in · factor + shift
template <class T>
void scale(const T* in, Index count, T factor, T shift, T* out) {
  fill(count, out, [=]<class P>(P, Index i) {
    return multiply_add(P::load(in + i), P::all(factor), P::all(shift));
  });
}

/// out = out · keep + in · factor
template <class T>
void blend(const T* in, Index count, T factor, T keep, T* out) {
  fill(count, out, [=]<class P>(P, Index i) {
    return multiply_add(P::load(in + i), P::all(factor), P::load(out + i) * P::all(keep));
  });
}

/// out = a · b for each element, or out += a · b.
template <class T>
void multiply_elements(const T* a, const T* b, Index count, T* out, bool accumulate) {
  fill(count, out, [=]<class P>(P, Index i) {
    return accumulate ? multiply_add(P::load(a + i), P::load(b + i), P::load(out + i))
                      : P::load(a + i) * P::load(b + i);
  });
}

/// Repeats each of the `rows` numbers `columns` times.
template <class T>
void repeat_each(const T* in, Index rows, Index columns, T* out) {
  fill_rows(rows, columns, in, out, [](Index, Index, Pack<T> own) { return own; });
}

/// out += the sum of the rows of `in`
template <class T>
void add_rows(const T* in, Index rows, Index columns, T* out) {
  using P = Pack<T>;
  constexpr Index block = 32;  // rows that stay in the cache while a column is summed
  for (Index first = 0; first < rows; first += block) {
    const Index count = least(block, rows - first);
    for (Index i = 0; i < columns; i += P::width) {
      const Index lanes = columns - i;
      const T* from = in + first * columns + i;
      const Index room = (rows - first) * columns - i;  // A pack may run on into the next rows.
      const auto load = [=](Index at) { return P::load(from + at, room - at); };
      P even = P::all(0);
      P odd = count % 2 == 1 ? load((count - 1) * columns) : even;
      for (Index row = 1; row < count; row += 2) {
        even = even + load((row - 1) * columns);
        odd = odd + load(row * columns);
      }
      (even + odd + P::load(out + i, lanes)).store(out + i, lanes);
    }
  }
}

template <class T>
[[gnu::always_inline]] inline T sum_inline(const T* in, Index count) {
  return sum_of<T>(count, [=](Index i, Index lanes) { return Pack<T>::load(in + i, lanes); });
}

template <class T>
T sum(const T* in, Index count) {
  return sum_inline(in, count);
}

/// The sum of each row.
template <class T>
void row_sums(const T* in, Index rows, Index columns, T* out) {
  sum_rows_of(rows, columns, out,
              [=](Index i, Index lanes) { return Pack<T>::load(in + i, lanes); });
}

template <class T>
T dot(const T* a, const T* b, Index count) {
  using P = Pack<T>;
  const auto term = [=](Index i, Index lanes) {
    return P::load(a + i, lanes) * P::load(b + i, lanes);
  };
  // Four packs at a time, so that fewer additions wait for each other.
  P totals = P::all(0);
  Index at = 0;
  for (constexpr Index width = P::width; at + 4 * width <= count; at += 4 * width) {
    totals = totals + ((term(at, width) + term(at + width, width)) +
                       (term(at + 2 * width, width) + term(at + 3 * width, width)));
  }
  for (; at < count; at += P::width) totals = totals + term(at, count - at);
  return totals.sum();
}

/// The largest of `count` values, of which there must be at least one. It may ignore a NaN.
template <class T>
[[gnu::always_inline]] inline T largest(const T* in, Index count) {
  constexpr Index width = Pack<T>::width;
  if (count < width) {
    T best = in[0];
    for (Index i = 1; i < count; ++i) best = best < in[i] ? in[i] : best;
    return best;
  }
  auto best = Pack<T>::load(in + count - width);
  for (Index i = 0; i + width < count; i += width) best = larger(best, Pack<T>::load(in + i));
  return best.largest();
}
