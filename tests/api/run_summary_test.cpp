#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "helpers.hpp"

namespace api_run_summary_test {

using namespace api_helpers;

/// Three steps of `Line`, each followed by a validation on the same rows.
tt::RunSummary summary_of_line() {
  Line line;
  tt::Diagnosis diagnosis(tt::DiagnosisOptions{.verbose = false});
  line.trainer.fit(line.rows, {.epochs = 3,
                               .shuffle = false,
                               .validation = line.rows,
                               .callbacks = {diagnosis},
                               .verbose = false});
  return diagnosis.summary();
}

TEST_CASE("API: a run's summary describes the model and its loss") {
  const tt::RunSummary run = summary_of_line();
  const tt::LayerDescription& layer = run.layers.at(0);
  CHECK((layer.name == "line" && layer.kind == "dense" && layer.activation == "linear"));
  CHECK(layer.inputs == Names{"x"});
  CHECK(layer.trainable_weights == Names{"weight/line/kernel"});
  CHECK_FALSE(layer.frozen);

  const tt::OutputDescription& output = run.outputs.at(0);
  CHECK((output.layer == "line" && output.y_pred == "y_pred" && output.y_true == "y_true"));
  CHECK(output.loss == "MeanSquaredError");
  CHECK(output.expects == tt::LossExpects::numbers);
}

TEST_CASE("API: a hook learns how the loss reads the predictions") {
  const auto expected_by = [](const tt::Loss<>& loss) {
    tt::Model model;
    model.input({1});
    model.add(tt::Dense(2, {.kernel_initializer = tt::Ones()}));
    tt::Trainer trainer(model, loss, tt::SGD());
    std::optional<tt::LossExpects> expects;
    auto look = tt::inside_loss([&](const auto& e) {
      CHECK(e.layers().size() == 1);
      expects = e.outputs().at(0).expects;
    });
    trainer.evaluate(std::vector{1}, tt::Tensor<>({1, 2}, {0, 1}),
                     {.callbacks = {look}, .verbose = false});
    return expects;
  };
  using enum tt::LossExpects;
  CHECK(expected_by(tt::BinaryCrossentropy()) == probabilities);
  CHECK(expected_by(tt::CategoricalCrossentropy()) == distribution);
  CHECK(expected_by(tt::BinaryCrossentropy({.from_logits = true})) == binary_logits);
  CHECK(expected_by(tt::CategoricalCrossentropy({.from_logits = true})) == class_logits);
  CHECK(expected_by([](auto y_true, auto y_pred) { return y_true * y_pred; }) == unknown);
}

TEST_CASE("API: a run's summary has its counts, losses and scores") {
  const tt::RunSummary run = summary_of_line();
  CHECK((run.steps == 3 && run.planned_steps == 3 && run.batches_per_update == 1));
  CHECK((run.batch_size == 2 && run.epoch_rows == 2 && run.finished && !run.stopped_early));
  CHECK_THAT(run.first_learning_rate.value(), About(0.1));
  CHECK_THAT(run.learning_rate.value(), About(0.1));

  CHECK_THAT(run.losses, About({3}, {10, 2.5, 0.625}));
  CHECK((run.first_loss == 10 && run.highest_loss == 10 && run.highest_loss_step == 0));
  CHECK_FALSE(run.non_finite.has_value());
  const tt::EpochLosses best = run.best_epoch.value();
  CHECK(best.epoch == 2);
  CHECK_THAT(best.training, About(0.625));
  CHECK_THAT(best.validation, About(0.15625));
  CHECK(run.last_epochs.size() == 3);

  CHECK(run.score.value_or(0) < 1);
  CHECK(run.validation_score <= run.best_validation_score);
}

TEST_CASE("API: a run's summary has rows, and statistics of values and weights") {
  const tt::RunSummary run = summary_of_line();
  CHECK_THAT(run.rows["x"], About({2, 1}, {1, 2}));
  CHECK(run.validation_rows["y_true"] == run.rows["y_true"]);
  CHECK((run.recent_rows.contains("y_pred") && run.recent_validation_rows.contains("y_pred")));
  CHECK((run.rows_are_new && run.column_names.at("x").empty()));

  const tt::ValueSummary& x = run.first.at("x");
  CHECK((x.rows == 2 && x.min == 1 && x.max == 2));
  CHECK_THAT(x.rms, About(std::sqrt(2.5)));
  CHECK((x.near_zero == 0 && x.near_one == 0.5 && x.unit_difference == 0 && x.sum_error == 1));
  CHECK((x.means == std::vector{1.5} && x.deviations == std::vector{0.5}));
  CHECK(run.recent.at("x").max == 2);

  const tt::WeightSummary& w = run.weights.at(0);
  CHECK((w.name == "weight/line/kernel" && w.is_kernel));
  CHECK((w.first_rms == 1 && w.first_deviation == 0));
  CHECK((w.first_gradient == 10.0 && w.largest_gradient == 10.0 && w.gradient < 10.0));
  CHECK_THAT(w.largest_update, About(1));
  CHECK(w.update <= w.largest_update);
  CHECK_THAT(w.moved, About(w.rms - 1));
}

struct MissingValue : tt::DiagnosisRule {
  MissingValue() : DiagnosisRule("missing value") {}
  std::optional<std::string> examine(const tt::RunSummary& run) const override {
    if (!run.non_finite) return std::nullopt;
    return "fill it in.";
  }
  bool explains(std::string_view other) const override { return other == "data not finite"; }
};

TEST_CASE("API: a rule sees the first step that is not finite, and explains a built-in finding") {
  Line line;
  line.rows = {std::vector{1.0, std::numeric_limits<double>::quiet_NaN()}, std::vector{3, 6}};
  tt::Diagnosis diagnosis({.verbose = false});
  diagnosis.add_rule(MissingValue());
  const Redirect warnings(std::cerr);
  line.fit(1, {diagnosis});

  const tt::NonFiniteStep step = diagnosis.summary().non_finite.value();
  CHECK((step.step == 0 && step.value == "x" && !step.cause.empty()));
  CHECK(diagnosis.report().has(MissingValue().check()));
  CHECK_FALSE(diagnosis.report().has("data not finite"));
}

TEST_CASE("API: the options of diagnose") {
  Line line;
  const tt::DiagnoseOptions options{.batch_size = 2, .steps = 20, .class_weight = {}, .threads = 1};
  CHECK_FALSE(tt::diagnose(line.trainer, line.rows, options).has("rate too high"));
  CHECK(line.w() == 1);
}

}  // namespace api_run_summary_test
