#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/autodiff/var.hpp"
#include "traintap/autodiff/weight.hpp"

namespace traintap {

namespace detail {
struct TapeAccess;
template <class T>
class Recording;
template <class T>
struct TapeNode;
}  // namespace detail

/// The options of `Tape::begin`.
struct TapeOptions {
  /// Whether this is a training step, in which layers apply dropout and use the batch's statistics.
  bool training = false;
  /// The number of the step. Together with the model's seed, it determines the step's random
  /// numbers, so give each training step a new one.
  Count step = 0;
  /// The position of the first row in the whole batch, if these rows are only a shard of it.
  /// Outside training, the library counts it over the whole pass. It also determines the random
  /// numbers.
  Count first_row = 0;
};

/// Records the operations of one step at a time, so that their gradients can be computed. It owns
/// the step's memory, which the next step reuses.
///
/// The `Trainer` has a tape of its own, so you need one only to write the training step yourself.
/// These are the calls that the Trainer makes:
///
/// ```cpp
/// const tt::Loss<> loss = tt::MeanSquaredError();
/// tt::Adam adam;
/// tt::Tape tape;
/// int step = 0;
/// for (const tt::Batch<>& batch : data.batches({.batch_size = 32, .shuffle = true})) {
///   tape.begin({.training = true, .step = step++});
///   model.feed(tape, batch);
///   model.forward(tape);
///   tape.backward(loss(tape));
///   adam.update(model.weights(), tape);
///   tape.end();  // lets the next batch reuse this one's memory
/// }
/// ```
///
/// `ModelLoop` gives such a step hooks, and `Model::apply` runs several models in one step.
/// Operations and `backward` refuse a `Var` of another tape.
template <class T = float>
class Tape {
 public:
  /// A new tape is ready to record, with the default options.
  Tape();
  /// A tape cannot be copied or moved.
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  /// Begins a step, and ends the one before, if any.
  void begin(const TapeOptions& options = {});
  /// Ends the step. Its `Var`s can no longer be used, and the tensors that it was given are
  /// released.
  void end();

  /// The options of the present step.
  const TapeOptions& options() const { return options_; }

  /// Makes a `Var` of data, whose first axis is the rows.
  Var<T> input(const Tensor<T>& value);
  /// Makes a `Var` as `input` does, for a value whose gradient you want.
  Var<T> variable(const Tensor<T>& value);
  /// Makes a `Var` of a weight. Every call in one step returns the same `Var`, so that a shared
  /// weight has one gradient. It holds the numbers that the weight had at the first call, even if
  /// the weight is then changed or destroyed.
  Var<T> weight(const Weight<T>& weight);

  /// Makes `value` readable by hooks and losses under this name. A name that is given again refers
  /// to the newer value. From a `Var` of another tape only the numbers are taken, so no gradient
  /// flows back to that tape.
  void name(std::string_view name, const Var<T>& value);
  /// Returns the value of that name, if there is one. A weight that this step has used has the name
  /// `weight/<layer>/<weight>`.
  std::optional<Var<T>> find(std::string_view name) const;
  /// Returns the value of that name. An unknown name is an error that lists similar ones.
  Var<T> operator[](std::string_view name) const;
  /// Returns every name that `find` knows.
  std::vector<std::string> names() const;

  /// Computes the gradients of a scalar with respect to the trainable weights and the variables. A
  /// step has one backward pass, so two losses that are minimized separately take two steps.
  void backward(const Var<T>& loss);
  /// Returns the loss's gradient with respect to any value of the step. A gradient that training
  /// did not need is computed now, which must be before the optimizer's update.
  Tensor<T> gradient(const Var<T>& value);

 private:
  friend detail::TapeAccess;

  Var<T> var(detail::TapeNode<T>& node) const;

  detail::Recording<T>* recording_;
  TapeOptions options_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/tape-inl.hpp"
#endif
