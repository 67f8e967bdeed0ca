#pragma once

#include <string_view>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// Names a value inside a loss or a layer, and returns it. Hooks and collectors can then read it as
/// `probe/<name>`, and its gradient as `grad/probe/<name>`. Nothing is copied. A name that is used
/// again in one step becomes `<name>:1`, `<name>:2` and so on.
///
/// ```cpp
/// const auto loss = [](auto y_true, auto y_pred) {
///   auto error = tt::probe("error", y_true - y_pred);  // hooks read it as "probe/error"
///   return tt::mean(tt::square(error), -1);
/// };
/// ```
template <class T>
Var<T> probe(std::string_view name, const Var<T>& value);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/probe-inl.hpp"
#endif
