#pragma once

#include "traintap/detail/layers/recurrent_base.hpp"
#include "traintap/layers/recurrent.hpp"

namespace traintap {

/// A long short-term memory layer. A row of shape (steps, features) becomes (units), or (steps,
/// units) with `return_sequences`.
///
/// ```cpp
/// model.input({tt::any, 8});
/// model.add(tt::LSTM(32, {.return_sequences = true}));
/// model.add(tt::LSTM(16, {.dropout = 0.1}));
/// ```
///
/// Every row starts from a state of zeros. At a step that a mask marks as padding, the layer keeps
/// its state and repeats the previous output. The activations are always tanh and sigmoid.
///
/// The weights are "kernel", of shape (features, 4 · units), "recurrent_kernel", of shape (units, 4
/// · units), and "bias", of shape (4 · units). The gates are in Keras's order: input, forget,
/// candidate, output. The forget gate's bias starts as ones.
template <class T = float>
class LSTM : public detail::RecurrentBase<T> {
 public:
  /// `units` is the length of the output and of the state, and must be at least 1.
  explicit LSTM(Count units, const RecurrentOptions& options = {});
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/lstm-inl.hpp"
#endif
