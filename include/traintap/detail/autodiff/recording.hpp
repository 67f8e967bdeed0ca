#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/autodiff/backward.hpp"
#include "traintap/detail/autodiff/named_values.hpp"
#include "traintap/detail/autodiff/staging.hpp"
#include "traintap/detail/kernels/kernels.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap {
template <class T>
class Tape;
class State;
}  // namespace traintap

namespace traintap::detail {

/// The mistakes that a tape warns of, each only once.
enum class TapeWarning {
  changed_weight,
  copied_value,
  dropped_mask,
  foreign_gradient,
  kept_field,
  merged_steps,
  unequal_rows,
  unused_term
};

/// A term that a layer has added to the loss.
template <class T>
struct AddedLoss {
  /// Without the number that a repeated name gets.
  std::string name;
  TapeNode<T>* node;
  /// The graph whose `forward` added it. It is null under `apply`.
  const void* graph;
};

/// One call of `Model::apply`.
struct Application {
  const void* graph;
  /// The model's name in this step.
  std::shared_ptr<const std::string> model;
};

/// What a step has computed from its rows' gradients. See row_measures.hpp.
template <class T>
struct RowMeasures {
  bool has_norms = false;
  bool has_noise = false;
  double mean_square = 0;
  Tensor<T> norms, noise_scale, variance, signal;
};

/// The nodes of one step, in the order they were computed, and their names. A `Tape` borrows one
/// from the `RecordingPool`.
template <class T>
class Recording {
 public:
  /// Goes up at the end of each step. The gdb printers expect it as the first member.
  std::uint64_t generation = 0;
  /// The name of the layer that is running, or null.
  const std::shared_ptr<const std::string>* layer = nullptr;
  /// Empty if the rows have no ids.
  Tensor<Index> row_ids;
  /// Null, or the names for `column_names_in`. They outlast the steps.
  const State* column_names = nullptr;
  /// The rows of the step's latest forward pass, or -1. `Tape::name` may have given it other rows
  /// than were fed.
  Index forward_rows = -1;
  /// Where the backward pass began, once it has run.
  TapeNode<T>* loss = nullptr;
  /// Set by the update, after which the weights that the step used are gone.
  bool sealed = false;
  /// Whether some layer has made a mask, or the loss has an `ignore_class`.
  bool has_masks = false;
  /// If the loss is a mean over the steps that a mask keeps, their number. With several ranks it
  /// is that of the whole batch, or else the number of its rows.
  std::optional<double> loss_count;
  std::vector<AddedLoss<T>> added_losses;
  std::vector<Application> applications;
  /// One node for each weight that the step has used.
  std::vector<TapeNode<T>*> weights;
  NamedValues<T> values;
  Staging<T> staging;
  RowMeasures<T> row_measures;
  /// Memory for a forward pass's list of results, which lasts from step to step.
  std::vector<Var<T>> spare_list;
  /// For the `RecordingPool`.
  Recording* next_spare = nullptr;

  std::span<const std::unique_ptr<TapeNode<T>>> nodes() const {
    return {nodes_.data(), node_count_};
  }

  TapeNode<T>& add(const char* operation, SourceLocation where, RowAxes row_axes) {
    require_open(operation, where);
    return append(operation, where, row_axes);
  }

  /// Throws if the step's update is done.
  void require_open(const char* operation, SourceLocation where = {}) const {
    if (sealed) throw_sealed(operation, where);
  }

  /// True only for the first call with that `warning` in the tape's life.
  bool first_time(TapeWarning warning) {
    const unsigned bit = 1U << static_cast<unsigned>(warning);
    return (std::exchange(warned_, warned_ | bit) & bit) == 0;
  }

  /// A node for numbers from outside the step, whose first axis is the rows.
  TapeNode<T>& add_leaf(const char* kind, const Tensor<T>& value) {
    TapeNode<T>& node = add(kind, {}, value.shape().rank() > 0 ? rows_first : no_rows);
    node.borrow(value);
    return node;
  }

  /// A node with the numbers of another tape's `original`, which may end its step first.
  [[gnu::cold]] TapeNode<T>& add_copy(const TapeNode<T>& original) {
    if (original.trainable && first_time(TapeWarning::copied_value)) {
      warn(
          "tape: it got a Var of another tape, and takes only its numbers, so no gradient flows "
          "back. ",
          "Compute both on one tape or, if you mean it, pass tape.input(var.value()).");
    }
    TapeNode<T>& node = append("input", {}, original.row_axes);
    node.borrow(original.tensor());
    node.trainable = original.trainable;
    return node;
  }

  /// The one node of `weight` in this step.
  TapeNode<T>& use(const Weight<T>& weight) {
    if (sealed && node_for(weight) == nullptr) throw_sealed("weight", {});
    const std::size_t position = weight_index_.insert(AddressKey(data_of(weight).get())).position;
    if (position < weights.size()) {
      if (loss == nullptr && weights[position]->data != weight.value().data()) warn_changed(weight);
      return *weights[position];
    }
    TapeNode<T>& node = *weights.emplace_back(&add_leaf("weight", weight.value()));
    node.row_axes = no_rows;
    node.weight = data_of(weight);
    node.trainable = weight.trainable();
    return node;
  }

  /// Null if this step has not used `weight`.
  TapeNode<T>* node_for(const Weight<T>& weight) const {
    if (weights.size() <= 8) {  // faster than the index
      for (TapeNode<T>* node : weights) {
        if (node->weight == data_of(weight)) return node;
      }
      return nullptr;
    }
    const std::size_t position = weight_index_.find(AddressKey(data_of(weight).get()));
    return position != no_position ? weights[position] : nullptr;
  }

  /// The number of rows that were fed or, without a batch, that of the first value which has rows.
  Index batch_rows() const {
    if (row_ids.size() > 0) return row_ids.size();
    for (const auto& node : nodes()) {
      if (node->row_axes == rows_first) return node->shape[0];
    }
    return 0;
  }

  /// How a message names the row at `place` in the batch.
  std::string row_name(Index place) const {
    const bool has_ids = forward_rows < 0 || forward_rows == row_ids.size();
    return str_cat("row ", has_ids && place < row_ids.size() ? row_ids[place] : place);
  }

  void backward(TapeNode<T>& from) {
    loss = &from;
    sweep(Sweep::training, [](TapeNode<T>&, std::size_t) {});
  }

  /// Runs the backward pass, and calls `observe(node, position)` after each operation's part of it.
  template <class Observe>
  void sweep(Sweep kind, Observe observe) {
    for (const auto& node : nodes()) node->gradient(kind).reached = false;
    *loss->gradient(kind).buffer.template overwrite<T>(1) = 1;
    loss->gradient(kind).reached = true;
    for (std::size_t i = node_count_; i-- > 0;) {
      TapeNode<T>& node = *nodes_[i];
      if (node.backward == nullptr || !node.gradient(kind).reached) continue;
      Backward<T> back(node, kind);
      node.backward(node.closure.data(), back);
      observe(node, i);
    }
  }

  /// Whether `gradient(node)` can answer. What training did not need must be computed before the
  /// update.
  bool has_gradient(const TapeNode<T>& node) const {
    return loss != nullptr && (sweep_of(node) == Sweep::training || node.swept || !sealed);
  }

  /// The gradient's buffer, which holds zeros if the loss does not depend on the node.
  Buffer& gradient(TapeNode<T>& node) {
    const Sweep kind = sweep_of(node);
    if (kind == Sweep::complete && !node.swept) complete(node);
    const auto slot = node.gradient(kind);
    if (!slot.reached) std::fill_n(slot.buffer.template overwrite<T>(node.size()), node.size(), 0);
    slot.reached = true;
    return slot.buffer;
  }

  Tensor<T> gradient_tensor(TapeNode<T>& node) {
    return TensorAccess::make<T>(gradient(node), node.shape);
  }

  /// Lets go of the weights, so that an update can change them in place. Values stay readable.
  void seal() {
    sealed = true;
    for (TapeNode<T>* node : weights) {
      if (node->watched) continue;
      node->borrowed.reset();
      node->data = nullptr;
    }
  }

  void clear() {
    weights.clear();
    weight_index_.end_step();
    values.end_step();
    staging.end_step();
    for (const auto& node : nodes()) node->clear();
    node_count_ = 0;
    ++generation;
    layer = nullptr;
    loss = nullptr;
    TensorAccess::clear(row_ids);
    forward_rows = -1;
    row_measures.has_norms = row_measures.has_noise = false;
    sealed = has_masks = false;
    loss_count.reset();
    added_losses.clear();
    applications.clear();
  }

 private:
  static Sweep sweep_of(const TapeNode<T>& node) {
    return node.trainable && !node.bypassed ? Sweep::training : Sweep::complete;
  }

  [[noreturn, gnu::cold]] static void throw_sealed(const char* operation, SourceLocation where) {
    fail(operation, where, ": this step's update is done, so nothing more can be computed in ",
         "it. Compute on value() instead.");
  }

  [[gnu::cold]] void warn_changed(const Weight<T>& weight) {
    if (!first_time(TapeWarning::changed_weight)) return;
    warn("tape: weight \"", weight.name(),
         "\" has changed since this step first used it, and the step ",
         "keeps its earlier numbers. Call tape.begin() to compute with the new ones.");
  }

  TapeNode<T>& append(const char* operation, SourceLocation where, RowAxes row_axes) {
    if (node_count_ == nodes_.size()) grow();
    TapeNode<T>& node = *nodes_[node_count_++];
    node.operation = operation;
    node.where = where;
    if (layer == nullptr) {
      node.layer.reset();
    } else if (node.layer != *layer) {  // a steady step has it from the step before
      node.layer = *layer;
    }
    node.row_axes = row_axes;
    node.data = nullptr;
    return node;
  }

  [[gnu::noinline]] void grow() { nodes_.push_back(std::make_unique<TapeNode<T>>()); }

  void complete(TapeNode<T>& wanted) {
    if (!wanted.in_complete_sweep()) wanted.watched = true;
    for (const auto& node : nodes()) node->gradient(Sweep::bypassed).reached = false;
    sweep(Sweep::complete, [](TapeNode<T>&, std::size_t) {});
    for (const auto& node : nodes()) node->swept = node->in_complete_sweep();
    for (const auto& node : nodes()) {
      const auto aside = node->gradient(Sweep::bypassed);
      if (!aside.reached) continue;
      T* total = gradient(*node).template modify<T>(node->size());
      TRAINTAP_KERNEL(add(aside.buffer.template data<T>(), node->size(), total));
    }
  }

  std::vector<std::unique_ptr<TapeNode<T>>> nodes_;
  std::size_t node_count_ = 0;
  StepIndex weight_index_;
  unsigned warned_ = 0;
};

struct TapeAccess {
  template <class T>
  static Recording<T>& recording(const Tape<T>& tape) {
    return *tape.recording_;
  }
  template <class T>
  static Var<T> var(const Tape<T>& tape, TapeNode<T>& node) {
    return tape.var(node);
  }
};

template <class T>
Recording<T>& recording_of(const Tape<T>& tape) {
  return TapeAccess::recording(tape);
}

/// The `Var` for a node of this tape's present step.
template <class T>
Var<T> var_of(const Tape<T>& tape, TapeNode<T>& node) {
  return TapeAccess::var(tape, node);
}

}  // namespace traintap::detail
