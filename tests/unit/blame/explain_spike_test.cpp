#include <traintap/traintap.hpp>

#include <cmath>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "support/spike_run.hpp"
#include "support/testing.hpp"

namespace explain_spike_test {

using enum tt::SpikeCause;
using support::Fault;

/// A linear model that has learned its data by step 60. Row `at(step, i)` is the i-th of a step.
struct Run {
  static constexpr tt::Index steps = 100;

  explicit Run(const tt::Loss<>& loss = tt::MeanSquaredError(), tt::Index batch_rows = 8)
      : rows(batch_rows), trainer(model, loss, tt::SGD({.learning_rate = 0.1})) {
    for (tt::Index i = 0; i < steps * rows; ++i) {
      y.push_back(x[3 * i] - x[3 * i + 2] + 0.1F * static_cast<float>(tt::Random(2).normal(i)));
    }
    model.input({3});
    model.add(tt::Dense(1));
  }

  tt::Index at(tt::Index step, tt::Index row = 0) const { return step * rows + row; }
  tt::Dataset<> data() const {
    return {tt::Tensor<>(x).reshaped({steps * rows, 3}), tt::Tensor<>(y)};
  }

  void fit(tt::Callbacks<> callbacks = {}, bool store_batches = false) {
    callbacks.emplace_back(
        tt::FlightRecorder({.directory = folder / "run", .store_batches = store_batches}));
    trainer.fit(data(),
                {.batch_size = rows, .shuffle = false, .callbacks = callbacks, .verbose = false});
  }

  tt::Spike explain(tt::Index step, const tt::SpikeOptions& options = {}) {
    return tt::explain_spike(trainer, data(), folder / "run", step, options);
  }

  tt::Index rows;
  std::vector<float> x = support::to_vector(support::random_tensor({steps * rows, 3}, 1));
  std::vector<float> y;
  support::ScratchFolder folder;
  tt::Model<> model;
  tt::Trainer<> trainer;
};

TEST_CASE("explain_spike lists no row that came after the spike") {
  Run run;
  run.x[3 * run.at(70, 5) + 1] = 200;
  run.x[3 * run.at(72, 1) + 1] = 200;
  run.fit();
  const tt::Spike spike = run.explain(70);
  CHECK(spike.rows.at(0).id == run.at(70, 5));
  for (const tt::SpikeRow& row : spike.rows) CHECK(row.step <= 70);
}

TEST_CASE("explain_spike blames the row that spoiled the weights, and shows its column") {
  Run run;
  run.x[3 * run.at(70, 5) + 1] = 200;
  run.fit();
  const tt::Tensor<> kernel = run.model.weight("dense/kernel");
  for (const tt::Index step : {70, 71, 80}) {
    const tt::Spike spike = run.explain(step);
    CHECK(spike.cause == row_update);
    const tt::SpikeRow& first = spike.rows.at(0);
    CHECK(first.id == run.at(70, 5));
    CHECK(first.step == 70);
    CHECK(first.score > 0);
    for (std::size_t i = 1; i < spike.rows.size(); ++i) CHECK(spike.rows[i].score == 0);
    REQUIRE(first.unusual_columns.size() == 1);
    CHECK(first.unusual_columns[0].column == 1);
    CHECK(first.unusual_columns[0].value == 200);
    CHECK(first.loss ==
          tt::rewind(run.trainer, run.data(), run.folder / "run", 70)["sample_loss"][5]);
    std::ostringstream text;
    text << spike;
    CHECK_THAT(text.str(),
               Says("row 565, whose update at step 70 spoiled", "Column 1 of its x is 200"));
  }
  CHECK(run.model.weight("dense/kernel") == kernel);
  CHECK(run.trainer.step() == Run::steps);
  CHECK(run.trainer.optimizer().learning_rate() == 0.1);
  CHECK(run.explain(69).cause == none);  // what comes later is not to blame
}

TEST_CASE("A row's score is the loss that a run without it is spared") {
  const auto loss_after = [](Run& run) {
    run.fit();
    return tt::rewind(run.trainer, run.data(), run.folder / "run", 71).loss();
  };
  Run clean(tt::MeanSquaredError(), 64);
  Run spoiled(tt::MeanSquaredError(), 64);
  spoiled.y[spoiled.at(70)] = 1000;
  const double rise = loss_after(spoiled) - loss_after(clean);
  CHECK(std::abs(spoiled.explain(71).rows.at(0).score / rise - 1) < 0.01);
}

TEST_CASE("explain_spike tells a merely high loss from a harmful update") {
  Run run(tt::Huber({.delta = 0.5}));  // which bounds what a target can do to the gradient
  run.y[run.at(75, 2)] = 1e5;
  SECTION("alone") {
    run.fit();
    const tt::Spike spike = run.explain(75);
    CHECK(spike.cause == row_loss);
    CHECK(spike.rows.at(0).id == run.at(75, 2));
    CHECK(spike.rows[0].score == 0);
  }
  SECTION("after a row with a lower loss and a large gradient") {
    run.x[3 * run.at(74, 1)] = 500;
    run.fit();
    const tt::Spike spike = run.explain(75);
    CHECK(spike.cause == row_update);
    CHECK(spike.rows.at(0).id == run.at(74, 1));
    CHECK_THAT(spike.explanation, Says("Row 602 of step 75", "did little or no harm"));
  }
}

TEST_CASE(
    "explain_spike finds two culprits, a NaN long past, and rows without a loss of their own") {
  SECTION("two rows") {
    Run run;
    run.y[run.at(70, 1)] = 300;
    run.y[run.at(70, 6)] = 900;
    run.fit();
    const tt::Spike spike = run.explain(72);
    CHECK(spike.rows.at(0).id == run.at(70, 6));
    CHECK(spike.rows.at(1).id == run.at(70, 1));
    CHECK(spike.rows[1].score > 0);
  }
  SECTION("more bad rows than get a trial") {
    Run run(tt::MeanSquaredError(), 128);
    for (tt::Index i = 0; i < 60; ++i) run.y[run.at(66 + i % 5, i)] = 1000;
    run.fit();
    const tt::Spike spike = run.explain(71);
    CHECK(spike.cause == row_update);
    for (std::size_t i = 0; i < 60; ++i) CHECK(run.y[spike.rows.at(i).id] == 1000);
  }
  SECTION("a NaN") {
    Run run;
    run.x[3 * run.at(40, 3)] = std::numeric_limits<float>::quiet_NaN();
    run.fit();
    const tt::Spike spike = run.explain(99, {.steps_before = 10});
    CHECK(spike.cause == row_update);
    CHECK(spike.rows.at(0).id == run.at(40, 3));
    CHECK(std::isinf(spike.rows[0].score));
    CHECK_THAT(spike.explanation, Says("Column 0 of its x is nan", "remove that row.\n"));
  }
  SECTION("a loss of one scalar, and batches of one row") {
    const auto scalar = [](auto y, auto predicted) { return tt::mean(tt::square(y - predicted)); };
    for (const tt::Index rows : {1, 8}) {
      Run run(scalar, rows);
      run.y[run.at(70)] = 500;
      run.fit({}, true);
      const tt::Spike spike = tt::explain_spike(run.trainer, run.folder / "run", 71);
      CHECK(spike.cause == row_update);
      CHECK(spike.rows.at(0).id == run.at(70));
    }
  }
}

TEST_CASE("explain_spike says so if the cause is no single row") {
  Run run;
  SECTION("a rate that rose") {
    run.fit(
        {tt::on_batch_begin([](const auto& e) { e.set_learning_rate(e.step() < 70 ? 0.1 : 3); })});
    const tt::Spike spike = run.explain(76);
    CHECK(spike.cause == learning_rate);
    CHECK_THAT(spike.explanation, Says("no row but the learning rate", "rose to 3 at step 70"));
  }
  SECTION("a rate that was always too high") {
    run.trainer.optimizer().set_learning_rate(1.2);
    run.fit();
    CHECK(run.explain(12).cause == learning_rate);
    CHECK(run.explain(99).cause == learning_rate);
  }
  SECTION("a whole batch") {
    for (tt::Index i = 0; i < 8; ++i) run.y[run.at(70, i)] += 20;
    run.fit();
    CHECK(run.explain(70).cause == batch);
    CHECK_THAT(run.explain(72).explanation, Says("the batch of step 70 as a whole"));
  }
  SECTION("weights that were never finite") {
    run.model.set_weight("dense/bias", tt::Tensor<>({1}, {std::numeric_limits<float>::infinity()}));
    run.fit();
    CHECK(run.explain(50).cause == unknown);
  }
  SECTION("a callback") {
    run.fit({tt::on_batch_end([](const auto& e) {
      if (e.step() == 70) e.set_weight("dense/bias", tt::Tensor<>({1}, {9}));
    })});
    const tt::Spike spike = run.explain(72);
    CHECK(spike.cause == callback);
    CHECK_THAT(spike.explanation, Says("a callback", "step 70"));
  }
  SECTION("nothing") {
    run.fit();
    for (const tt::Index step : {0, 1, 50, 99}) CHECK(run.explain(step).cause == none);
    CHECK_THAT(error_of([&] { run.explain(100); }), Says("no step 100"));
    CHECK_THAT(error_of([&] { run.explain(9, {.steps_before = 0}); }), Says("steps_before"));
    run.y[run.at(50)] += 1;
    CHECK_THAT(error_of([&] { run.explain(60); }), Says("explain_spike", "other data"));
  }
}

TEST_CASE("A row whose update was skipped did no harm, and one that stopped the run is found") {
  Run run;
  SECTION("skipped") {
    run.y[run.at(70)] = 500;
    run.fit({tt::on_gradients([](const auto& e) {
      if (e.loss() > 100) e.skip_update();
    })});
    CHECK(run.explain(70).cause == row_loss);
  }
  SECTION("stopped") {
    run.y[run.at(70)] = std::numeric_limits<float>::infinity();
    CHECK_THROWS(run.fit({tt::NanGuard()}));
    CHECK(run.explain(70).rows.at(0).id == run.at(70));
  }
}

TEST_CASE("explain_spike follows a row's gradient until its accumulated update") {
  // An epoch has 100 batches. Its updates come after 40 and 80, and with the flush at its end.
  for (const auto& [bad_step, spike_step] : {std::pair(41, 80), {85, 100}}) {
    Run run;
    run.x[3 * run.at(bad_step)] = 300;
    tt::Trainer trainer(run.model, tt::MeanSquaredError(),
                        tt::SGD({.learning_rate = 0.5, .gradient_accumulation_steps = 40}));
    trainer.fit(run.data(), {.epochs = 2,
                             .batch_size = run.rows,
                             .shuffle = false,
                             .callbacks = {tt::FlightRecorder({.directory = run.folder / "run"})},
                             .verbose = false});
    const tt::Spike spike = tt::explain_spike(trainer, run.data(), run.folder / "run", spike_step);
    INFO(spike);
    CHECK(spike.cause == row_update);
    CHECK(spike.rows.at(0).id == run.at(bad_step));
  }
}

TEST_CASE("A bad row that each short epoch brings again is named once") {
  Run run;
  run.y[21] = 300;
  run.trainer.fit(run.data().take(96),
                  {.epochs = 8,
                   .batch_size = 8,
                   .callbacks = {tt::FlightRecorder({.directory = run.folder / "run"})},
                   .verbose = false});
  for (const tt::Index step : {30, 60, 90}) {
    const tt::Spike spike =
        tt::explain_spike(run.trainer, run.data().take(96), run.folder / "run", step);
    CHECK(spike.rows.at(0).id == 21);
    CHECK_THAT(spike.explanation, Says("The cause is row 21,"));
  }
}

TEST_CASE("explain_spike does not call a missing target that the loss masks unusual") {
  Run run([](tt::Var<> y, tt::Var<> p) { return square(tt::where(tt::isnan(y), 0, y - p)); });
  for (std::size_t i = 0; i < run.y.size(); i += 4)
    run.y[i] = std::numeric_limits<float>::quiet_NaN();
  run.y[run.at(80, 5)] = 300;
  run.fit();
  CHECK_THAT(run.explain(70).explanation, !Says("is nan"));
  const tt::Spike spike = run.explain(81);
  CHECK(spike.rows.at(0).id == run.at(80, 5));
  for (std::size_t i = 1; i < spike.rows.size(); ++i) CHECK(spike.rows[i].unusual_columns.empty());
}

TEST_CASE("explain_spike puts a planted outlier first in nine of ten random runs") {
  const support::ScratchFolder folder;
  int first = 0;
  for (int seed = 5000; seed < 5020; ++seed) {
    support::SpikeRun run(seed, seed % 2 == 0 ? Fault::input : Fault::target, folder / "run", 80);
    first += run.explain(run.step + 1).rows.at(0).id == run.row ? 1 : 0;
  }
  CHECK(first >= 18);
}

}  // namespace explain_spike_test
