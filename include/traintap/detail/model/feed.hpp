#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/core/batch.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/losses/targets.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/value_names.hpp"

// Checks a batch against a graph, and names its fields on a tape.
namespace traintap::detail {

inline bool rows_fit(const Shape& batch, const Shape& row) {
  if (batch.rank() != row.rank() + 1) return false;
  for (Index axis = 0; axis < row.rank(); ++axis) {
    const Index length = batch.begin()[axis + 1];
    if (row.begin()[axis] == any ? length < 1 : length != row.begin()[axis]) return false;
  }
  return true;
}

/// The vertex that a field such as "x" or "x/age" is for. The bare `parent` stands for the only
/// one.
inline const Vertex* vertex_for(std::string_view field, std::string_view parent,
                                const std::vector<const Vertex*>& vertices) {
  if (field == parent) return vertices.size() == 1 ? vertices.front() : nullptr;
  const std::optional<std::string_view> name = child_part(field, parent);
  for (const Vertex* vertex : vertices) {
    if (vertex->name == name) return vertex;
  }
  return nullptr;
}

template <class T>
[[noreturn]] void throw_wrong_inputs(const Graph<T>& graph, const Batch<T>& batch) {
  std::vector<std::string> wanted;
  wanted.reserve(graph.inputs.size());
  for (const Vertex* input : graph.inputs) wanted.push_back(input->value_name);
  fail("model: its inputs are ", join(wanted), ", but the data's fields are ", join(batch.names()),
       ". Give one field for each input, under that name.");
}

[[noreturn]] inline void throw_wrong_shape(const Vertex& input, const Shape& shape) {
  fail("model: input \"", input.name, "\" takes rows of shape ", input.row_shape, ", but ",
       input.value_name, " has shape ", shape, ". Rows come first, so it should be ",
       input.row_shape.with_rows(shape.rank() > 0 ? shape[0] : 1), ".");
}

/// For `values` whose rows do not fit the input as they are.
template <class T>
Tensor<T> shaped_input(const Vertex& input, const Tensor<T>& values) {
  Tensor<T> column = with_trailing_axis(values, input.row_shape);
  if (!rows_fit(column.shape(), input.row_shape)) throw_wrong_shape(input, values.shape());
  return column;
}

/// Where the steps vary, targets (N, 1) are one for each step only in a batch of one step.
template <class T>
Tensor<T> shaped_target(const Graph<T>& graph, const Batch<T>& batch, const Tensor<T>& values,
                        const Shape& row) {
  const auto has_one_step = [](const Shape& given, const Shape& declared) {
    return given.rank() > 1 && given[1] == 1 && declared.rank() > 0 && declared[0] == any;
  };
  if (!has_one_step(values.shape(), row)) return with_trailing_axis(values, row);
  for (const auto& [name, field] : batch.fields) {
    const Vertex* input = vertex_for(name, value_name::x, graph.inputs);
    if (input != nullptr && has_one_step(field.shape(), input->row_shape))
      return with_trailing_axis(values, row);
  }
  return values;
}

template <class T>
void require_input(const Graph<T>& graph) {
  if (graph.inputs.empty()) fail("model: it has no input. Call model.input(shape) first.");
}

/// Checks each field, and calls `use(name, values)` with the name and the shape that it has on a
/// tape.
template <class T, class Use>
void for_each_field(const Graph<T>& graph, const Batch<T>& batch, Use use) {
  require_input(graph);
  if (batch.size() == 0) fail("model: the batch has no row ids. Give one for each row.");
  std::size_t inputs_fed = 0;
  for (const auto& [name, values] : batch.fields) {
    if (values.shape().rank() == 0 || values.shape()[0] != batch.size()) {
      fail("model: field \"", name, "\" has shape ", values.shape(), " but the batch has ",
           batch.size(), " row ids. Every field needs one row for each id.");
    }
    if (is_within(name, value_name::x)) {
      const Vertex* input = vertex_for(name, value_name::x, graph.inputs);
      if (input == nullptr || ++inputs_fed > graph.inputs.size()) throw_wrong_inputs(graph, batch);
      if (rows_fit(values.shape(), input->row_shape)) {
        use(input->value_name, values);
      } else {
        use(input->value_name, shaped_input(*input, values));
      }
    } else if (const Vertex* output = vertex_for(name, value_name::y_true, graph.outputs)) {
      const std::string_view target =
          graph.outputs.size() == 1 ? value_name::y_true : std::string_view(name);
      if (values.shape().rank() != output->row_shape.rank()) {
        use(target, values);
      } else {
        use(target, shaped_target(graph, batch, values, output->row_shape));
      }
    } else if (is_child(name, value_name::sample_weight) &&
               (graph.outputs.size() == 1 ||
                !vertex_for(name, value_name::sample_weight, graph.outputs))) {
      fail("model: field \"", name, "\" would weigh nothing, as it names none of several outputs. ",
           "Call it sample_weight, or after an output.");
    } else {
      use(name, values);
    }
  }
  if (inputs_fed != graph.inputs.size()) throw_wrong_inputs(graph, batch);
}

/// All that feeding takes in a step that has just begun.
template <class T>
void name_fields(const Graph<T>& graph, const Batch<T>& batch, Recording<T>& step) {
  for_each_field(graph, batch, [&](std::string_view name, const Tensor<T>& values) {
    TapeNode<T>& node = step.add_leaf("input", values);
    step.values.set(name, node).fed = true;
  });
  step.row_ids = batch.row_ids;
}

/// Whether a value means something only for the rows of the batch that it came with.
constexpr bool belongs_to_batch(std::string_view name, bool fed) {
  return fed ? !is_within(name, value_name::x)
             : is_within(name, value_name::y_true) || is_within(name, value_name::sample_weight) ||
                   is_within(name, value_name::y_pred) || is_within(name, value_name::sample_loss);
}

/// Feeds a step that has named values already. A batch that replaces an input by other rows takes
/// the place of the earlier batch, whose other fields go. Its predictions stay readable, but no
/// loss picks them. Any other batch adds to what is there.
template <class T>
[[gnu::cold]] void feed_again(const Graph<T>& graph, const Batch<T>& batch, Recording<T>& step) {
  const bool other_ids = step.row_ids.size() > 0 && step.row_ids != batch.row_ids;
  bool replaces = false;
  for_each_field(graph, batch, [&](std::string_view name, const Tensor<T>& values) {
    const TapeNode<T>* earlier = is_within(name, value_name::x) ? step.values.find(name) : nullptr;
    if (earlier != nullptr && (other_ids || earlier->tensor() != values)) replaces = true;
  });
  for (auto& entry : step.values.entries()) {
    if (!belongs_to_batch(entry.name, entry.fed)) continue;
    if (replaces) {
      entry.age = Age::earlier_batch;
    } else if (entry.fed && !batch.contains(entry.name) &&
               (other_ids || is_within(entry.name, value_name::sample_weight)) &&
               step.first_time(TapeWarning::kept_field)) {
      warn("feed: this batch has no \"", entry.name,
           "\" and replaces no input, so that of the step's ",
           "earlier batch still holds. Give this batch its own, or call tape.begin() between the "
           "two.");
    }
  }
  name_fields(graph, batch, step);
  step.values.erase_if([](const auto& entry) {
    return entry.age == Age::earlier_batch && !is_within(entry.name, value_name::y_pred);
  });
}

/// If it throws, the tape's names are as they were.
template <class T>
void feed(const Graph<T>& graph, const Batch<T>& batch, Tape<T>& tape) {
  Recording<T>& step = recording_of(tape);
  step.require_open("feed");
  if (!step.values.entries().empty()) return feed_again(graph, batch, step);
  try {
    name_fields(graph, batch, step);
  } catch (...) {
    step.values.end_step();
    throw;
  }
}

}  // namespace traintap::detail
