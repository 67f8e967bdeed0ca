#pragma once

#include <filesystem>
#include <string>

#include "traintap/detail/formats/checksums.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/safetensors.hpp"
#include "traintap/detail/model/layer_settings.hpp"
#include "traintap/detail/model/weights_state.hpp"
#include "traintap/model/model_files.hpp"

namespace traintap::detail {

inline State read_checked(const std::filesystem::path& path) {
  State file = read_safetensors(path);
  with_path_in_errors(path, [&] { verify_checksums(file); });
  return file;
}

/// Sets the weights whose names and shapes are those of one of the `tensors`.
template <class T>
SkippedWeights restore_those_that_fit(const Graph<T>& graph, const State& tensors,
                                      std::string_view operation) {
  const auto fits = [&](const Weight<T>* weight) {
    return weight != nullptr && tensors.contains(weight->name()) &&
           tensors.tensor<T>(weight->name()).shape() == weight->value().shape();
  };
  SkippedWeights skipped;
  for (const auto& entry : tensors) {
    if (!fits(graph.find_weight(entry.first))) skipped.in_file.push_back(entry.first);
  }
  for (Weight<T>* weight : graph.weights) {
    fits(weight) ? weight->assign(tensors.tensor<T>(weight->name()))
                 : skipped.in_model.push_back(weight->name());
  }
  if (skipped.in_model.size() == graph.weights.size()) {
    warn(operation,
         ": none of its weights fits this model. Give the layers the names that they had when the "
         "file was written.");
  }
  return skipped;
}

template <class T>
SkippedWeights load_weights(const Graph<T>& graph, const std::filesystem::path& path,
                            bool partial) {
  const State file = read_checked(path);
  const State weights = file.contains("traintap.format") ? file.part(value_name::weight) : file;
  const std::string operation = str_cat("load_weights from ", path);
  const std::string changes = changed_layers(graph, file.part("setup"), partial);
  SkippedWeights skipped;
  if (partial) {
    skipped = restore_those_that_fit(graph, tensors_in<T>(weights), operation);
  } else {
    restore_weights<T>(graph.weights, weights, operation);
  }
  if (!changes.empty())
    warn(operation, ": the weights were saved from other layers, so results may differ.", changes);
  return skipped;
}

}  // namespace traintap::detail
