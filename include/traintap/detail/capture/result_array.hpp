#pragma once

#include <functional>

#include "traintap/core/shape.hpp"
#include "traintap/detail/support/xtensor.hpp"

namespace traintap::detail {

/// The function that `result_array` passes to its callback. It returns memory for the given shape,
/// to be filled in row-major order. Compiled code writes a query's result through it, so that code
/// never touches an `xt::xarray`, whose type depends on the program's macros. It also saves copying
/// a large result.
template <class T>
using AllocateResult = std::function<T*(const Shape&)>;

}  // namespace traintap::detail
