#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "traintap/core/error.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/fwd.hpp"

// The operators of `Var` are built on this header, so it cannot include autodiff/var.hpp. Neither
// can any header that it includes.
namespace traintap::detail {

/// The library's access to the node and the recording behind a `Var`.
struct VarAccess {
  template <class T>
  static Var<T> make(Recording<T>* recording, TapeNode<T>& node) {
    return {recording, node, recording->generation};
  }
  template <class T>
  [[gnu::always_inline]] static TapeNode<T>& node(const Var<T>& var) {
    if (var.recording_ == nullptr || var.recording_->generation != var.generation_) {
      var.throw_unusable();
    }
    return *var.node_;
  }
  template <class T>
  static Recording<T>* recording(const Var<T>& var) {
    node(var);  // throws if the step is over
    return var.recording_;
  }
  /// The same for a `Var` that is known to be of a present step.
  template <class T>
  static Recording<T>* owner(const Var<T>& var) {
    return var.recording_;
  }
};

/// The node behind `var`. It is an error if its step is over.
template <class T>
[[gnu::always_inline]] inline TapeNode<T>& node_of(const Var<T>& var) {
  return VarAccess::node(var);
}

/// The node for `var` in `recording`: its own or, if it is another tape's, one with its numbers.
template <class T>
inline TapeNode<T>& node_in(Recording<T>& recording, const Var<T>& var) {
  TapeNode<T>& node = node_of(var);
  return VarAccess::owner(var) == &recording ? node : recording.add_copy(node);
}

/// Records one operation. Check the inputs, fill `output`, and `finish` with the backward pass:
///
///     Operation<T> op("twice", where, x);
///     const TapeNode<T>& in = op.input(0);
///     T* out = op.output(in.shape, in.row_axes);
///     for (Index i = 0; i < in.size(); ++i) out[i] = 2 * in.data[i];
///     return op.finish([](Backward<T>& back) { ... back.accumulator(0) ... });
template <class T>
class Operation {
 public:
  /// `name` must be a literal.
  template <class... More>
  Operation(const char* name, SourceLocation where, const Var<T>& first, const More&... more)
      : recording_(VarAccess::recording(first)), node_(recording_->add(name, where, no_rows)) {
    node_.shape = no_elements;  // what a reader of the tape finds if a check throws
    node_.inputs.push_back(&node_of(first));
    (add_input(more), ...);
  }

  /// Adds one more input, and returns its index.
  Index add_input(const Var<T>& var) {
    TapeNode<T>* node = &node_of(var);
    if (VarAccess::owner(var) != recording_) throw_other_step();
    node_.inputs.push_back(node);
    return std::ssize(node_.inputs) - 1;
  }

  /// Adds probabilities as an input, for a loss that computes from their logits instead. See
  /// `Backward::bypassed_accumulator`.
  Index bypass(const Var<T>& probabilities) {
    node_of(probabilities).bypassed = true;
    return add_input(probabilities);
  }

  const TapeNode<T>& input(Index i) const { return *node_.inputs[to_size(i)]; }
  const TapeNode<T>& result() const { return node_; }
  const Recording<T>& recording() const { return *recording_; }

  /// The result's memory, to be filled.
  T* output(const Shape& shape, RowAxes row_axes) {
    T* data = node_.storage.template overwrite<T>(shape.elements());
    node_.data = data;
    node_.shape = shape;
    node_.row_axes = row_axes;
    return data;
  }

  /// Instead of `output`: makes the result the first input's numbers under another shape. They are
  /// copied only if they are a weight's.
  void share_input(const Shape& shape, RowAxes row_axes) {
    if (input(0).weight != nullptr) {  // a second handle would make every update allocate
      std::copy_n(input(0).data, shape.elements(), output(shape, row_axes));
      return;
    }
    node_.borrow(input(0).tensor().reshaped(shape));
    node_.row_axes = row_axes;
  }

  /// Says that the result is the softmax, over the last axis, or the sigmoid of the first input.
  void mark(OutputActivation activation) { node_.activation = activation; }

  /// Says which elements of the inputs have no effect, so that a NaN among them is never
  /// reported as the cause of another.
  void mask(decltype(TapeNode<T>::leaves_out) leaves_out) { node_.leaves_out = leaves_out; }

  /// Memory of unspecified content that lasts to the end of the step.
  template <class U = T>
  U* scratch(Index count) {
    return node_.template take_scratch<U>(count);
  }

  /// Keeps one object, such as a user's function, alive to the end of the step.
  void keep(std::shared_ptr<const void> object) { node_.kept = std::move(object); }

  /// Records the backward `pass` and returns the result. `pass` takes a `Backward<T>&`. It is never
  /// destroyed, so it may capture only plain values, such as sizes and pointers from `scratch`.
  /// If it has a member `split`, that takes the same argument and calls `add_term` for each weight.
  template <class Pass>
  Var<T> finish(const Pass& pass) {
    static_assert(std::is_trivially_destructible_v<Pass> && sizeof(Pass) <= sizeof(node_.closure));
    new (node_.closure.data()) Pass(pass);
    node_.backward = [](const void* closure, Backward<T>& back) {
      (*std::launder(static_cast<const Pass*>(closure)))(back);
    };
    if constexpr (requires(Backward<T>& back) { pass.split(back); }) {
      node_.split = [](const void* closure, Backward<T>& back) {
        std::launder(static_cast<const Pass*>(closure))->split(back);
      };
    }
    for (const TapeNode<T>* operand : node_.inputs) node_.trainable |= operand->trainable;
    return finish();
  }

  /// Returns a result that no gradient passes through.
  Var<T> finish() { return VarAccess::make(recording_, node_); }

  /// Throws an `Error` that names this operation and the user's line.
  template <class... Parts>
  [[noreturn, gnu::always_inline]] void fail(const Parts&... parts) const {
    throw_at_node({parts...});
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void throw_other_step() const {
    fail("its operands belong to different steps. Carry numbers between steps as ",
         "constant(var.value()).");
  }

  [[noreturn, gnu::cold, gnu::noinline]] void throw_at_node(
      std::initializer_list<Printable> parts) const {
    const std::string layer = node_.layer ? str_cat(" in layer \"", *node_.layer, '"') : "";
    detail::fail(node_.operation, layer, node_.where, ": ", format_message(parts));
  }

  Recording<T>* recording_;
  TapeNode<T>& node_;
};

}  // namespace traintap::detail
