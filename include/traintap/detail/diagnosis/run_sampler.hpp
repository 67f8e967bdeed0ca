#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/diagnosis/guess_setup.hpp"
#include "traintap/detail/diagnosis/loss_curve.hpp"
#include "traintap/detail/diagnosis/non_finite_step.hpp"
#include "traintap/detail/diagnosis/weight_tracker.hpp"
#include "traintap/detail/diagnosis/window.hpp"
#include "traintap/detail/support/column_names.hpp"

namespace traintap::detail::diagnosis {

/// Turns the steps of a run into a `RunSummary`. It reads every step's loss, and the rest only in
/// windows. Those follow each other closely at first, when most faults show, and then ever more
/// rarely.
template <class T>
class RunSampler {
 public:
  using Summary = RunSummary;

  Index steps() const { return run_.steps; }

  /// Lets the last window be placed at the end of the run.
  void plan(Index steps_to_come) { run_.planned_steps = run_.steps + steps_to_come; }

  /// Gives the names for `column_names_in`, where the steps' events cannot.
  void name_columns(const State& names) { column_names_ = names; }

  void set_stopped_early(bool stopped) { run_.stopped_early = stopped; }

  /// A number that changes when the last weight does. It is 0 if no weight is readable.
  double weight_digest(const Event<T>& e) const {
    const auto weight = weights_.empty() ? std::nullopt : e.find(weights_.back().summary.name);
    return weight ? std::accumulate(weight->begin(), weight->end(), 0.0) : 0;
  }

  bool wants(std::string_view name) const {
    if (is_part_of_answers(name) || is_child(name, value_name::mask)) return true;
    if (is_within(name, value_name::x) && !run_.epoch_rows) return true;
    // A loop may publish its weights after the update, for the next step to read.
    if (is_within(name, value_name::weight))
      return run_.steps + 1 >= next_window_ && wants_weights();
    if (!in_window()) return false;
    if (is_weight_or_its_gradient(name)) return wants_weights();
    return window_.wants_values() && !is_child(name, value_name::gradient);
  }

  /// Call this at the same point of each training step, and before `see_step`.
  void see_weights(const StepView<T>& step) {
    if (!in_window() || !wants_weights()) return;
    if (window_.steps == 0) describe(step);
    for (WeightTracker<T>& tracker : weights_) {
      if (const auto weight = step.find(tracker.summary.name))
        tracker.see_weight(*weight, step.step(), run_.batches_per_update > 1);
    }
  }

  /// True if the summary has changed enough for the rules to be applied again.
  bool see_step(const StepView<T>& step) {
    if (step.phase() == Phase::validation) {
      see_validation(step);
      return false;
    }
    if (names_.rows.empty() || (in_window() && window_.steps == 0)) describe(step);
    const bool turned_non_finite = see_loss(step);
    if (!run_.epoch_rows) see_first_epoch(step);
    const bool sampled = in_window();
    if (sampled) sample(step);
    rows_seen_ += step.size();
    ++run_.steps;
    if (!sampled || wants_weights() || window_.rows() < window_rows()) {
      return turned_non_finite;
    }
    close_window();
    return true;
  }

  /// A guard may stop a step whose loss is still finite, and whose gradient or update is not.
  void see_failure(const BatchEnd<T>& e) {
    if (!run_.non_finite && e.first_non_finite())
      run_.non_finite = describe_non_finite(StepView<T>(e));
  }

  /// Returns true if the rules should be applied again.
  bool end_epoch(Index epoch, const Logs& logs) {
    const bool is_first = !run_.epoch_rows && run_.steps > 0;
    if (is_first) run_.epoch_rows = rows_seen_;
    if (logs.contains("loss") && logs.contains("val_loss")) {
      note_losses({epoch, logs["loss"], logs["val_loss"]});
    }
    const bool validated = validation_answers_.seen() > 0;
    if (validated) score_validation();
    return is_first || validated;
  }

  RunSummary summary(bool finished) const {
    RunSummary run = run_;
    run.finished = finished;
    run.rows = rows_.batch();
    run.validation_rows = validation_rows_.batch();
    run.recent_validation_rows = recent_validation_.batch();
    const bool open_is_better = finished && window_.answers.seen() > recent_answers_.seen() / 2;
    run.recent_rows = (open_is_better ? window_.answers : recent_answers_).batch();
    if (open_is_better) run.recent = window_.values();
    run.score = score_of(run.recent_rows, run.outputs);
    run.losses = curve_.means();
    for (const WeightTracker<T>& tracker : weights_) run.weights.push_back(tracker.summary);
    remove_fixed_weights(run);
    return run;
  }

  /// The open window is left out, and the next step begins it again.
  template <class Visit>
  void visit_state(Visit& visit) {
    visit(run_.steps, run_.batch_size, run_.epoch_rows, run_.first_learning_rate,
          run_.learning_rate, run_.first, run_.recent, run_.first_loss, run_.highest_loss,
          run_.highest_loss_step, run_.non_finite, run_.best_epoch, run_.last_epochs,
          run_.validation_score, run_.best_validation_score, run_.stopped_early, run_.layers,
          run_.outputs, run_.batches_per_update);
    visit(rows_, validation_rows_, recent_answers_, recent_validation_, curve_, weights_,
          rows_seen_, next_window_, validation_is_due_, unshuffled_);
  }

 private:
  bool in_window() const { return run_.steps >= next_window_; }
  /// An update is the difference between two steps' weights, so a window reads the weights until it
  /// has seen one.
  bool wants_weights() const { return window_.steps <= run_.batches_per_update; }

  /// Rows that are not shuffled may differ along the epoch, so then a window takes all of it.
  Index window_rows() const {
    if (unshuffled_ && run_.epoch_rows) return std::max<Index>(*run_.epoch_rows, 32);
    return std::max<Index>(std::min({rows_seen_ / 4, run_.epoch_rows.value_or(1024), Index{1024}}),
                           32);
  }

  void describe(const StepView<T>& step) {
    names_ = sampled_names(step);
    const InsideLoss<T>* event = step.event();
    for (const std::string& field : names_.rows) {
      if (run_.column_names.contains(field)) continue;
      auto& columns = run_.column_names[field] = column_names_in(&column_names_, field);
      if (columns.empty() && event) columns = event->column_names(field);
    }
    if (event) run_.batches_per_update = event->batches_per_update();
    run_.layers = event ? event->layers() : std::vector<LayerDescription>();
    if (run_.layers.empty()) run_.layers = guess_layers(step);
    filter_ = PaddingFilter<T>(step, run_.layers);
    for (const LayerDescription& layer : run_.layers) {
      for (const std::string& name : layer.trainable_weights) track(name);
    }
    if (run_.outputs.empty() && event) run_.outputs = event->outputs();
    if (run_.outputs.empty()) run_.outputs = guess_outputs(step);
    for (OutputDescription& output : run_.outputs) {
      if (output.expects == LossExpects::unknown) guess_loss(step, output);
    }
  }

  void track(const std::string& name) {
    const auto is_it = [&](const WeightTracker<T>& one) { return one.summary.name == name; };
    if (std::none_of(weights_.begin(), weights_.end(), is_it)) {
      weights_.emplace_back().summary.name = name;
    }
  }

  bool see_loss(const StepView<T>& step) {
    const double loss = step.loss();
    if (run_.steps == 0) run_.batch_size = step.size();
    if (!is_finite(loss)) {
      if (run_.non_finite) return false;
      run_.non_finite = describe_non_finite(step);
      return true;
    }
    if (curve_.means().empty()) run_.first_loss = run_.highest_loss = loss;
    if (loss > run_.highest_loss) run_.highest_loss_step = step.step();
    run_.highest_loss = std::max(run_.highest_loss, loss);
    curve_.add(loss);
    return false;
  }

  void see_first_epoch(const StepView<T>& step) {
    rows_.add(step, names_.rows, filter_);
    if (!unshuffled_) return;
    for (const Index id : step.row_ids()) {
      unshuffled_ = unshuffled_ && id >= latest_id_;
      latest_id_ = id;
    }
  }

  void sample(const StepView<T>& step) {
    if (wants_weights()) {
      for (WeightTracker<T>& tracker : weights_) {
        const auto gradient = step.find(gradient_name(tracker.summary.name));
        if (gradient) tracker.see_gradient(*gradient);
      }
    }
    if (window_.steps == 0) run_.learning_rate = step.learning_rate();
    window_.add(step, names_, filter_);
    if (run_.steps > 0) return;
    run_.first = window_.values();
    run_.first_learning_rate = run_.learning_rate;
  }

  void close_window() {
    run_.recent = window_.values();
    recent_answers_ = std::move(window_.answers);
    window_ = {};
    validation_is_due_ = true;
    next_window_ = run_.steps + std::min(run_.steps / 2, std::max<Index>(2000, run_.steps / 8));
    if (!run_.planned_steps) return;
    const Index rows = unshuffled_ && run_.epoch_rows ? *run_.epoch_rows : 1024;
    const Index length = std::min(rows / run_.batch_size + 2, *run_.planned_steps / 4);
    const Index last_window = *run_.planned_steps - length;
    if (run_.steps <= last_window) next_window_ = std::min(next_window_, last_window);
  }

  void see_validation(const StepView<T>& step) {
    if (!run_.epoch_rows) validation_rows_.add(step, names_.rows, filter_);
    const bool is_last = run_.planned_steps && run_.steps >= *run_.planned_steps;
    if (validation_is_due_ || is_last) validation_answers_.add(step, names_.answers, filter_);
  }

  void score_validation() {
    run_.validation_score =
        score_of(validation_answers_.batch(), run_.outputs, is_weighted(recent_answers_.batch()));
    run_.best_validation_score = std::max(run_.best_validation_score, run_.validation_score);
    recent_validation_ = std::exchange(validation_answers_, {});
    validation_is_due_ = false;
  }

  void note_losses(const EpochLosses& losses) {
    if (!is_finite(losses.validation)) return;
    if (!run_.best_epoch || losses.validation < run_.best_epoch->validation)
      run_.best_epoch = losses;
    if (run_.last_epochs.size() == 3) run_.last_epochs.erase(run_.last_epochs.begin());
    run_.last_epochs.push_back(losses);
  }

  /// The summary, without the fields that `summary` computes from the members below.
  RunSummary run_;
  State column_names_;
  SampledNames names_;
  PaddingFilter<T> filter_;
  RowSample<T> rows_;
  RowSample<T> validation_rows_;
  RowSample<T> recent_answers_;
  RowSample<T> recent_validation_;
  RowSample<T> validation_answers_;
  Window<T> window_;
  LossCurve curve_;
  std::vector<WeightTracker<T>> weights_;
  Index rows_seen_ = 0;
  Index next_window_ = 0;
  Index latest_id_ = 0;
  bool validation_is_due_ = false;
  bool unshuffled_ = true;
};

}  // namespace traintap::detail::diagnosis
