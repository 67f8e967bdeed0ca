#pragma once

#include <string>

#include "traintap/detail/layers/recurrent_base.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// Runs an `LSTM` or a `GRU` forward over the steps and a second one backward, and concatenates
/// their outputs along the last axis, the forward one first. There is no other merge mode.
///
/// ```cpp
/// model.add(tt::Bidirectional(tt::LSTM(16, {.return_sequences = true})));
/// ```
///
/// Both directions keep their state through steps that a mask marks as padding. With
/// `return_sequences`, the output of such a step is zero.
///
/// The weights are those of the given layer twice: "forward_kernel", "forward_recurrent_kernel" and
/// "forward_bias", and then the same with "backward_".
template <class T = float>
class Bidirectional : public Layer<T> {
 public:
  /// Takes an `LSTM` or a `GRU`, whose options both directions get. If `options` has no name, the
  /// name of `layer` is used.
  explicit Bidirectional(const detail::RecurrentBase<T>& layer, const LayerOptions& options = {});

  /// Makes the weights. A row of shape (steps, features) becomes (2 · units), or (steps, 2 · units)
  /// with `return_sequences`.
  Shape build(Build<T>& build) override;
  /// Runs both directions on one batch. Each draws its own dropout.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the kind of cell and the dropout rate as text.
  std::string settings() const override;
  /// Saves the kind of cell and its options.
  void save_config(State& config) const override;

 private:
  detail::Recurrence<T> forward_;
  detail::Recurrence<T> backward_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/bidirectional-inl.hpp"
#endif
