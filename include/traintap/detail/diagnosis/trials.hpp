#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "traintap/detail/diagnosis/examination.hpp"
#include "traintap/detail/diagnosis/trial_data.hpp"
#include "traintap/detail/train/trainer_backup.hpp"
#include "traintap/diagnosis/diagnose.hpp"
#include "traintap/hooks/lambdas.hpp"

namespace traintap::detail::diagnosis {

/// How a short training ended. A loss that is not finite is given as the largest number.
struct TrialResult {
  double rate = 0;
  double loss = 0;
  /// The lowest loss on the held-out rows during the trial, since a trial may overfit. It is `loss`
  /// if no rows were held out.
  double held_out_loss = 0;
  std::optional<double> score{};

  bool diverged() const { return loss == std::numeric_limits<double>::max(); }
};

/// Runs short training trials. Each starts from the Trainer's present state, which is restored
/// afterwards.
template <class T>
class Trials {
 public:
  Trials(Trainer<T>& trainer, const DiagnoseOptions& options)
      : trainer_(trainer), backup_(trainer), options_(options) {}

  /// Trains at `rate`. If there is an `examination`, it sees the steps and applies its rules.
  TrialResult train(const TrialData<T>& data, double rate, Examination<T>* examination = nullptr) {
    backup_.restore();
    trainer_.optimizer().set_learning_rate(rate);
    OptimizerAccess::update_at_every_batch(trainer_.optimizer());
    Callbacks<T> callbacks;
    if (examination != nullptr) callbacks = hooks_of(*examination);
    const Index batches = std::ssize(data.training);
    double held_out = worst;
    for (Index step = 0; step < options_.steps; ++step) {
      const bool finite = is_finite(step_on(data.training[step % batches], callbacks));
      if (examination != nullptr && step + 1 == batches) examination->sampler.end_epoch(0, {});
      if (!finite) return {rate, worst, worst};
      if (!data.held_out.empty() && (step == options_.steps / 8 || step == options_.steps / 3)) {
        held_out = std::min(held_out, measure({.training = data.held_out}, rate).loss);
      }
    }
    TrialResult result = measure(data, rate);
    result.held_out_loss = std::min(result.held_out_loss, held_out);
    return result;
  }

  /// The loss before any update.
  double first_loss(const TrialData<T>& data) {
    backup_.restore();
    return measure(data, 0).loss;
  }

  /// The first layer whose values for one row change with the other rows of its batch, outside
  /// training. Empty if there is none.
  std::optional<std::string> layer_that_mixes_rows(const Batch<T>& batch) {
    backup_.restore();
    if (batch.size() < 2) return std::nullopt;
    // Every row becomes a copy of the first, whose own values should then stay as they are.
    const auto repeat_first = [](const std::string& /*name*/, Tensor<T>& values) {
      const Index width = values.shape().elements(1);
      T* out = modify(values);
      for (Index i = width; i < values.size(); ++i) out[i] = out[i % width];
    };
    const Batch<T> before = layer_outputs(batch);
    const Batch<T> after = layer_outputs(
        with_changed<T>({.training = {batch}}, value_name::x, repeat_first).training[0]);
    for (const auto& [name, values] : before.fields) {
      if (first_row_differs(values, after[name])) return name;
    }
    return std::nullopt;
  }

 private:
  static constexpr double worst = std::numeric_limits<double>::max();

  static Callbacks<T> hooks_of(Examination<T>& examination) {
    return {inside_loss<T>([&](const auto& e) { examination.sampler.see_weights(StepView<T>(e)); }),
            on_batch_end<T>([&](const auto& e) {
              if (examination.sampler.see_step(StepView<T>(e))) examination.examine(false);
            })};
  }

  double step_on(const Batch<T>& batch, const Callbacks<T>& callbacks) {
    return trainer_.train_on_batch(batch, {.class_weight = options_.class_weight,
                                           .callbacks = callbacks,
                                           .threads = options_.threads})["loss"];
  }

  /// Measures as in training, since a short trial leaves moving statistics far from settled.
  TrialResult measure(const TrialData<T>& data, double rate) {
    RunSampler<T> sampler;
    const Callbacks<T> callbacks{
        on_gradients<T>([](const auto& e) { e.skip_update(); }),
        on_batch_end<T>([&](const auto& e) { sampler.see_step(StepView<T>(e)); })};
    const auto mean_loss = [&](const std::vector<Batch<T>>& batches) {
      double sum = 0;
      double rows = 0;
      for (const Batch<T>& batch : batches) {
        sum += step_on(batch, callbacks) * static_cast<double>(batch.size());
        rows += static_cast<double>(batch.size());
      }
      return is_finite(sum) ? sum / rows : worst;
    };
    TrialResult result{.rate = rate, .loss = mean_loss(data.training)};
    const RunSummary seen = sampler.summary(true);
    result.score = score_of(seen.rows, seen.outputs);
    result.held_out_loss = data.held_out.empty() ? result.loss : mean_loss(data.held_out);
    return result;
  }

  /// The layers' outputs outside training, under the layers' names.
  Batch<T> layer_outputs(const Batch<T>& batch) const {
    Tape<T> tape;
    tape.begin({.training = false});
    trainer_.model().feed(tape, batch);
    trainer_.model().forward(tape);
    Batch<T> outputs;
    for (const std::string& name : tape.names()) {
      const auto layer = child_part(name, value_name::output);
      if (layer) outputs.fields.push_back({std::string(*layer), tape[name].value()});
    }
    return outputs;
  }

  static bool first_row_differs(const Tensor<T>& a, const Tensor<T>& b) {
    double size = 0;
    double gap = 0;
    for (Index i = 0; i < std::min(a.shape().elements(1), b.size()); ++i) {
      size += std::abs(a[i]);
      gap += std::abs(a[i] - b[i]);
    }
    return gap > 1e-3 * size;
  }

  Trainer<T>& trainer_;
  TrainerBackup<T> backup_;
  const DiagnoseOptions& options_;
};

}  // namespace traintap::detail::diagnosis
