#pragma once

#include "traintap/autodiff/axis.hpp"
#include "traintap/autodiff/math.hpp"
#include "traintap/autodiff/sums.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/autodiff/source_location.hpp"

namespace traintap {

/// Returns log(sum(exp(x))) along `axis`. Large logits do not overflow, and a logit of -inf is left
/// out.
template <class T>
Var<T> logsumexp(const Var<T>& x, Count axis, KeepDims keep = KeepDims::no,
                 detail::SourceLocation where = detail::SourceLocation::here());

/// Returns log(softmax(x)) along `axis`. It stays finite even where the softmax rounds to 0. Large
/// logits do not overflow, and a logit of -inf does not affect the others.
template <class T>
Var<T> log_softmax(const Var<T>& x, Count axis = -1,
                   detail::SourceLocation where = detail::SourceLocation::here());

/// Returns exp(x) divided by its sum along the last axis. Large logits do not overflow, and a logit
/// of -inf gives 0. A cross-entropy loss that receives the result computes from `x` itself, which
/// is more accurate.
template <class T>
Var<T> softmax(const Var<T>& x, detail::SourceLocation where = detail::SourceLocation::here());

/// Returns exp(x) divided by its sum along `axis`.
template <class T>
Var<T> softmax(const Var<T>& x, Count axis,
               detail::SourceLocation where = detail::SourceLocation::here());

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/softmax-inl.hpp"
#endif
