/// Computes a matrix product in tiles that stay in registers. A panel of `b`, up to three packs
/// wide, meets many rows of `a`, which are read where they lie. A panel's last pack ends where the
/// panel ends, overlapping its neighbour, so that no width needs a loop over single numbers. Each
/// element's terms are added in one fixed order, so the result depends neither on how the work is
/// split nor on the width of a pack.
template <class T>
struct Product {
  using P = Pack<T>;

  static constexpr Index most_width = 3 * P::width;
  // A panel fits a level 1 cache, and a block of `a` takes under half of a level 2.
  static constexpr Index most_depth = 160;
  static constexpr Index block_rows = 264;
  static constexpr Index most_in_place = 26'000 / sizeof(T);

  const MatrixView<T>& a;
  const MatrixView<T>& b;
  const ProductOutput<T>& out;
  /// Room for a panel.
  T* copy;

  // The panel at hand: `depth` rows of `b` from `inner`, and `width` columns from `column`.
  Index inner = 0;
  Index depth = 0;
  Index column = 0;
  Index width = 0;
  const T* panel = nullptr;
  Index panel_stride = 0;

  /// Multiplies the rows from `row` to `end` by the next panel. Four packs are cut into two and
  /// two, as a lone one keeps too few sums in flight.
  void meet_panel(Index row, Index end, Index columns_left) {
    const bool is_four = columns_left > most_width && columns_left <= 4 * P::width;
    width = is_four ? 2 * P::width : least(most_width, columns_left);
    choose_panel();
    if (width > 2 * P::width) return tiles<tile_rows[0], 3>(row, end);
    if (width > P::width) return tiles<tile_rows[1], 2>(row, end);
    tiles<tile_rows[2], 1>(row, end);
  }

  /// Reads `b` where it lies if it is compact enough for the cache, and else copies it.
  void choose_panel() {
    const T* from = b.at(inner, column);
    const Index lines = depth;
    const Index length = width;
    const Index down = b.row_stride;
    const Index across = b.column_stride;
    const bool in_place = across == 1 && lines * down <= most_in_place;
    panel = in_place ? from : copy;
    panel_stride = in_place ? down : most_width;
    if (in_place) return;

    T* to = copy;
    if (down == 1) return transpose<T>({from, length, lines, across}, to, most_width);
    const Index last = length - P::width;
    const Index middle = least(P::width, last);
    for (Index k = 0; k < lines; ++k, from += down, to += most_width) {
      if (across == 1 && last >= 0) {
        P::load(from).store(to);
        P::load(from + middle).store(to + middle);
        P::load(from + last).store(to + last);
      } else {
        for (Index j = 0; j < length; ++j) to[j] = from[j * across];
      }
    }
  }

  /// Where the next row of the panel's result goes, and what is added to it there.
  struct Destination {
    T* to;
    Index stride;
    const T* start;
    Index start_stride;
    Index width;
    /// 0 for a relu, and otherwise minus infinity.
    T floor;

    [[gnu::always_inline]] void next_row() {
      to += stride;
      start += start_stride;
    }
  };

  Destination destination(Index row) const {
    static constexpr T zeros[most_width] = {};
    T* to = out.data + row * out.row_stride + column;
    const T floor = out.relu && inner + depth == a.columns ? 0 : lowest_value;
    if (out.accumulate || inner > 0) return {to, out.row_stride, to, out.row_stride, width, floor};
    return {to, out.row_stride, out.bias != nullptr ? out.bias + column : zeros, 0, width, floor};
  }

  /// The panel's lines from `first` to `end`, and the distance between their factors in `a`. It is
  /// a copy, which no store can change and which therefore stays in registers.
  struct Source {
    const T* first;
    const T* end;
    Index stride;
    Index width;
    Index factor_stride;
  };

  /// A tile that reaches past `end` repeats the last row there, and does not write it.
  template <Index rows, Index packs>
  [[gnu::noinline]] void tiles(Index row, Index end) const {
    const Source lines{panel, panel + depth * panel_stride, panel_stride, width, a.column_stride};
    const Index down = a.row_stride;
    const T* corner = a.at(row, inner);
    Destination result = destination(row);
    Index offsets[rows];
#pragma GCC unroll 8
    for (Index i = 0; i < rows; ++i) offsets[i] = i * down;

    for (Index left = end - row; left > 0; left -= rows, corner += rows * down) {
      if (left < rows) [[unlikely]] {
#pragma GCC unroll 8
        for (Index i = 0; i < rows; ++i) offsets[i] = least(i, left - 1) * down;
      }
      P sums[rows][packs];
#pragma GCC unroll 24
      for (Index i = 0; i < rows * packs; ++i) sums[i / packs][i % packs] = P::all(0);
      if (packs == 1 || left > rows - 2) [[likely]] {
        add_products<rows>(lines, corner, offsets, sums);
      } else if constexpr (packs > 1) {
        add_products<rows - 2>(lines, corner, offsets, sums);
      }
      write(sums, left, result);
    }
  }

  /// Adds to the first `rows` rows of a tile. Each one's factors begin at its offset.
  template <Index rows, std::size_t packs>
  [[gnu::always_inline]] static void add_products(const Source& lines, const T* factors,
                                                  const Index* offsets, P (*sums)[packs]) {
    const Index last = packs > 1 ? lines.width - P::width : 0;
    // Where the lines have no gaps, a lone pack may run on into the next ones.
    const bool has_gaps = lines.stride != lines.width;
    for (const T* line = lines.first; line != lines.end; line += lines.stride) {
      const Index lanes = packs > 1 ? P::width : has_gaps ? lines.width : lines.end - line;
      P values[packs];
#pragma GCC unroll 3
      for (std::size_t j = 0; j < packs; ++j)
        values[j] = P::load(line + (j == packs - 1 ? last : j * P::width), lanes).pinned();
#pragma GCC unroll 8
      for (Index i = 0; i < rows; ++i) {
        const P factor = P::all(factors[offsets[i]]);
#pragma GCC unroll 3
        for (std::size_t j = 0; j < packs; ++j)
          sums[i][j] = multiply_add(factor, values[j], sums[i][j]);
      }
      factors += lines.factor_stride;
    }
  }

  /// Writes the first `count` rows of a tile that is at least two packs wide. A row's loads come
  /// before its stores, since the packs may overlap.
  template <std::size_t rows, std::size_t packs>
  [[gnu::always_inline]] static void write(P (&sums)[rows][packs], Index count,
                                           Destination& result) {
    const Index offsets[] = {0, packs == 3 ? P::width : result.width - P::width,
                             result.width - P::width};
#pragma GCC unroll 8
    for (Index i = 0; i < Index{rows}; ++i, result.next_row()) {
      if (i == count) return;
#pragma GCC unroll 3
      for (std::size_t j = 0; j < packs; ++j) {
        sums[i][j] = larger(sums[i][j] + P::load(result.start + offsets[j]), P::all(result.floor));
      }
#pragma GCC unroll 3
      for (std::size_t j = 0; j < packs; ++j) sums[i][j].store(result.to + offsets[j]);
    }
  }

  /// The same for a tile of one pack, which may not be full.
  template <std::size_t rows>
  [[gnu::always_inline]] static void write(P (&sums)[rows][1], Index count, Destination& result) {
    // Where the rows have no gaps, a pack may run on into those that are written next.
    const Index beyond = result.stride == result.width ? result.width : 0;
    Index room = result.width + (least(count, rows) - 1) * beyond;
    // All loads come first, since each would wait for a store to the row before.
    P start = P::load(result.start, result.width);
#pragma GCC unroll 8
    for (Index i = 0; i < Index{rows}; ++i) {
      if (i == count) break;
      if (i > 0 && result.start_stride != 0)
        start = P::load(result.start + i * result.start_stride, room - i * beyond);
      sums[i][0] = larger(sums[i][0] + start, P::all(result.floor));
    }
#pragma GCC unroll 8
    for (Index i = 0; i < Index{rows}; ++i, result.next_row(), room -= beyond) {
      if (i == count) return;
      sums[i][0].store(result.to, room);
    }
  }

  static constexpr T lowest_value = -std::numeric_limits<T>::infinity();
};

/// Computes the given rows and columns of a · b.
template <class T>
void product(const MatrixView<T>& a, const MatrixView<T>& b, const ProductOutput<T>& out,
             Index first_row, Index last_row, Index first_column, Index last_column) {
  using Tiles = Product<T>;
  alignas(64) T copy[Tiles::most_depth * Tiles::most_width];
  Tiles work{a, b, out, copy};
  Index depth = a.columns;
  if (depth > Tiles::most_depth) {
    const Index slices = (depth + Tiles::most_depth - 1) / Tiles::most_depth;
    depth = (depth + slices - 1) / slices;
  }
  for (Index row = first_row; row < last_row; row += Tiles::block_rows) {
    work.inner = 0;
    do {
      work.depth = least(depth, a.columns - work.inner);
      for (work.column = first_column; work.column < last_column; work.column += work.width) {
        work.meet_panel(row, least(row + Tiles::block_rows, last_row), last_column - work.column);
      }
      work.inner += work.depth;
    } while (work.inner < a.columns);
  }
}
