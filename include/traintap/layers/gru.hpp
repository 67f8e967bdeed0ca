#pragma once

#include "traintap/detail/layers/recurrent_base.hpp"
#include "traintap/layers/recurrent.hpp"

namespace traintap {

/// A gated recurrent unit, like Keras's with `reset_after`. A row of shape (steps, features)
/// becomes (units), or (steps, units) with `return_sequences`.
///
/// Every row starts from a state of zeros. At a step that a mask marks as padding, the layer keeps
/// its state and repeats the previous output. The activations are always tanh and sigmoid.
///
/// The weights are "kernel", of shape (features, 3 · units), "recurrent_kernel", of shape (units, 3
/// · units), and "bias", of shape (2, 3 · units), which has one row for each kernel. The gates are
/// in Keras's order: update, reset, candidate.
template <class T = float>
class GRU : public detail::RecurrentBase<T> {
 public:
  /// `units` is the length of the output, and must be at least 1.
  explicit GRU(Count units, const RecurrentOptions& options = {});
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/gru-inl.hpp"
#endif
