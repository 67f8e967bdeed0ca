#include <limits>

#include "support/kernel_limit.hpp"
#include "support/recorded_run.hpp"

namespace rewind_test {

using support::SmallRun;
using support::unlike;

/// 15 steps, with keyframes at 0, 4, 8 and 12.
struct Recorded {
  support::ScratchFolder folder;
  std::filesystem::path path = folder / "run";
  SmallRun<> run;
  tt::Collector<> live = support::collector_of_all();

  Recorded() { run.fit(3, {tt::FlightRecorder({.directory = path, .keyframe_every = 4}), live}); }

  std::string error_with(tt::Trainer<>& trainer, const tt::Dataset<>& data) const {
    return error_of([&] { tt::rewind(trainer, data, path, 7); });
  }
};

TEST_CASE("rewind gives values that can be worked out by hand") {
  // With x = 1 and y = 0 the gradient is 2w, so each step takes w to 0.8w.
  const support::ScratchFolder folder;
  tt::Model<double> model = support::line_model(1);
  tt::Trainer<double> trainer(model, tt::MeanSquaredError(),
                              tt::SGD<double>({.learning_rate = 0.1}));
  const tt::Tensor<double> x({1, 1}, {1});
  const tt::Tensor<double> y({1, 1}, {0});
  trainer.fit(x, y,
              {.epochs = 9,
               .callbacks = {tt::FlightRecorder<double>({.directory = folder / "run"})},
               .verbose = false});

  const tt::Snapshot<double> past = tt::rewind(trainer, {x, y}, folder / "run", 3);
  CHECK_THAT(past["y_pred"], support::exactly_about(tt::Tensor<double>({1, 1}, {0.512})));
  CHECK_THAT(past["grad/weight/line/kernel"],
             support::exactly_about(tt::Tensor<double>({1, 1}, {1.024})));
  CHECK_THAT(past["weight/line/kernel"],
             support::exactly_about(tt::Tensor<double>({1, 1}, {0.4096})));
  CHECK(past.epoch() == 3);
}

TEST_CASE("Neither recording nor rewinding changes a bit of a Trainer") {
  Recorded recorded;
  SmallRun<> plain;
  plain.fit(3, {});
  auto wreck = tt::on_batch_end([](const auto& e) {
    e.set_learning_rate(9);
    e.set_weight("out/bias", tt::Tensor<>({2}, {5, 5}));
  });
  tt::rewind(recorded.run.trainer, recorded.run.data, recorded.path, 6, {.callbacks = {wreck}});
  recorded.error_with(recorded.run.trainer, support::small_data(20, 2));
  CHECK(recorded.run.trainer.step() == 15);
  CHECK(recorded.run.fit(1, {})["loss"] == plain.fit(1, {})["loss"]);
  CHECK(support::all_weights(recorded.run.model) == support::all_weights(plain.model));
}

TEST_CASE("rewind fires the batch hooks for its step alone, and only if the step is right") {
  Recorded recorded;
  support::Diary<> diary;
  auto skip = tt::on_gradients([](const auto& e) { e.skip_update(); });
  const tt::Snapshot<> past = tt::rewind(recorded.run.trainer, recorded.run.data, recorded.path, 7,
                                         {.callbacks = {diary, skip}, .tensors = {"weight/out"}});
  CHECK(diary.lines ==
        std::vector<std::string>{"train e1 b2 s7 n4", "loss", "gradients", "skipped"});
  CHECK(past.names() == std::vector<std::string>{"weight/out/kernel", "weight/out/bias"});
  CHECK(past["weight/out/bias"] == recorded.live.store()[7]["weight/out/bias"]);

  diary.lines.clear();
  SmallRun<> other(1, {.learning_rate = 0.01, .beta_2 = 0.5});
  CHECK_THAT(error_of([&] {
               tt::rewind(other.trainer, other.data, recorded.path, 4, {.callbacks = {diary}});
             }),
             Says("step 4"));
  CHECK(diary.lines.empty());
}

TEST_CASE("rewind says what is not as it was in the run") {
  Recorded recorded;
  SmallRun<>& run = recorded.run;
  const auto x = support::random_tensor({20, 3}, 1);
  const auto y = support::random_tensor({20, 2}, 101);
  CHECK(recorded.error_with(run.trainer, {x, y}) == "(nothing was thrown)");
  CHECK_THAT(recorded.error_with(run.trainer, {support::random_tensor({20, 3}, 2), y}),
             Says("other data", "step 4", "other inputs", "store_batches"));
  CHECK_THAT(recorded.error_with(run.trainer, {x, support::random_tensor({20, 2}, 2)}),
             Says("other data", "other targets"));
  CHECK_THAT(recorded.error_with(run.trainer, run.data.skip(1)), Says("other data", "row ids"));
  CHECK_THAT(recorded.error_with(run.trainer, run.data.take(8)), Says("other data", "ends"));

  SmallRun<> reseeded(2);
  CHECK_THAT(recorded.error_with(reseeded.trainer, run.data), Says("seed 1", "this one 2"));
}

TEST_CASE("rewind names another model, loss or optimizer") {
  Recorded recorded;
  SmallRun<>& run = recorded.run;
  tt::Model<> relu({.seed = 1});
  relu.input({3});
  relu.add(tt::Dense(4, {.activation = tt::Activation::relu, .name = "hidden"}));
  relu.add(tt::Dropout(0.25, {.name = "drop"}));
  relu.add(tt::Dense(2, {.name = "out"}));
  const auto error = [&](tt::Trainer<> trainer) { return recorded.error_with(trainer, run.data); };
  const tt::MeanSquaredError squared;
  CHECK_THAT(error({relu, squared, tt::Adam()}),
             Says("another model", "layer hidden", "tanh", "relu"));
  CHECK_THAT(error({run.model, squared, tt::SGD()}), Says("Adam", "SGD"));
  CHECK_THAT(error({run.model, squared, tt::Adam({.beta_1 = 0.5})}),
             Says("beta_1 was 0.9 and is now 0.5"));
  CHECK_THAT(error({run.model, tt::Huber(), tt::Adam()}),
             Says("its loss is", "MeanSquaredError", "Huber"));
}

TEST_CASE("A loss may gain a probe for rewind, and may not change its value") {
  const support::ScratchFolder folder;
  double scale = 1;
  bool probes = false;
  SmallRun<> run(1, {}, [&](auto y_true, auto y_pred) {
    auto error = y_pred - y_true;
    if (probes) tt::probe("error", error);
    return tt::mean(error * error, -1) * scale;
  });
  run.fit(1, {tt::FlightRecorder({.directory = folder / "run"})});
  probes = true;
  const tt::Snapshot<> past = run.rewind(folder / "run", 3);
  CHECK(past["probe/error"][0] == past["y_pred"][0] - past["y_true"][0]);
  scale = 2;
  CHECK_THAT(error_of([&] { run.rewind(folder / "run", 3); }), Says("step 0", "loss function"));
}

TEST_CASE("rewind uses the run's kernels, or says that it lacks them") {
  Recorded wide;
  if (tt::kernels() == tt::Kernels::baseline) return;
  std::optional<Recorded> narrow;
  {
    const support::KernelLimit limit(tt::Kernels::baseline);
    narrow.emplace();
#ifndef __FMA__  // A baseline that is built with fused multiply-add may give the very same bits.
    CHECK_THAT(wide.error_with(wide.run.trainer, wide.run.data), Says("other kernels", "avx"));
#endif
  }
  CHECK(unlike(narrow->run.rewind(narrow->path, 7), narrow->live.store()[7]) == "nothing");
}

TEST_CASE("rewind says which steps there are") {
  Recorded recorded;
  SmallRun<>& run = recorded.run;
  for (const tt::Index step :
       {tt::Index{-1}, tt::Index{15}, std::numeric_limits<tt::Index>::max()}) {
    CHECK_THAT(error_of([&] { run.rewind(recorded.path, step); }), Says("from 0 to 14"));
  }
  CHECK_THAT(error_of([&] { run.rewind(recorded.folder / "typo", 1); }),
             Says("typo", "no recording"));
  CHECK_THAT(error_of([&] { tt::rewind(run.trainer, recorded.path, 1); }), Says("store_batches"));
  auto inside = tt::on_batch_end([&](const auto&) { run.rewind(recorded.path, 1); });
  CHECK_THAT(error_of([&] { run.fit(1, {inside}); }), Says("rewind", "middle of a run"));
}

TEST_CASE("Batches that are augmented at random come back if they were stored") {
  const support::ScratchFolder folder;
  int calls = 0;
  for (const bool stored : {false, true}) {
    SmallRun<> run;
    run.data = run.data.map([&](tt::Batch<>& batch) {
      batch.set("x", support::random_tensor(batch["x"].shape(), ++calls));
    });
    tt::Collector<> live({.tensors = {"*"}});
    const auto path = folder / (stored ? "stored" : "plain");
    run.fit(2, {tt::FlightRecorder({.directory = path, .store_batches = stored}), live});
    if (stored) {
      CHECK(unlike(tt::rewind(run.trainer, path, 8), live.store()[8]) == "nothing");
    } else {
      CHECK_THAT(error_of([&] { run.rewind(path, 8); }), Says("other inputs", "store_batches"));
    }
  }
}

TEST_CASE("A generator that is used up gets the advice to store its batches") {
  const support::ScratchFolder folder;
  SmallRun<> run;
  run.data = tt::from_generator([left = 3](tt::Batch<>& chunk) mutable {
    chunk.set("x", support::random_tensor({4, 3}, left));
    chunk.set("y_true", support::random_tensor({4, 2}, left));
    return left-- > 0;
  });
  run.fit(1, {tt::FlightRecorder({.directory = folder / "run"})});
  CHECK_THAT(error_of([&] { run.rewind(folder / "run", 1); }), Says("store_batches", "only once"));
}

TEST_CASE("Each fit of a recording comes back with its own options and frozen layers") {
  const support::ScratchFolder folder;
  const bool stored = GENERATE(false, true);
  SmallRun<> run;
  tt::Collector<> live({.tensors = {"*"}});
  const tt::FlightRecorderOptions options{.directory = folder / "run", .store_batches = stored};
  run.model.set_trainable("hidden", false);
  run.fit(1, {tt::FlightRecorder(options), live});
  run.model.set_trainable("hidden", true);
  run.trainer.fit(run.data, {.batch_size = 7,
                             .class_weight = {{0, 0.5}, {1, 3}},
                             .callbacks = {tt::FlightRecorder(options), live},
                             .verbose = false});
  REQUIRE(live.store().size() == 8);
  for (const tt::Snapshot<>& step : live.store()) {
    CHECK(unlike(run.rewind(folder / "run", step.step()), step) == "nothing");
    CHECK(run.model.weights().front()->trainable());
  }
}

TEST_CASE("The step at which NanGuard threw can be rewound") {
  const support::ScratchFolder folder;
  SmallRun<> run;
  std::vector<float> x = support::to_vector(support::random_tensor({20, 3}, 1));
  x[39] = std::numeric_limits<float>::quiet_NaN();
  run.data = {tt::Tensor<>(x).reshaped({20, 3}), support::random_tensor({20, 2}, 2)};
  CHECK_THAT(error_of([&] {
               run.fit(1, {tt::NanGuard(), tt::FlightRecorder({.directory = folder / "run"})});
             }),
             Says("NanGuard"));
  std::vector<tt::Index> rows;
  auto look = tt::inside_loss(
      [&](const auto& e) { rows = e.first_non_finite().value_or(tt::NonFinite{}).row_ids; });
  const tt::Snapshot<> past =
      tt::rewind(run.trainer, run.data, folder / "run", run.trainer.step(), {.callbacks = {look}});
  CHECK(past.outcome() == tt::Outcome::failed);
  CHECK(rows == std::vector<tt::Index>{13});
}

}  // namespace rewind_test
