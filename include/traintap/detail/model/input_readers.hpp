#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

/// Captures hold this key, followed by an input's name such as "x/age".
inline constexpr std::string_view input_readers_key = "the layers that read ";

/// Adds for each input the kinds of the first layers that compute with its numbers, and any masking
/// on the way to them.
template <class T>
[[gnu::cold]] void describe_input_readers(const Graph<T>& graph, State& setup) {
  for (const Vertex* input : graph.inputs) {
    std::vector<char> carries(graph.vertices.size());
    carries[input->place] = 1;
    std::vector<std::string> kinds;
    for (const auto& vertex : graph.vertices) {
      bool is_fed = false;
      for (const std::size_t source : vertex->sources) is_fed = is_fed || carries[source] != 0;
      if (!is_fed) continue;
      const std::string kind = graph.layers[vertex->layer].layer->kind();
      const bool only_moves =
          kind == "flatten" || kind == "reshape" || kind == "dropout" || kind == "concatenate";
      if (only_moves || kind == "masking") carries[vertex->place] = 1;
      if (!only_moves) kinds.push_back(kind);
    }
    setup.set(str_cat(input_readers_key, input->value_name), join(kinds));
  }
}

}  // namespace traintap::detail
