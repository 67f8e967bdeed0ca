#pragma once

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "traintap/detail/autodiff/row_term.hpp"
#include "traintap/detail/autodiff/tape_node.hpp"
#include "traintap/detail/kernels/matrix_view.hpp"
#include "traintap/detail/support/finite.hpp"

namespace traintap::detail {

/// One factor of the chain rule: `gradient * derivative`, except that a zero gradient gives zero
/// even if the derivative is NaN or infinite. That keeps the branch that `where` did not take
/// harmless.
template <class T>
T chain(T gradient, T derivative) {
  // A mask is faster than a branch here, because one-hot targets scatter zeros unpredictably.
  const BitsOf<T> mask = -static_cast<BitsOf<T>>(magnitude_bits(gradient) != 0);
  return std::bit_cast<T>(std::bit_cast<BitsOf<T>>(gradient * derivative) & mask);
}

/// What an operation's backward pass reads and writes. Inputs are numbered as they were given to
/// the `Operation`. The pass may run twice, so it must leave the forward pass's scratch as it is.
template <class T>
class Backward {
 public:
  /// Where to write an input's gradient. Unlike with `accumulator`, the memory is not zeroed first.
  struct Target {
    /// Null if nobody needs this gradient.
    T* data = nullptr;
    /// Whether it holds something to add to. If not, every element must be written.
    bool accumulate = false;

    ProductOutput<T> as_matrix(Index columns) const { return {data, columns, accumulate}; }
  };

  Backward(TapeNode<T>& node, Sweep sweep) : node_(node), sweep_(sweep) {}

  /// The loss's gradient for this operation's result.
  const T* gradient() const { return node_.gradient(sweep_).buffer.template data<T>(); }
  const TapeNode<T>& result() const { return node_; }
  const TapeNode<T>& input(Index i) const { return *node_.inputs[to_size(i)]; }
  Index input_count() const { return std::ssize(node_.inputs); }

  /// Whether the gradient for input `i` is wanted.
  bool needs(Index i) const {
    const TapeNode<T>& node = input(i);
    if (sweep_ == Sweep::training) return node.trainable;
    return sweep_ == Sweep::rows ? node.in_row_sweep : node.in_complete_sweep();
  }

  Target target(Index i) { return needs(i) ? open(i, sweep_) : Target{}; }

  /// An input's gradient so far, to add to; null if nobody needs it.
  T* accumulator(Index i) { return zeroed(target(i), i); }

  /// For probabilities that were passed to `Operation::bypass`: where to add the gradient that they
  /// would have got. Hooks can read it, and it flows no further. Null unless a hook asked.
  T* bypassed_accumulator(Index i) {
    return sweep_ == Sweep::complete ? zeroed(open(i, Sweep::bypassed), i) : nullptr;
  }

  /// For a pass's `split`: gives the gradient of input `i` by row, if that is a weight which needs
  /// it.
  void add_term(Index i, const RowTerm<T>& term) {
    TapeNode<T>* weight = i < input_count() ? node_.inputs[to_size(i)] : nullptr;
    if (weight == nullptr || !weight->weight || !weight->trainable || weight->in_row_sweep) return;
    auto* kept = new (scratch<RowTerm<T>>(1)) RowTerm<T>(term);
    kept->next = weight->row_terms;
    weight->row_terms = kept;
  }

  /// Memory of unspecified content, for this step.
  template <class U = T>
  U* scratch(Index count) {
    return node_.template take_scratch<U>(count);
  }

 private:
  Target open(Index i, Sweep sweep) {
    TapeNode<T>& node = *node_.inputs[to_size(i)];
    const auto slot = node.gradient(sweep);
    T* data = slot.reached ? slot.buffer.template modify<T>(node.size())
                           : slot.buffer.template overwrite<T>(node.size());
    return {data, std::exchange(slot.reached, true)};
  }

  T* zeroed(const Target& to, Index i) const {
    if (to.data != nullptr && !to.accumulate) std::fill_n(to.data, input(i).size(), T(0));
    return to.data;
  }

  TapeNode<T>& node_;
  Sweep sweep_;
};

}  // namespace traintap::detail
