#pragma once

#include <algorithm>

#include "traintap/detail/kernels/kernels.hpp"
#include "traintap/detail/kernels/thread_pool.hpp"
#include "traintap/detail/support/index_math.hpp"

// The one matrix product. Eigen's own allocates on every large call, is slow to start on small
// ones, cannot choose its instructions at run time, and adds seconds to every compile.
namespace traintap::detail {

/// Whether AVX-512 should compute a product of this size. It pays only where its wider packs leave
/// hardly more lanes empty than AVX2's do.
template <class T>
bool wants_avx512(const MatrixView<T>& a, const MatrixView<T>& b) {
  if (b.columns * Index{sizeof(T)} <= 96) return false;
  const Index packs = divide_up(b.columns * Index{sizeof(T)}, 32);
  return (packs % 2 == 0 || packs > 10) && KernelSelection::current() == KernelSelection::avx512 &&
         a.rows * a.columns * b.columns >= KernelSelection::least_work_for_avx512();
}

/// Allocates nothing. `out` must not overlap `a` or `b`.
template <class T>
void multiply(const MatrixView<T>& a, const MatrixView<T>& b, const ProductOutput<T>& out) {
  const auto product = wants_avx512(a, b) ? &avx512::product<T>
                       : uses_baseline()  ? &baseline::product<T>
                                          : &avx2::product<T>;
  if (ThreadPool::available() == 1) return product(a, b, out, 0, a.rows, 0, b.columns);
  constexpr Index row_unit = 8;
  constexpr Index column_unit = 64 / sizeof(T);

  // Every thread reads all of one operand, so that should be the smaller. A tall kernel's gradient
  // is then split as its update is, and stays in the cache of the thread that made it.
  const bool by_columns =
      b.columns > a.rows && b.columns >= 4 * ThreadPool::available() * column_unit;
  const Index units = by_columns ? divide_up(b.columns, column_unit) : divide_up(a.rows, row_unit);
  const Index cost = a.columns * (by_columns ? column_unit * a.rows : row_unit * b.columns);
  parallel_for(units, cost, [&](Index first, Index last, Index /*part*/) {
    if (by_columns) {
      product(a, b, out, 0, a.rows, first * column_unit, std::min(last * column_unit, b.columns));
    } else {
      product(a, b, out, first * row_unit, std::min(last * row_unit, a.rows), 0, b.columns);
    }
  });
}

/// `multiply` on one thread for an `a` that is mostly zeros, without bias or relu. `b`'s rows must
/// be contiguous.
template <class T>
void multiply_sparse(const MatrixView<T>& a, const MatrixView<T>& b, const ProductOutput<T>& out) {
  wants_avx512(a, b) ? avx512::sparse_product(a, b, out)
                     : TRAINTAP_KERNEL(sparse_product(a, b, out));
}

}  // namespace traintap::detail
