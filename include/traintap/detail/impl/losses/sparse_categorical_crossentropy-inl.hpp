#pragma once

#include "traintap/detail/ops/label_crossentropy.hpp"
#include "traintap/losses/sparse_categorical_crossentropy.hpp"

#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/config.hpp"
#include "traintap/detail/losses/crossentropy_terms.hpp"
#include "traintap/detail/losses/targets.hpp"
#include "traintap/detail/ops/label_distributions.hpp"

namespace traintap {

TRAINTAP_INLINE SparseCategoricalCrossentropy::SparseCategoricalCrossentropy(
    const SparseCrossentropyOptions& options)
    : options_(options) {
  detail::require_from_0_to_1(name, "label_smoothing", options.label_smoothing);
}

TRAINTAP_INLINE std::string SparseCategoricalCrossentropy::settings() const {
  std::string text = name + detail::crossentropy_settings(options_);
  if (!options_.ignore_class) return text;
  return detail::str_cat(text, ", ignore_class ", Index{*options_.ignore_class});
}

template <class T>
Var<T> SparseCategoricalCrossentropy::operator()(const Var<T>& y_true, const Var<T>& y_pred) const {
  detail::check_has_classes(name, y_pred);
  detail::check_one_label_each(name, y_true, y_pred);
  const detail::TapeNode<T>* real = detail::padding_of_labels(y_true, y_pred);
  if (real == nullptr && !options_.from_logits && options_.label_smoothing == 0 &&
      !options_.ignore_class) {
    const auto logits = detail::logits_of(name, y_pred, false, detail::OutputActivation::softmax);
    if (logits) return detail::label_crossentropy(name, y_true, *logits, y_pred);
  }
  const Var<T> targets = detail::label_distributions(
      name, y_true, y_pred.shape(), options_.label_smoothing, options_.ignore_class, real);
  if (options_.ignore_class) {
    detail::note_ignored_labels(y_true, y_pred, static_cast<T>(*options_.ignore_class));
  }
  return detail::categorical_crossentropy(name, targets, y_pred, options_.from_logits);
}

}  // namespace traintap
