#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/hooks/run_pass.hpp"
#include "traintap/detail/kernels/thread_pool.hpp"
#include "traintap/detail/model/feed.hpp"
#include "traintap/detail/model/forward.hpp"
#include "traintap/detail/model/passes.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/tensor_access.hpp"
#include "traintap/model/model_loop.hpp"
#include "traintap/model/predict.hpp"

namespace traintap::detail {

template <class T>
const Vertex& predicted_vertex(const Graph<T>& graph, const std::string& output) {
  if (output.empty() && graph.outputs.size() == 1) return *graph.outputs.front();
  if (graph.vertices.empty()) fail("predict: the model is empty. Call model.input(shape) first.");
  if (const Vertex* named = graph.find(output)) return *named;
  std::vector<std::string> known;
  if (output.empty()) {
    for (const Vertex* vertex : graph.outputs) known.push_back(vertex->name);
    fail("predict: the model has several outputs. Choose one with {.output = ...}: ", join(known));
  }
  for (const auto& vertex : graph.vertices) known.push_back(vertex->name);
  fail_unknown("predict", "layer", output, known);
}

/// Batches of predictions, joined into one array.
template <class T>
class JoinedBatches {
 public:
  /// Batches with a mask may differ in their number of steps. Zeros make up for that.
  void append(const TapeNode<T>& batch) {
    const Shape row = batch.shape.without(0);
    const bool has_steps = batch.padding_mask != nullptr && row.rank() > 1;
    if (rows_ > 0 && (has_steps ? row.with(0, row_shape_[0]) : row) != row_shape_) {
      fail("predict: one batch gave rows of shape ", row_shape_, " and another ", row,
           ", which cannot form one array. Predict each length apart. Or, if the sequences are ",
           "padded, mask them with a Masking layer or the Embedding's mask_zero.");
    }
    if (rows_ == 0 || row.elements() > row_shape_.elements()) row_shape_ = row;
    rows_ += batch.shape[0];
    values_.insert(values_.end(), batch.data, batch.data + batch.size());
    sizes_.insert(sizes_.end(), {batch.shape[0], row.elements()});
  }

  Tensor<T> tensor() const {
    Tensor<T> result;
    T* out = overwrite(result, row_shape_.with_rows(rows_));
    const T* from = values_.data();
    for (std::size_t i = 0; i < sizes_.size(); i += 2) {
      const Index width = sizes_[i + 1];
      for (Index row = 0; row < sizes_[i]; ++row, from += width) {
        out = std::fill_n(std::copy_n(from, width, out), row_shape_.elements() - width, T(0));
      }
    }
    return result;
  }

 private:
  std::vector<T> values_;
  /// For each batch, its number of rows and the size of one.
  std::vector<Index> sizes_;
  Shape row_shape_;
  Index rows_ = 0;
};

/// One call of `Model::predict`. It returns the values of the `wanted` vertices.
template <class T>
std::vector<Tensor<T>> predict(const Model<T>& model, const Dataset<T>& data,
                               std::span<const Vertex* const> wanted,
                               const PredictOptions<T>& options) {
  const Graph<T>& graph = graph_of(model);
  const OpenCalls::RunningGuard running(graph.calls);
  require_end(data, "predict");
  Batches<T> batches = data.batches({.batch_size = options.batch_size});
  const ThreadPool threads(options.threads);
  std::vector<JoinedBatches<T>> predictions(wanted.size());
  Tape<T> tape;
  ModelLoop<T> loop(model, tape);
  HookDriver<T> hooks(options.callbacks, {.phase = Phase::predict, .epochs = 1, .loop = &loop});
  reporting_failure(hooks, [&] {
    hooks.begin_epoch(pass_size(data, batches));
    run_pass(hooks, batches, [&](const Batch<T>& batch) {
      tape.begin({.first_row = hooks.rows_seen()});
      name_fields(graph, batch, recording_of(tape));
      hooks.begin_shard(recording_of(tape).row_ids, batch.size());
      forward(graph, tape);
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        predictions[i].append(node_of(tape[wanted[i]->value_name]));
      }
      hooks.end_batch();
      tape.end();
    });
    if (hooks.run().batch == 0 && !hooks.requests().stop) fail("predict: the data has no rows.");
    hooks.end_epoch();
    hooks.finish();
  });
  std::vector<Tensor<T>> result(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) result[i] = predictions[i].tensor();
  return result;
}

}  // namespace traintap::detail
