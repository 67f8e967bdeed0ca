#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "traintap/data/dataset.hpp"
#include "traintap/detail/autodiff/loss_notes.hpp"
#include "traintap/detail/autodiff/row_gradients.hpp"
#include "traintap/detail/blame/output_logits.hpp"
#include "traintap/detail/blame/row_loss.hpp"
#include "traintap/detail/losses/reduction.hpp"
#include "traintap/detail/model/forward.hpp"
#include "traintap/detail/train/trainer_state.hpp"

namespace traintap::detail {

/// What a backward pass begins from.
enum class Seed {
  loss,
  /// Noise that gives each row's gradient the Gauss-Newton matrix of its loss as its covariance.
  noise
};

/// Takes data through a Trainer's model and loss without dropout, and changes nothing.
template <class T>
class RowPasses {
 public:
  RowPasses(const TrainerState<T>& trainer, Index batch_size)
      : trainer_(trainer), batch_size_(batch_size) {
    for (const Weight<T>* weight : graph_of(trainer.model).weights) {
      if (!weight->trainable() || weight->value().size() == 0) continue;
      weights_.push_back(weight);
      parameters_ += weight->value().size();
    }
    if (weights_.empty())
      fail("influential_rows: the model has no trainable weights. Unfreeze a layer.");
  }

  /// From now on, softens each output that is a classifier's. See `TemperatureSearch`.
  void soften_for(const Dataset<T>& train) {
    std::vector<TemperatureSearch<T>> searches(graph().outputs.size());
    for (const Batch<T>& batch : train.batches({.batch_size = batch_size_})) {
      forward(batch);
      for (std::size_t i = 0; i < searches.size(); ++i) {
        if (outputs_[i].classifies) searches[i].add(logits(i), output(i).padding_mask);
      }
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      outputs_[i].temperature = searches[i].result();
  }

  /// The trainable weights, and their total number of elements.
  const std::vector<const Weight<T>*>& weights() const { return weights_; }
  Index parameters() const { return parameters_; }
  /// The tape's node for that one of `weights`, or null if the latest batch did not use it.
  TapeNode<T>* node(std::size_t weight) const { return step().node_for(*weights_[weight]); }

  /// Calls `visit(gradients, id)` with each row selected in turn. Messages call the data `name`.
  template <class Visit>
  void for_each_row(const Dataset<T>& data, const char* name, Seed seed, Visit visit) {
    Index batches = 0;
    for (const Batch<T>& batch : data.batches({.batch_size = batch_size_})) {
      // The loss is a mean over rows or over real steps, whereas each row's part should be its own.
      const Var<T> loss = forward(batch);
      const double count = step().loss_count.value_or(static_cast<double>(batch.size()));
      step().added_losses.clear();  // The noise leaves them out on purpose.
      tape_.backward(seed == Seed::loss ? loss * count : noisy_sum(Random(batches)));
      RowGradients<T> gradients(step());
      for (Index row = 0; row < batch.size(); ++row) {
        gradients.select(row, row + 1);
        if (!is_finite(gradients.squared_norm())) {
          fail("influential_rows: the gradient of ", name, " row ", batch.row_ids[row],
               " is not finite. Leave it out with filter or, if all rows are so, check the "
               "weights.");
        }
        visit(gradients, batch.row_ids[row]);
      }
      ++batches;
    }
    if (batches == 0) fail("influential_rows: the ", name, " data has no rows.");
  }

  /// Adds the gradient of the selected row's own loss to `sum`, which has all `parameters`.
  void add_gradient(const RowGradients<T>& row, T* sum) const {
    for (std::size_t i = 0; i < weights_.size(); sum += weights_[i++]->value().size()) {
      if (node(i) != nullptr) row.add_part(*node(i), sum);
    }
  }

  /// The selected row's loss, without penalties.
  double loss_of(const RowGradients<T>& row) {
    double loss = row_loss(loop_, row.first());
    if (loop_.find(value_name::sample_loss)) return loss;
    for (const auto& term : step().nodes()) {
      if (std::string_view(term->operation) == penalty_operation) loss -= *term->data;
    }
    return loss;
  }

 private:
  struct Output {
    OutputActivation kind;
    bool classifies;
    double temperature = 1;
  };

  Recording<T>& step() const { return recording_of(tape_); }

  const Graph<T>& graph() const { return graph_of(trainer_.model); }

  std::string_view output_name(std::size_t i) const {
    return graph().outputs.size() == 1 ? std::string_view() : graph().outputs[i]->name;
  }
  TapeNode<T>& output(std::size_t i) const {
    return *step().values.find(Role::y_pred, output_name(i));
  }

  void run_model(const Batch<T>& batch) {
    tape_.begin();
    feed(graph(), batch, tape_);
    detail::forward(graph(), tape_);
  }

  /// Only the loss can say whether an output without an activation holds logits.
  void find_output_kinds(const Batch<T>& batch) {
    run_model(batch);
    trainer_.loss(tape_);
    for (std::size_t i = 0; i < graph().outputs.size(); ++i) {
      const TapeNode<T>& node = output(i);
      const bool activated = node.activation != OutputActivation::none;
      const bool is_regression = node.activation == OutputActivation::sigmoid &&
                                 node.notes.probabilities_of != node.activation;
      const OutputActivation kind = activated ? node.activation : node.notes.logits_of;
      outputs_.push_back({kind, kind != OutputActivation::none && !is_regression});
    }
  }

  OutputLogits<T> logits(std::size_t i) const { return {tape_, output(i), outputs_[i].kind}; }

  Var<T> forward(const Batch<T>& batch) {
    if (outputs_.empty()) find_output_kinds(batch);
    run_model(batch);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (!outputs_[i].classifies) continue;
      const Var<T> softened = logits(i).softened(outputs_[i].temperature);
      node_of(softened).padding_mask = output(i).padding_mask;
      step().values.set(Role::y_pred, output_name(i), node_of(softened));
    }
    return trainer_.loss(tape_);
  }

  Var<T> noisy_sum(const Random& random) {
    Var<T> total;
    for (std::size_t i = 0; i < graph().outputs.size(); ++i) {
      const TapeNode<T>* weights = step().values.find_for(Role::sample_weight, output_name(i));
      const Var<T> part =
          sum(logits(i).values * tape_.input(logits(i).noise(
                                     weights, label_mask(step(), output_name(i)), random.fork(i))));
      total = i == 0 ? part : total + part;
    }
    return total;
  }

  const TrainerState<T>& trainer_;
  Index batch_size_;
  std::vector<const Weight<T>*> weights_;
  Index parameters_ = 0;
  std::vector<Output> outputs_;
  Tape<T> tape_;
  ModelLoop<T> loop_{std::as_const(trainer_.model), tape_};
};

}  // namespace traintap::detail
