#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/autodiff/operation.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/losses/double_activation.hpp"
#include "traintap/detail/losses/output_loss.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/losses/loss.hpp"

namespace traintap {

namespace detail {

template <class T>
const OutputLoss<T>* loss_listed_for(const std::vector<OutputLoss<T>>& losses,
                                     std::string_view output) {
  for (const OutputLoss<T>& loss : losses) {
    if (loss.output == output) return &loss;
  }
  return nullptr;
}

/// Whether the loss that was given for all outputs applies to `output`. For the output of a model
/// that ran earlier in the step, it does only if the batch is still the same and has targets for
/// it.
template <class T>
bool shares_loss(const Recording<T>& recording, Age age, std::string_view output) {
  if (age != Age::earlier_forward) return age == Age::current;
  return recording.values.find(Role::y_true, output) != nullptr;
}

/// Adds up the losses of a model's several outputs: the one in `each`, or else `shared`.
template <class T, class Function>
ReducedLoss<T> add_up_outputs(Tape<T>& tape, const std::vector<OutputLoss<T>>& each,
                              const Function& shared) {
  Recording<T>& recording = recording_of(tape);
  std::optional<ReducedLoss<T>> total;
  for (std::size_t i = 0, count = recording.values.entries().size(); i < count; ++i) {
    const auto& entry = recording.values.entries()[i];
    const std::optional<std::string_view> child = child_part(entry.name, value_name::y_pred);
    if (!child) continue;
    const std::string output(*child);  // a copy, as new names move the entries
    const OutputLoss<T>* own = loss_listed_for(each, output);
    if (own == nullptr && !(shared && shares_loss(recording, entry.age, output))) continue;
    if (entry.age == Age::earlier_batch) {
      fail("loss: \"", entry.name, "\" was computed before the latest feed. Run forward again.");
    }
    const ReducedLoss<T> part =
        output_loss(tape, own != nullptr ? own->function : shared, output, *entry.node);
    recording.values.set(Role::loss, output, node_in(recording, part.loss));
    if (part.sample_loss)
      recording.values.set(Role::sample_loss, output, node_in(recording, *part.sample_loss));
    if (part.counted.mask) recording.values.set(Role::counted_mask, output, *part.counted.mask);
    total = add_weighted(tape, total, part, own != nullptr ? own->weight : 1);
  }
  if (!total) fail("loss: the step has no y_pred that it applies to. Run forward first.");
  return *total;
}

/// For a loss that reads by name: names the `label_mask` of each of several outputs.
template <class T>
void name_label_masks(Recording<T>& recording) {
  for (std::size_t i = 0, count = recording.values.entries().size(); i < count; ++i) {
    const auto output = child_part(recording.values.entries()[i].name, value_name::y_pred);
    TapeNode<T>* mask = output ? label_mask(recording, *output) : nullptr;
    if (mask != nullptr) recording.values.set(Role::counted_mask, *output, *mask);
  }
}

/// Calls a loss `function` that reads its values by name.
template <class T, class Function>
ReducedLoss<T> loss_by_name(Tape<T>& tape, const Function& function) {
  Recording<T>& recording = recording_of(tape);
  const Var<T> values = function(LossInputs<T>(tape));
  ReducedLoss<T> total = reduce_loss(
      tape, values, {}, recording.has_masks ? mask_that_fits(recording, values) : nullptr);
  if (recording.has_masks) name_label_masks(recording);
  return total;
}

/// The outputs, among a model's several, that get a "loss/<output>".
template <class T>
std::vector<std::string> outputs_with_own_loss(const Loss<T>& loss,
                                               const std::vector<std::string>& outputs) {
  if (loss.each_.empty())
    return loss.shared_ && outputs.size() > 1 ? outputs : std::vector<std::string>{};
  if (outputs.size() == 1) {
    fail("loss: a list is for a model with several outputs. Pass the one loss itself.");
  }
  std::vector<std::string> listed;
  for (const OutputLoss<T>& one : loss.each_) {
    if (std::find(outputs.begin(), outputs.end(), one.output) == outputs.end()) {
      fail_unknown("loss", "output", one.output, outputs);
    }
    listed.push_back(one.output);
  }
  return listed;
}

/// The function's `settings()`, such as "Huber, delta 1", or an empty text if it has none. A list
/// gives "box: Huber, delta 1, weight 0.5; kind: weight 1", where the second loss has no settings.
template <class T>
[[gnu::cold]] std::string describe_loss(const Loss<T>& loss) {
  std::string text = loss.shared_ ? loss.shared_.settings() : loss.by_name_.settings();
  for (const OutputLoss<T>& one : loss.each_) {
    const std::string settings = one.function.settings();
    text += str_cat(text.empty() ? "" : "; ", one.output, ": ", settings,
                    settings.empty() ? "" : ", ", "weight ", number_text(one.weight));
  }
  return text;
}

/// Whether computing the loss runs no user code.
template <class T>
bool is_all_built_in(const Loss<T>& loss) {
  for (const OutputLoss<T>& one : loss.each_) {
    if (!one.function.is_built_in()) return false;
  }
  return !loss.each_.empty() || loss.shared_.is_built_in();
}

}  // namespace detail

template <class T>
Loss<T>::Loss(std::initializer_list<OutputLoss<T>> losses) {
  if (losses.size() == 0) detail::fail("loss: the list is empty. Give a loss for some output.");
  for (const OutputLoss<T>& loss : losses) {
    if (detail::loss_listed_for(each_, loss.output) != nullptr) {
      detail::fail("loss: output \"", loss.output, "\" is listed twice. Add the two up in one.");
    }
    each_.push_back(loss);
  }
}

template <class T>
Var<T> Loss<T>::operator()(Tape<T>& tape) const {
  detail::Recording<T>& recording = detail::recording_of(tape);
  const bool has_one_output = shared_ && recording.values.is_current(detail::Role::y_pred);
  detail::ReducedLoss<T> total =
      by_name_ ? detail::loss_by_name(tape, by_name_)
      : has_one_output
          ? detail::output_loss(tape, shared_, {}, *recording.values.find(detail::Role::y_pred))
          : detail::add_up_outputs(tape, each_, shared_);
  detail::check_no_double_activation(recording);
  recording.loss_count = total.count;
  for (const auto& term : recording.added_losses)
    total.loss = total.loss + detail::var_of(tape, *term.node);
  for (detail::TapeNode<T>* node : recording.weights) {
    const Regularizer& regularizer = node->weight->regularizer;
    if (!node->trainable || (regularizer.l1 == 0 && regularizer.l2 == 0)) continue;
    total.loss = total.loss + detail::penalty(detail::var_of(tape, *node), regularizer);
  }
  if (total.sample_loss) tape.name(detail::value_name::sample_loss, *total.sample_loss);
  if (total.counted.mask)
    recording.values.set(detail::value_name::counted_mask, *total.counted.mask);
  if (total.counted.means)
    recording.values.set(detail::value_name::counted_loss, *total.counted.means);
  tape.name(detail::value_name::loss, total.loss);
  return total.loss;
}

}  // namespace traintap
