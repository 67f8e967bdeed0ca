#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/optimizers/clipping.hpp"
#include "traintap/detail/optimizers/slot_keys.hpp"
#include "traintap/detail/optimizers/slot_table.hpp"
#include "traintap/detail/support/read_count.hpp"
#include "traintap/detail/support/tensor_access.hpp"
#include "traintap/optimizers/slot.hpp"
#include "traintap/optimizers/update.hpp"

namespace traintap::detail {

/// All that an optimizer keeps besides its rule: the rate, the count, and each weight's slots.
template <class T>
class OptimizerState {
 public:
  using Entry = typename SlotTable<T>::Entry;

  OptimizerState(std::string optimizer, Clipping<T> clipping, std::vector<Slot> slots)
      : name(std::move(optimizer)), clipping_(std::move(clipping)), slots_(std::move(slots)) {}

  std::string name;
  double learning_rate = 0;
  Index iterations = 0;
  SlotTable<T> table;
  /// The texts that `Optimizer::record_option` was given, by name.
  State options;

  void set_accumulation_steps(Index steps) {
    accumulation_steps_ = steps;
    accumulates_ = accumulates_ || steps > 1;
  }
  Index accumulation_steps() const { return accumulation_steps_; }
  bool accumulates() const { return accumulates_; }

  /// The updates that are due, with clipped gradients, for the `weights` that the table has
  /// selected. Without a `step`, all that has been collected is due. All that can allocate happens
  /// here, before any weight changes.
  std::span<const Update<T>> prepare(std::span<Weight<T>* const> weights, Recording<T>* step) {
    if (updates_.size() < weights.size()) {
      updates_.resize(weights.size());
      slot_data_.resize(weights.size() * slots_.size());
    }
    std::size_t count = 0;
    batches_due_ = step != nullptr ? accumulation_steps_ : 1;
    if (step != nullptr) latest_rate_ = learning_rate;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      Weight<T>& weight = *weights[i];
      Entry& own = table.selected(i);
      const T* gradient = step != nullptr ? take_gradient(weight, *step) : nullptr;
      if (accumulates_) gradient = accumulate(weight, gradient, step, own);
      if (gradient == nullptr) continue;
      if (own.slots.size() < slots_.size()) add_slots(own);
      const std::span slots(slot_data_.data() + i * slots_.size(), slots_.size());
      for (std::size_t j = 0; j < slots.size(); ++j) slots[j] = modify(own.slots[j]);
      updates_[count++] = {.size = weight.value().size(),
                           .weight = weight.modify(),
                           .gradient = gradient,
                           .slots = slots,
                           .learning_rate = latest_rate_,
                           .iteration = own.updates + 1,
                           .name = weight.name()};
    }
    const std::span due(updates_.data(), count);
    clipping_.apply(due);
    return due;
  }

  /// Call this when the prepared updates have been applied.
  void count_update() {
    bool any = !accumulates_;
    for (std::size_t i = 0; i < table.selected_count(); ++i) {
      Entry& entry = table.selected(i);
      if (accumulates_ && entry.accumulated.batches() < batches_due_) continue;
      entry.accumulated.clear();
      ++entry.updates;
      any = true;
    }
    if (any) ++iterations;
  }

  /// The state of every weight that it has been given.
  State save() const { return saved(table.entries, true); }

  /// The state of one model's `weights`, which is only ever loaded for the same ones.
  State save_for(std::span<Weight<T>* const> weights) const {
    std::vector<Entry> entries;
    bool counts_differ = false;
    for (const Weight<T>* weight : weights) {
      const std::size_t position = table.position_of(*weight);
      entries.push_back(position != no_position ? table.entries[position]
                                                : Entry{data_of(*weight)});
      counts_differ = counts_differ || entries.back().updates != iterations;
    }
    return saved(entries, counts_differ);
  }

  void load(const State& state, std::span<Weight<T>* const> weights) {
    if (state.text("name") != name) {
      fail("the optimizer was ", state.text("name"), " and is now ", name, ".");
    }
    SlotTable<T> loaded;
    loaded.select(weights);
    load_entries(state, loaded.entries);
    const double rate = state.number("learning_rate");
    const bool is_in_group = state.contains("accumulated/learning_rate");
    const double latest_rate = is_in_group ? state.number("accumulated/learning_rate") : rate;
    iterations = read_count(state, "iterations");
    learning_rate = rate;
    latest_rate_ = latest_rate;
    accumulates_ = accumulates_ || is_in_group;
    table = std::move(loaded);
  }

 private:
  /// Null if the step gives `weight` no gradient.
  static const T* take_gradient(Weight<T>& weight, Recording<T>& step) {
    if (step.staging.find(weight) != nullptr) weight.modify();
    TapeNode<T>* node = step.node_for(weight);
    if (node == nullptr) return nullptr;
    node->updated = true;
    return node->trainable ? step.gradient(*node).template data<T>() : nullptr;
  }

  /// Adds the step's `gradient` to the weight's mean, and returns that mean if it is due.
  [[gnu::noinline]] const T* accumulate(const Weight<T>& weight, const T* gradient,
                                        const Recording<T>* step, Entry& entry) const {
    if (step != nullptr) {
      const auto rows = static_cast<double>(std::max<Index>(step->batch_rows(), 1));
      entry.accumulated.add(gradient, weight.value().shape(), step->loss_count.value_or(rows));
    }
    const bool is_due = entry.accumulated.batches() >= batches_due_ && weight.trainable();
    return is_due ? entry.accumulated.data() : nullptr;
  }

  [[gnu::cold]] State saved(const std::vector<Entry>& entries, bool with_counts) const {
    State state;
    state.set("name", name);
    state.set("learning_rate", learning_rate);
    state.set("iterations", iterations);
    IndexMap seen;
    for (const Entry& entry : entries) {
      const std::size_t count = ++seen[entry.weight->name];
      if (count > 1) state.set(namesakes_key(entry.weight->name), count);
    }
    for (const Entry& entry : entries) {
      const std::string label = slot_label(*entry.weight, state, seen);
      if (with_counts) state.set(updates_key(label), entry.updates);
      entry.accumulated.save(state, label);
      if (entry.accumulated.batches() > 0) state.set("accumulated/learning_rate", latest_rate_);
      for (std::size_t i = 0; i < entry.slots.size(); ++i) {
        state.set(slot_key(slots_[i].name, label), entry.slots[i]);
      }
    }
    return state;
  }

  [[gnu::cold]] void load_entries(const State& state, std::vector<Entry>& entries) const {
    IndexMap with_slots;
    for (const auto& slot : state.part("slot")) {
      const std::string label = slot.first.substr(slot.first.find('/') + 1);
      with_slots[label] = 0;
    }
    const Index usual_count = state.part("updates").empty() ? read_count(state, "iterations") : 0;
    IndexMap seen;
    bool warned = false;
    for (Entry& entry : entries) {
      const std::string label = slot_label(*entry.weight, state, seen);
      const bool counted = state.contains(updates_key(label));
      if (!counted && label != entry.weight->name) throw_unknown_namesake(entry);
      entry.updates = counted ? read_count(state, updates_key(label)) : usual_count;
      entry.accumulated.load(state, label, entry.weight->value.shape());
      if (!with_slots.contains(label)) continue;  // it never had a gradient
      for (const Slot& slot : slots_) load_slot(state, slot_key(slot.name, label), entry);
      if (with_slots[label]++ > 0 && !std::exchange(warned, true)) {
        warn(name, ": its state has one \"", label,
             "\" but several weights have that name, so each starts from a copy. ",
             "Pass only the weights that the state was saved from.");
      }
    }
  }

  void load_slot(const State& state, const std::string& key, Entry& entry) const {
    if (!state.contains(key)) {
      fail(name, ": its state lacks \"", key, "\", which these options need. ",
           "Use the options that it was saved with, or take only the weights with load_weights.");
    }
    const Tensor<T> slot = state.tensor<T>(key);
    const Shape& shape = entry.weight->value.shape();
    if (slot.shape() != shape) {
      fail(name, ": its state for \"", entry.weight->name, "\" has shape ", slot.shape(),
           " but the weight has ", shape, ". Load it for the model that it was saved from.");
    }
    entry.slots.push_back(slot);
  }

  [[noreturn]] void throw_unknown_namesake(const Entry& entry) const {
    fail(name, ": its state has several weights named \"", entry.weight->name,
         "\", and none had the numbers of this one. ",
         "Save the weights together with the state, and load them before it.");
  }

  [[gnu::noinline]] void add_slots(Entry& entry) const {
    while (entry.slots.size() < slots_.size()) {
      entry.slots.push_back(
          Tensor<T>::full(entry.weight->value.shape(), slots_[entry.slots.size()].initial));
    }
  }

  Clipping<T> clipping_;
  std::vector<Slot> slots_;
  Index accumulation_steps_ = 1;
  /// It is also set by loading a state that has gradients left to apply.
  bool accumulates_ = false;
  /// The batches that a weight must have collected for the present update to apply them.
  Index batches_due_ = 1;
  /// The learning rate at the latest batch.
  double latest_rate_ = 0;
  // These are members only so that their memory is reused.
  std::vector<Update<T>> updates_;
  std::vector<T*> slot_data_;
};

struct OptimizerAccess {
  template <class SomeOptimizer>
  static const auto& state(const SomeOptimizer& optimizer) {
    return *optimizer.state_;
  }

  template <class SomeOptimizer>
  static void update_at_every_batch(SomeOptimizer& optimizer) {
    optimizer.state_->set_accumulation_steps(1);
  }

  template <class SomeOptimizer, class T>
  static void replace_state(SomeOptimizer& optimizer, const OptimizerState<T>& state) {
    *optimizer.state_ = state;
  }
};

}  // namespace traintap::detail
