/// `transpose` for a matrix that has fewer rows or columns than a pack has lanes.
template <class T>
void transpose_narrow(const MatrixView<T> in, T* out, Index out_stride) {
  using P = Pack<T>;
  for (Index row = 0; row < in.rows; row += P::width) {
    for (Index column = 0; column < in.columns; column += P::width) {
      const Index rows = least(P::width, in.rows - row);
      const Index columns = least(P::width, in.columns - column);
      P block[P::width];
#pragma GCC unroll 16
      for (Index k = 0; k < P::width; ++k)
        block[k] = k < rows ? P::load(in.at(row + k, column), columns) : P::all(0);
      transpose_packs(block);
#pragma GCC unroll 16
      for (Index k = 0; k < P::width; ++k) {
        if (k < columns) block[k].store(out + (column + k) * out_stride + row, rows);
      }
    }
  }
}

/// Writes the transpose of `in`, whose rows must be contiguous, with `out_stride` between rows.
template <class T>
void transpose(const MatrixView<T> in, T* out, Index out_stride) {
  using P = Pack<T>;
  if (in.rows < P::width || in.columns < P::width) return transpose_narrow(in, out, out_stride);
  for (Index row = 0; row < in.rows; row += P::width) {
    for (Index column = 0; column < in.columns; column += P::width) {
      const Index i = least(row, in.rows - P::width);  // the last block overlaps the one before
      const Index j = least(column, in.columns - P::width);
      P block[P::width];
#pragma GCC unroll 16
      for (Index k = 0; k < P::width; ++k)
        block[k] = P::load(in.data + (i + k) * in.row_stride + j);
      transpose_packs(block);
#pragma GCC unroll 16
      for (Index k = 0; k < P::width; ++k) block[k].store(out + (j + k) * out_stride + i);
    }
  }
}
