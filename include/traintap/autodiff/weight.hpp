#pragma once

#include <memory>
#include <string>

#include "traintap/core/tensor.hpp"

namespace traintap {

namespace detail {
struct WeightAccess;
template <class T>
struct WeightData;
}  // namespace detail

/// A penalty of l1 · Σ|w| + l2 · Σw², which is added to the loss while the weight is trainable.
/// Keras's `kernel_regularizer=L2(0.01)` is written `.kernel_regularizer = {.l2 = 0.01}`.
struct Regularizer {
  /// The factor of the sum of absolute values.
  double l1 = 0;
  /// The factor of the sum of squares.
  double l2 = 0;
};

/// A named array that lasts from step to step, and that an optimizer updates. A layer makes its
/// weights with `Build::add_weight`, and `Model::weights` lists them. The gradient belongs to the
/// step's `Tape`.
template <class T = float>
class Weight {
 public:
  /// Makes a weight with this first value. One that is not `learned`, such as a moving mean, gets
  /// no gradient.
  Weight(std::string name, Tensor<T> value, bool learned = true,
         const Regularizer& regularizer = {});
  /// A copy is another weight, with its own gradient and its own state in an optimizer.
  Weight(const Weight& other);
  /// If `other` has the same name and shape, this copies its numbers, and optimizers keep their
  /// state for this weight. Otherwise this weight becomes a new copy of `other`.
  Weight& operator=(const Weight& other);
  /// Tapes and optimizers follow a weight that is moved. `other` is left empty.
  Weight(Weight&& other) noexcept;
  Weight& operator=(Weight&& other) noexcept;
  /// A weight may be destroyed in the middle of a step that uses it.
  ~Weight();

  /// The weight's name. In a model it is `<layer>/<weight>`.
  const std::string& name() const;
  /// The present numbers. A copy of this tensor keeps them when the weight changes.
  const Tensor<T>& value() const;
  /// The penalty that this weight adds to the loss.
  const Regularizer& regularizer() const;
  /// False for a statistic, which its layer updates itself and an optimizer does not.
  bool learned() const;
  /// Whether the weight is learned and not frozen.
  bool trainable() const;
  /// Freezes the weight, or lets it train again.
  void set_trainable(bool trainable);

  /// Copies in new numbers, which must have the weight's shape.
  void assign(const Array& value);

  /// Returns the numbers, for an optimizer to change in place. If a tensor from `value()` is still
  /// held somewhere, they are copied first, so that tensor does not change.
  T* modify();

 private:
  friend detail::WeightAccess;

  /// Never null.
  std::shared_ptr<detail::WeightData<T>> data_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/autodiff/weight-inl.hpp"
#endif
