#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "traintap/detail/autodiff/source_location.hpp"
#include "traintap/detail/autodiff/weight_data.hpp"
#include "traintap/fwd.hpp"

namespace traintap {

namespace detail {

/// Bit i is set if axis i runs over the rows of the batch. Pairwise distances have two such axes.
using RowAxes = unsigned;
inline constexpr RowAxes no_rows = 0;
inline constexpr RowAxes rows_first = 1;

/// Marks probabilities whose logits are the node's first input, so that a loss can use those.
enum class OutputActivation { none, softmax, sigmoid };

/// The tape keeps a value's gradients apart by what they are for.
enum class Sweep {
  /// What training needs, and no more.
  training,
  /// Every gradient, computed only when a hook asks for one that training did not need.
  complete,
  /// What a loss that went straight to the logits would have given their probabilities.
  bypassed,
  /// A pass run again to find where a NaN began.
  diagnosis,
  /// The part of some rows. See row_sweep.hpp.
  rows
};

template <class T>
class Backward;
template <class T>
struct RowTerm;
template <class T>
struct TapeNode;

/// What a built-in loss has said about a value. See loss_notes.hpp.
template <class T>
struct LossNotes {
  /// The loss that was given these predictions.
  const char* loss = nullptr;
  /// The activation whose result the loss takes these predictions to be.
  OutputActivation probabilities_of = OutputActivation::none;
  /// The activation that the loss applies to these logits.
  OutputActivation logits_of = OutputActivation::none;
  /// On labels and their predictions: 0 for padding and where the loss ignores the label, and
  /// otherwise 1.
  TapeNode<T>* mask = nullptr;
  /// The factor by which the value is scaled up to make up for the ignored labels.
  double scale = 1;
};

/// One value of a step and how it came about. The next step reuses the node and its buffers.
template <class T>
struct TapeNode {
  /// Refers to the gradient of one `Sweep`.
  struct Gradient {
    Buffer& buffer;
    bool& reached;
  };

  /// The gdb printers expect these two as the first members.
  const T* data = nullptr;
  Shape shape;
  RowAxes row_axes = no_rows;
  /// `data` lies in `borrowed` if that holds anything, else in `storage`.
  Buffer storage;
  Buffer borrowed;

  const char* operation = "";
  SourceLocation where;
  /// The name of the layer that was running; null in the loss.
  std::shared_ptr<const std::string> layer;
  /// Null unless the node is a weight's.
  std::shared_ptr<WeightData<T>> weight;
  /// For a weight's node: the name of the model that was applied with it, or null.
  std::shared_ptr<const std::string> model;
  std::vector<TapeNode*> inputs;
  /// Null, or 1 for each real step of this value and 0 for each that is padding.
  TapeNode* padding_mask = nullptr;
  OutputActivation activation = OutputActivation::none;
  LossNotes<T> notes;
  /// For an operation that masks: whether it leaves out element `place` of that input.
  bool (*leaves_out)(const TapeNode& node, std::size_t input, Index place) = nullptr;

  /// Whether a trainable weight or a variable lies behind this value.
  bool trainable = false;
  /// Whether a hook may ask for its gradient by name.
  bool watched = false;
  bool bypassed = false;
  /// Whether a complete sweep has computed its gradient.
  bool swept = false;
  bool in_row_sweep = false;
  /// For a weight's node: whether an optimizer has taken its gradient.
  bool updated = false;
  /// For each `Sweep`: whether it has given the node a gradient, and where that is.
  std::array<bool, 5> reached{};
  std::array<Buffer, 5> gradients;
  /// A weight's gradient by row, once `RowGradients` has asked for it.
  const RowTerm<T>* row_terms = nullptr;

  /// The backward pass is a lambda stored in place, so that recording it allocates nothing.
  void (*backward)(const void* closure, Backward<T>&) = nullptr;
  /// Null unless the operation can give its weights' gradients by row.
  void (*split)(const void* closure, Backward<T>&) = nullptr;
  alignas(std::max_align_t) std::array<std::byte, 256> closure;
  std::shared_ptr<const void> kept;
  std::vector<Buffer> scratch;
  std::size_t scratch_used = 0;

  Index size() const { return shape.elements(); }
  Gradient gradient(Sweep sweep) {
    return {gradients[static_cast<std::size_t>(sweep)], reached[static_cast<std::size_t>(sweep)]};
  }

  /// Whether a complete sweep gives it a gradient. Plain data gets none unless somebody asks.
  bool in_complete_sweep() const {
    return trainable || watched || weight != nullptr || backward != nullptr;
  }

  /// For a weight's node: "<layer>/<weight>", after the model's name if it was applied.
  std::string weight_name() const { return model ? *model + '/' + weight->name : weight->name; }

  Tensor<T> tensor() const {
    if (data == nullptr && weight != nullptr) return weight->value;  // let go for the update
    return TensorAccess::make<T>(borrowed.template data<T>() != nullptr ? borrowed : storage,
                                 shape);
  }

  void borrow(const Tensor<T>& source) {
    borrowed = TensorAccess::buffer(source);
    data = source.data();
    shape = source.shape();
  }

  template <class U>
  U* take_scratch(Index count) {
    if (scratch_used == scratch.size()) scratch.emplace_back();
    return scratch[scratch_used++].template overwrite<U>(count);
  }

  /// Forgets the step and keeps the memory.
  void clear() {
    borrowed.reset();
    if (kept) kept.reset();
    if (weight) weight.reset();
    if (model) model.reset();
    inputs.clear();
    padding_mask = nullptr;
    backward = split = nullptr;
    activation = OutputActivation::none;
    notes = {};
    leaves_out = nullptr;
    trainable = watched = bypassed = swept = in_row_sweep = updated = false;
    reached = {};
    scratch_used = 0;
  }
};

}  // namespace detail
}  // namespace traintap
