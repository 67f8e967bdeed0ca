#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/optimizers/optimizer_state.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/optimizers/optimizer.hpp"

namespace traintap {

template <class T>
Optimizer<T>::Optimizer(const OptimizerOptions& options, std::string name,
                        std::vector<Slot> slots) {
  detail::Clipping<T> clipping(name, options.clipnorm, options.clipvalue, options.global_clipnorm);
  state_ = std::make_unique<detail::OptimizerState<T>>(std::move(name), std::move(clipping),
                                                       std::move(slots));
  set_learning_rate(options.learning_rate);
  const auto record_limit = [&](std::string_view option, const std::optional<double>& limit) {
    record_option(option, limit ? detail::number_text(*limit) : "not set");
  };
  record_limit("clipnorm", options.clipnorm);
  record_limit("clipvalue", options.clipvalue);
  record_limit("global_clipnorm", options.global_clipnorm);
  const Index steps = options.gradient_accumulation_steps;
  state_->set_accumulation_steps(
      detail::require_at_least(state_->name, "gradient_accumulation_steps", steps, 1));
  record_option("gradient_accumulation_steps", static_cast<double>(steps));
}

template <class T>
Optimizer<T>::Optimizer(const Optimizer& other)
    : state_(std::make_unique<detail::OptimizerState<T>>(*other.state_)) {}

template <class T>
Optimizer<T>::Optimizer(Optimizer&& other) noexcept
    : state_(std::make_unique<detail::OptimizerState<T>>(std::move(*other.state_))) {}

template <class T>
Optimizer<T>& Optimizer<T>::operator=(const Optimizer& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

template <class T>
Optimizer<T>& Optimizer<T>::operator=(Optimizer&& other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

template <class T>
Optimizer<T>::~Optimizer() = default;

template <class T>
void Optimizer<T>::update(std::span<Weight<T>* const> weights, Tape<T>& tape) {
  detail::Recording<T>& step = detail::recording_of(tape);
  const auto is_updated = [&](const Weight<T>* weight) {
    const detail::TapeNode<T>* node = step.node_for(*weight);
    return node != nullptr && node->updated;
  };
  if (step.loss == nullptr ||
      (step.sealed && std::any_of(weights.begin(), weights.end(), is_updated))) {
    detail::fail("update: it comes once in a step, after backward.");
  }
  state_->table.select(weights);
  step.seal();
  apply_or_undo(weights, &step);
}

template <class T>
void Optimizer<T>::flush(std::span<Weight<T>* const> weights) {
  if (!state_->accumulates()) return;
  state_->table.select(weights);
  apply_or_undo(weights, nullptr);
}

template <class T>
void Optimizer<T>::apply_or_undo(std::span<Weight<T>* const> weights, detail::Recording<T>* step) {
  if (never_throws()) return apply_all(weights, step);

  // While these handles are held, the update writes to copies.
  std::vector<Tensor<T>> before;
  for (const Weight<T>* weight : weights) before.push_back(weight->value());
  auto slots_before = state_->table.entries;
  try {
    apply_all(weights, step);
  } catch (...) {
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i]->assign(std::move(before[i]));
    state_->table.entries = std::move(slots_before);
    throw;
  }
}

template <class T>
void Optimizer<T>::apply_all(std::span<Weight<T>* const> weights, detail::Recording<T>* step) {
  for (const Update<T>& update : state_->prepare(weights, step)) apply(update);
  state_->count_update();
  if (step == nullptr || step->staging.entries().empty()) return;
  for (Weight<T>* weight : weights) {
    const Tensor<T>* staged = step->staging.find(*weight);
    if (staged != nullptr) std::copy(staged->begin(), staged->end(), weight->modify());
  }
}

template <class T>
const std::string& Optimizer<T>::name() const {
  return state_->name;
}

template <class T>
double Optimizer<T>::learning_rate() const {
  return state_->learning_rate;
}

template <class T>
void Optimizer<T>::set_learning_rate(double rate) {
  state_->learning_rate = detail::require_non_negative(name(), "learning_rate", rate);
}

template <class T>
Index Optimizer<T>::iterations() const {
  return state_->iterations;
}

template <class T>
State Optimizer<T>::save_state() const {
  return state_->save();
}

template <class T>
void Optimizer<T>::load_state(const State& state, std::span<Weight<T>* const> weights) {
  state_->load(state, weights);
}

template <class T>
void Optimizer<T>::require_non_negative(std::string_view option, double value) const {
  detail::require_non_negative(name(), option, value);
}

template <class T>
void Optimizer<T>::require_fraction(std::string_view option, double value) const {
  detail::require_from_0_below_1(name(), option, value);
}

template <class T>
void Optimizer<T>::record_option(std::string_view option, double value) {
  record_option(option, detail::number_text(value));
}

template <class T>
void Optimizer<T>::record_option(std::string_view option, std::string_view value) {
  state_->options.set(option, std::string(value));
}

}  // namespace traintap
