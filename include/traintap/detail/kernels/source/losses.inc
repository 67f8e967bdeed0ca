// The loops of the fused losses. Their arrays have `rows` rows of `columns` numbers.

/// The mean of (a - b)² for each row.
template <class T>
void mean_squared_differences(const T* a, const T* b, Index rows, Index columns, T* out) {
  using P = Pack<T>;
  sum_rows_of(rows, columns, out, [=](Index i, Index lanes) {
    const P difference = P::load(a + i, lanes) - P::load(b + i, lanes);
    return difference * difference;
  });
  for (Index row = 0; row < rows; ++row) out[row] /= static_cast<T>(columns);
}

/// The gradient of that for `a`. A row whose `gradient` is zero gets zeros, whatever it holds.
template <class T>
void squared_differences_gradient(const T* gradient, const T* a, const T* b, Index rows,
                                  Index columns, T* out, bool accumulate) {
  const T factor = 2 / static_cast<T>(columns);
  using P = Pack<T>;
  fill_rows(rows, columns, gradient, out, [=](Index i, Index lanes, P own) {
    return chained(own * P::all(factor), P::load(a + i, lanes) - P::load(b + i, lanes)) +
           (accumulate ? P::load(out + i, lanes) : P::all(0));
  });
}

/// What a cross-entropy needs of each row of the targets `y`, the logits `z` and `p` = softmax(z):
/// max z, max p, Σ y, and Σ y · (max z - z).
template <class T>
void crossentropy_terms(const T* y, const T* z, const T* p, Index rows, Index columns, T* max_z,
                        T* max_p, T* target_sums, T* distances) {
  for (Index row = 0; row < rows; ++row, y += columns, z += columns, p += columns) {
    const T peak = max_z[row] = largest(z, columns);
    max_p[row] = largest(p, columns);
    target_sums[row] = sum_inline(y, columns);
    distances[row] = sum_of<T>(columns, [=](Index i, Index lanes) {
      return Pack<T>::load(y + i, lanes) * (Pack<T>::all(peak) - Pack<T>::load(z + i, lanes));
    });
  }
}

/// The gradient for a cross-entropy's logits, `gradient` · (p · Σ y - y). A row whose gradient is
/// zero gets zeros, whatever it holds.
template <class T>
void crossentropy_gradient(const T* gradient, const T* y, const T* p, const T* target_sums,
                           Index rows, Index columns, T* out, bool accumulate) {
  for (Index row = 0; row < rows; ++row, y += columns, p += columns, out += columns) {
    const T factor = gradient[row];
    const T target_sum = target_sums[row];
    if (factor == 0) {
      for (Index i = 0; !accumulate && i < columns; ++i) out[i] = 0;
      continue;
    }
    fill(columns, out, [=]<class P>(P, Index i) {
      const P derivative = P::load(p + i) * P::all(target_sum) - P::load(y + i);
      return multiply_add(derivative, P::all(factor), accumulate ? P::load(out + i) : P::all(0));
    });
  }
}

/// Multiplies each row of `in` by its `gradient`. A row whose gradient is zero gets zeros.
template <class T>
void scale_rows(const T* gradient, const T* in, Index rows, Index columns, T* out,
                bool accumulate) {
  using P = Pack<T>;
  fill_rows(rows, columns, gradient, out, [=](Index i, Index lanes, P own) {
    return chained(own, P::load(in + i, lanes)) +
           (accumulate ? P::load(out + i, lanes) : P::all(0));
  });
}

/// l1 · Σ|w| + l2 · Σw²
template <class T>
T weight_penalty(const T* w, Index count, T l1, T l2) {
  using P = Pack<T>;
  return sum_of<T>(count, [=](Index i, Index lanes) {
    const P size = magnitude(P::load(w + i, lanes));
    return size * multiply_add(size, P::all(l2), P::all(l1));
  });
}
