#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/autodiff/recording_pool.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap {

template <class T>
Tape<T>::Tape() : recording_(detail::RecordingPool<T>::take()) {}

template <class T>
Tape<T>::~Tape() {
  detail::RecordingPool<T>::give_back(recording_);
}

template <class T>
void Tape<T>::begin(const TapeOptions& options) {
  end();
  options_ = options;
}

template <class T>
void Tape<T>::end() {
  recording_->clear();
}

template <class T>
Var<T> Tape<T>::input(const Tensor<T>& value) {
  return var(recording_->add_leaf("input", value));
}

template <class T>
Var<T> Tape<T>::variable(const Tensor<T>& value) {
  detail::TapeNode<T>& node = recording_->add_leaf("variable", value);
  node.trainable = true;
  return var(node);
}

template <class T>
Var<T> Tape<T>::weight(const Weight<T>& weight) {
  return var(recording_->use(weight));
}

template <class T>
void Tape<T>::name(std::string_view name, const Var<T>& value) {
  recording_->values.set(name, detail::node_in(*recording_, value));
}

template <class T>
std::optional<Var<T>> Tape<T>::find(std::string_view name) const {
  if (detail::TapeNode<T>* node = recording_->values.find(name)) return var(*node);
  const auto weight = detail::child_part(name, detail::value_name::weight);
  if (!weight) return std::nullopt;
  for (auto used = recording_->weights.rbegin(); used != recording_->weights.rend(); ++used) {
    if ((*used)->weight_name() == *weight) return var(**used);
  }
  return std::nullopt;
}

template <class T>
Var<T> Tape<T>::operator[](std::string_view name) const {
  std::optional<Var<T>> value = find(name);
  if (!value) detail::fail_unknown("step", "value", name, names());
  return *std::move(value);
}

template <class T>
std::vector<std::string> Tape<T>::names() const {
  std::vector<std::string> result;
  for (const auto& entry : recording_->values.entries()) result.push_back(entry.name);
  for (const detail::TapeNode<T>* used : recording_->weights) {
    result.push_back(detail::child_name(detail::value_name::weight, used->weight_name()));
  }
  return result;
}

template <class T>
void Tape<T>::backward(const Var<T>& loss) {
  if (detail::VarAccess::recording(loss) != recording_ || recording_->loss != nullptr) {
    detail::fail("backward: it runs once in a step, on a loss of the same tape. ",
                 "Add up the losses, or begin another step.");
  }
  detail::TapeNode<T>& node = detail::node_of(loss);
  if (node.shape.rank() != 0) {
    detail::fail("backward: the loss must be one scalar, but has shape ", node.shape,
                 ". Reduce it with mean.");
  }
  recording_->backward(node);
  for (const auto& term : recording_->added_losses) {
    if (!term.node->trainable || term.node->gradient(detail::Sweep::training).reached) continue;
    if (!recording_->first_time(detail::TapeWarning::unused_term)) break;
    detail::warn("backward: a layer added the term \"", term.name, "\", which is no part of this ",
                 "loss. Compute the loss with a Loss, or add tape[\"loss/", term.name,
                 "\"] to it.");
  }
}

template <class T>
Tensor<T> Tape<T>::gradient(const Var<T>& value) {
  detail::TapeNode<T>& node = detail::node_of(value);
  detail::Recording<T>& step = *detail::VarAccess::recording(value);
  if (&step != recording_ && recording_->first_time(detail::TapeWarning::foreign_gradient)) {
    detail::warn(
        "gradient: the Var belongs to another tape, so the answer is for that tape's loss. ",
        "Ask the tape that computed it.");
  }
  if (!step.has_gradient(node)) {
    detail::fail("gradient: ", step.loss == nullptr
                                   ? "the backward pass has not run yet."
                                   : "training did not need this one, and the weights have "
                                     "changed since. Ask for it in on_gradients.");
  }
  return step.gradient_tensor(node);
}

template <class T>
Var<T> Tape<T>::var(detail::TapeNode<T>& node) const {
  return detail::VarAccess::make(recording_, node);
}

}  // namespace traintap
