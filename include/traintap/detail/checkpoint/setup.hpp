#pragma once

#include <ios>
#include <optional>
#include <string>
#include <vector>

#include "traintap/detail/model/layer_settings.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/detail/train/trainer_state.hpp"
#include "traintap/train/options.hpp"

// Describes a run's setup as named texts, which can be compared and printed. A checkpoint stores
// one, and a key that it lacks is not compared. So the keys and the wording of the values are file
// format.
namespace traintap::detail {

template <class Number>
std::string count_text(const std::optional<Number>& count) {
  return count ? str_cat(*count) : "not known";
}

/// The graph, and each layer's kind and options.
template <class T>
State describe_model(const Model<T>& model) {
  const Graph<T>& graph = graph_of(model);
  std::vector<std::string> vertices;
  vertices.reserve(graph.vertices.size());
  for (const auto& vertex : graph.vertices)
    vertices.push_back(str_cat(vertex->name, vertex->row_shape));
  State setup = layer_settings(graph);
  setup.set("the model", join(vertices));
  return setup;
}

/// Whether a setup lists the metrics' names. Listing them calls each metric's `result`, which may
/// be the user's code.
enum class MetricNames { listed, left_out };

/// What decides the result of one pass over `data`.
template <class T>
State describe_pass(const TrainerState<T>& trainer, const Dataset<T>& data, Index batch_size,
                    MetricNames names = MetricNames::listed) {
  State setup = describe_model(trainer.model);
  for (const auto& entry : graph_of(trainer.model).layers) {
    setup.set("the mode of layer " + entry.name, entry.trainable ? "trainable" : "frozen");
  }
  if (names == MetricNames::listed) {
    const MetricSums<T>& metrics = trainer.metrics;
    setup.set("metrics", str_cat('{', join(metrics.logs(metrics.pass_sums).names()), '}'));
  }
  setup.set("the data set's number of rows", count_text(data.rows()));
  setup.set("batch_size", str_cat(batch_size));
  return setup;
}

/// What must be the same for a resumed run to be the same run.
template <class T>
State describe_fit(const TrainerState<T>& trainer, const Dataset<T>& data,
                   const FitOptions<T>& options, MetricNames names = MetricNames::listed) {
  std::vector<std::string> class_weights;
  for (const auto& [label, weight] : options.class_weight) {
    class_weights.push_back(str_cat(label, ": ", number_text(weight)));
  }
  State setup = describe_pass(trainer, data, options.batch_size, names);
  setup.set("shuffle", options.shuffle ? "true" : "false");
  setup.set("drop_remainder", options.drop_remainder ? "true" : "false");
  setup.set("steps_per_epoch", count_text(options.steps_per_epoch));
  setup.set("class_weight", str_cat('{', join(class_weights), '}'));
  return setup;
}

struct SetupDifference {
  std::string name;
  std::string own;
  /// Empty if the other setup lacks the key.
  std::optional<std::string> other;
};

/// The entries of `own` that `other` lacks, or has with another value.
inline std::vector<SetupDifference> differences(const State& own, const State& other) {
  std::vector<SetupDifference> found;
  for (const std::string& name : own.names()) {
    SetupDifference entry{name, own.text(name), std::nullopt};
    if (other.contains(name)) entry.other = other.text(name);
    if (entry.other != entry.own) found.push_back(std::move(entry));
  }
  return found;
}

}  // namespace traintap::detail
