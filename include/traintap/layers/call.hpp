#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "traintap/autodiff/tape.hpp"
#include "traintap/autodiff/var.hpp"
#include "traintap/autodiff/weight.hpp"
#include "traintap/core/error.hpp"
#include "traintap/core/random.hpp"
#include "traintap/core/tensor.hpp"

namespace traintap {

namespace detail {
struct CallAccess;
}

/// What `Layer::call` receives for each batch. It is valid only during that call. Only the library
/// makes this object, so its constructor is not part of the stable API.
template <class T = float>
class Call {
 public:
  /// The model calls this constructor. `tape` and `inputs` must outlive the object.
  Call(Tape<T>& tape, std::span<const Var<T>> inputs, const Random& random, bool trainable)
      : tape_(tape), inputs_(inputs), random_(random), trainable_(trainable) {}

  /// The layer's inputs, each with the rows as its first axis.
  std::span<const Var<T>> inputs() const { return inputs_; }
  /// The first input.
  const Var<T>& input() const { return inputs_.front(); }
  /// The number of rows in this batch, which may be less than the batch size.
  Index rows() const;

  /// Returns the mask of the input at this position, if it has one. A mask is 1 for each real step
  /// and 0 for padding, and has the input's shape without its last axis.
  std::optional<Var<T>> mask(Count input = 0) const;

  /// True in a training step, and false in validation, `evaluate` and `predict`.
  bool training() const { return tape_.options().training; }
  /// False if the layer is frozen.
  bool trainable() const { return trainable_; }

  /// Returns a weight from `Build::add_weight` as a `Var` to compute with.
  Var<T> weight(const Weight<T>* weight) const { return tape_.weight(*weight); }

  /// Returns the next value of a weight that is not learned, such as a moving mean, for the layer
  /// to change in place. It starts as a copy of the present value. The weight takes it when the
  /// optimizer applies this step's update, so a step that is skipped or fails leaves the weight
  /// unchanged.
  std::span<T> stage(const Weight<T>* weight) const;

  /// Returns random numbers for one row. They depend only on the model's seed, the step, this use
  /// of the layer and the row's position in the whole batch, so a step can be replayed. Outside
  /// training, the position is counted over the whole pass, so the batch size makes no difference.
  Random random(Index row) const;

  /// Turns numbers that the layer made itself, such as noise, into a `Var`. Their first axis is the
  /// rows, and they get no gradient.
  Var<T> data(const Tensor<T>& value) const { return tape_.input(value); }

  /// Adds the mean of `term` to the loss, as Keras's `add_loss` does. An example is the KL
  /// divergence of a variational autoencoder. Hooks read the mean as `loss/<name>`, and it is
  /// logged as `<name>_loss`. Sample weights do not apply to it.
  ///
  /// If the input has a mask and `term` has a value for each of its steps, the padding is left out
  /// of the mean. In a layer whose output has fewer axes than its input, this needs a term with all
  /// of the input's axes.
  void add_loss(std::string_view name, const Var<T>& term) const;

  /// Throws an `Error` whose message is the layer's name and then the printed `parts`.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    throw_error(detail::str_cat(parts...));
  }

 private:
  friend detail::CallAccess;

  [[noreturn]] void throw_error(const std::string& message) const;

  Tape<T>& tape_;
  std::span<const Var<T>> inputs_;
  Random random_;
  bool trainable_;
  mutable bool mask_was_read_ = false;
  /// Whether the layer's output has fewer axes than its input.
  bool pools_ = false;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/call-inl.hpp"
#endif
