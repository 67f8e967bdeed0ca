#pragma once

#include <string>
#include <vector>

#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/train/open_fit.hpp"

// The entries of a keyframe, which docs/design/formats.md lists.

namespace traintap::detail {

/// The entries that all keyframes of one call of `fit` share.
template <class T>
State describe_for_keyframes(const OpenFit<T>& fit) {
  const FitOptions<T>& options = fit.options;
  State state;
  state.set_part("setup", fit.describe());
  state.set("batch_size", Index{options.batch_size});
  state.set("shuffle", options.shuffle);
  state.set("drop_remainder", options.drop_remainder);
  state.set("validation_split", options.validation_split);
  state.set("threads", Index{options.threads});
  std::vector<Index> classes;
  std::vector<double> weights;
  for (const auto& [label, weight] : options.class_weight) {
    classes.push_back(label);
    weights.push_back(weight);
  }
  if (!classes.empty()) {
    state.set("classes", Tensor<Index>(classes));
    state.set("class_weights", Tensor<double>(weights));
  }
  return state;
}

/// The options of the keyframe's `fit` that decide its steps.
template <class T>
FitOptions<T> fit_options_in(const State& keyframe) {
  const State run = keyframe.part("run");
  FitOptions<T> options{.batch_size = read_count(run, "batch_size"),
                        .shuffle = run.integer("shuffle") != 0,
                        .drop_remainder = run.integer("drop_remainder") != 0,
                        .validation_split = run.number("validation_split"),
                        .threads = read_count(run, "threads")};
  if (!run.contains("classes")) return options;
  const Tensor<Index> classes = run.tensor<Index>("classes");
  const Tensor<double> weights = run.tensor<double>("class_weights");
  for (Index i = 0; i < classes.size(); ++i) options.class_weight[classes[i]] = weights[i];
  return options;
}

/// For each layer and then each weight, 1 if it is trainable and 0 if not.
template <class T>
Tensor<Index> trainable_flags(Model<T>& model) {
  std::vector<Index> flags;
  for (const auto& layer : graph_of(model).layers) flags.push_back(layer.trainable ? 1 : 0);
  for (const Weight<T>* weight : model.weights()) flags.push_back(data_of(*weight)->frozen ? 0 : 1);
  return Tensor<Index>(flags);
}

template <class T>
void set_trainable_flags(Model<T>& model, const Tensor<Index>& flags) {
  Index place = 0;
  for (auto& layer : graph_of(model).layers) layer.trainable = flags[place++] != 0;
  for (Weight<T>* weight : model.weights()) weight->set_trainable(flags[place++] != 0);
}

template <class T>
State keyframe_of(const TrainerState<T>& trainer, const State& description) {
  State state = save_trainer(trainer, "keyframe");
  state.set("trainable", trainable_flags(trainer.model));
  state.set_part("run", description);
  return state;
}

}  // namespace traintap::detail
