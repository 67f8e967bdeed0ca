#include <cmath>
#include <functional>
#include <limits>
#include <optional>

#include "support/kernel_limit.hpp"
#include "support/recorded_run.hpp"

namespace first_difference_test {

namespace fs = std::filesystem;
using Ids = std::vector<tt::Index>;

tt::Tensor<> with(const tt::Tensor<>& tensor, tt::Index place, float value) {
  std::vector<float> values = support::to_vector(tensor);
  values[place] = value;
  return tt::Tensor<>(values).reshaped(tensor.shape());
}

/// All that a test may change in a run. Rows come in order, 4 to a step and 20 to an epoch.
struct Plan {
  int seed = 1;
  tt::Tensor<> x = support::random_tensor({20, 3}, 1);
  tt::Tensor<> y = support::random_tensor({20, 2}, 2);
  tt::Tensor<> sample_weight = tt::Tensor<>::full({20}, 1);
  tt::Tensor<> extra = tt::Tensor<>::full({20}, 1);
  tt::DenseOptions hidden{.activation = tt::Activation::tanh, .name = "hidden"};
  tt::Index units = 4;
  double dropout = 0.25;
  std::function<void(tt::Model<>&)> prepare = [](tt::Model<>&) {};
  tt::Loss<> loss = tt::MeanSquaredError();
  tt::AdamOptions adam{.learning_rate = 0.01};
  tt::FitOptions<> fit{.epochs = 3, .batch_size = 4, .shuffle = false, .verbose = false};
};

/// A finished run with a capture directory and a recording.
struct Run {
  support::ScratchFolder folder;
  fs::path capture = folder / "capture";
  fs::path recording = folder / "recording";
  tt::Model<> model;
  tt::Dataset<> data;
  tt::Trainer<> trainer;
  tt::Collector<> collector = support::collector_of_all();

  explicit Run(Plan plan = {})
      : model(model_of(plan)),
        data(tt::from_arrays({{"x", tt::Tensor<>(plan.x)},
                              {"y_true", tt::Tensor<>(plan.y)},
                              {"sample_weight", tt::Tensor<>(plan.sample_weight)},
                              {"extra/note", tt::Tensor<>(plan.extra)}})),
        trainer(model, plan.loss, tt::Adam(plan.adam)) {
    plan.fit.callbacks.emplace_back(collector);
    plan.fit.callbacks.emplace_back(
        tt::FlightRecorder({.directory = recording, .keyframe_every = 4}));
    trainer.fit(data, plan.fit);
    collector.store().save(capture);
  }

  static tt::Model<> model_of(const Plan& plan) {
    tt::Model<> model({.seed = plan.seed});
    model.input({plan.x.shape()[1]});
    model.add(tt::Dense(plan.units, plan.hidden));
    model.add(tt::Dropout(plan.dropout, {.name = "drop"}));
    model.add(tt::Dense(2, {.name = "out"}));
    plan.prepare(model);
    return model;
  }
};

std::optional<tt::Difference> rewound(Run& a, Run& b, const tt::DifferenceOptions& options = {}) {
  return tt::first_difference(a.trainer, a.data, a.recording, b.trainer, b.data, b.recording,
                              options);
}

std::string place(const std::optional<tt::Difference>& found) {
  return found ? std::to_string(found->step) + " " + found->name : "none";
}

struct Planted {
  /// The step and the value, by reasoning about the run.
  std::string expected;
  /// The kind of value that the recordings alone show.
  std::string recorded;
  std::function<void(Plan&)> plant;
  /// A word of the setup that differs, and the rows if only some do.
  std::string setup{};
  Ids rows{};
};

template <class Action>
auto at_step(tt::Index step, Action action) {
  return [=](const auto& e) {
    if (e.step() == step) action(e);
  };
}

std::vector<Planted> planted_in_data() {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  return {
      {"3 x", "x", [](Plan& p) { p.x = with(p.x, 40, 50); }, "", {13}},
      {"2 x", "x", [](Plan& p) { p.x = with(p.x, 27, std::nextafter(p.x[27], 2.F)); }, "", {9}},
      {"4 x", "x", [](Plan& p) { p.x = with(p.x, 57, nan); }, "", {19}},
      {"1 y_true", "y_true", [](Plan& p) { p.y = with(p.y, 12, 3); }, "", {6}},
      {"2 sample_weight",
       "y_true",
       [](Plan& p) { p.sample_weight = with(p.sample_weight, 8, 0); },
       "",
       {8}},
      {"4 extra/note", "y_true", [](Plan& p) { p.extra = with(p.extra, 17, 0); }, "", {17}},
      {"0 row_ids", "row_ids", [](Plan& p) { p.fit.shuffle = true; }, "shuffle"},
      {"0 row_ids", "row_ids", [](Plan& p) { p.fit.batch_size = 5; }, "batch_size"},
      {"4 row_ids",
       "row_ids",
       [](Plan& p) { p.fit.validation_split = 0.1; },
       "validation_split",
       {18, 19}},
      {"3 epoch", "epoch", [](Plan& p) { p.fit.steps_per_epoch = 3; }, "steps_per_epoch"},
      {"10 length", "length", [](Plan& p) { p.fit.epochs = 2; }},
  };
}

std::vector<Planted> planted_in_trainer() {
  const auto own_gradient = [](auto y_true, auto y_pred) {
    const auto same = y_pred + (y_pred - tt::stop_gradient(y_pred));
    return tt::MeanSquaredError()(y_true, same);
  };
  return {
      {"0 output/hidden", "loss", [](Plan& p) { p.seed = 2; }, "seed"},
      {"0 output/hidden", "loss", [](Plan& p) { p.hidden.activation = tt::Activation::relu; },
       "relu"},
      {"0 output/hidden", "loss", [](Plan& p) { p.units = 5; }, "model"},
      {"0 output/drop", "loss", [](Plan& p) { p.dropout = 0.5; }, "layer drop"},
      {"0 output/out", "loss",
       [](Plan& p) {
         p.prepare = [](tt::Model<>& m) { m.set_weight("out/bias", tt::Tensor<>({2}, {0, 1})); };
       }},
      {"0 sample_loss", "loss", [](Plan& p) { p.loss = tt::Huber(); }, "Huber"},
      {"0 loss", "loss", [](Plan& p) { p.hidden.kernel_regularizer = {.l2 = 0.01}; }, "penalty"},
      {"0 grad/y_pred", "weight", [=](Plan& p) { p.loss = own_gradient; }, "loss"},
      {"0 weight/hidden/kernel", "weight", [](Plan& p) { p.adam.epsilon = 1e-3; }, "epsilon"},
      {"0 weight/hidden/kernel", "weight", [](Plan& p) { p.hidden.trainable = false; }, "frozen"},
  };
}

std::vector<Planted> planted_by_callbacks() {
  const auto adds = [](const tt::CallbackHandle<>& callback) {
    return [=](Plan& p) { p.fit.callbacks.push_back(callback); };
  };
  const auto bias = tt::Tensor<>({2}, {1, 2});
  return {
      {"7 outcome", "outcome",
       adds(tt::on_gradients(at_step(7, [](const auto& e) { e.skip_update(); })))},
      {"8 length", "length",
       adds(tt::on_batch_end(at_step(7, [](const auto& e) { e.stop_training(); })))},
      {"9 grad/weight/out/bias", "grad/weight/out/bias",
       adds(tt::on_gradients(
           at_step(9, [=](const auto& e) { e.set_gradient("weight/out/bias", bias); })))},
      {"11 weight/out/bias", "weight/out/bias",
       adds(tt::on_batch_end(at_step(11, [=](const auto& e) { e.set_weight("out/bias", bias); })))},
      {"10 output/out", "loss",
       adds(tt::on_epoch_end(at_step(10, [=](const auto& e) { e.set_weight("out/bias", bias); })))},
  };
}

TEST_CASE("first_difference gives the step and the value of each planted difference") {
  Run sound;
  for (const auto& list : {planted_in_data(), planted_in_trainer(), planted_by_callbacks()}) {
    for (const Planted& planted : list) {
      Plan plan;
      planted.plant(plan);
      Run other(plan);
      const auto found = tt::first_difference(sound.collector.store(), other.collector.store());
      CAPTURE(planted.expected, planted.setup);
      REQUIRE(place(found) == planted.expected);
      const tt::Difference difference = found.value_or(tt::Difference{});
      CHECK(difference.setup.empty() == planted.setup.empty());
      CHECK_THAT(tt::detail::join(difference.setup), Says(planted.setup));
      if (!planted.rows.empty()) CHECK(difference.row_ids == planted.rows);

      const std::string text = tt::detail::str_cat(found);
      CHECK(tt::detail::str_cat(tt::first_difference(sound.capture, other.capture)) == text);
      CHECK(tt::detail::str_cat(rewound(sound, other)) == text);
      CHECK(place(tt::first_difference(sound.recording, other.recording)) ==
            std::to_string(difference.step) + " " + planted.recorded);
    }
  }
}

TEST_CASE("Equal runs do not differ, even where they are NaN or their settings have no effect") {
  Plan plan;
  plan.x = with(plan.x, 40, std::numeric_limits<float>::quiet_NaN());
  if (GENERATE(false, true)) plan = {};
  Run a(plan);
  plan.fit.drop_remainder = true;
  Run b(plan);
  CHECK(place(tt::first_difference(a.collector.store(), b.collector.store())) == "none");
  CHECK(place(tt::first_difference(a.capture, b.capture)) == "none");
  CHECK(place(tt::first_difference(a.recording, b.recording)) == "none");
  CHECK(tt::detail::str_cat(tt::first_difference(a.trainer, a.data, a.recording, b.recording)) ==
        "The runs do not differ.\n");
}

TEST_CASE("A new rate shows in a recording by name, and in a store by its effect") {
  Plan plan;
  plan.fit.callbacks = {tt::LearningRateScheduler(
      [](tt::Index epoch, double rate) { return epoch == 1 ? rate / 2 : rate; })};
  Run a;
  Run b(plan);
  CHECK(place(tt::first_difference(a.capture, b.capture)) == "5 weight/hidden/kernel");
  CHECK(place(tt::first_difference(a.recording, b.recording)) == "5 learning_rate");
  CHECK_THAT(tt::detail::str_cat(rewound(a, b)),
             Says("step 5", "learning_rate", "0.01 against 0.005"));
}

TEST_CASE("A difference prints its setup, its place, its size and its rows") {
  Plan plan;
  plan.y = with(tt::Tensor<>::full({20, 2}, 2), 12, 1);
  Run a(plan);
  plan.y = with(plan.y, 12, 1.5);
  plan.fit.drop_remainder = true;
  Run b(plan);
  const tt::Difference found =
      tt::first_difference(a.capture, b.capture).value_or(tt::Difference{});
  CHECK(found.gap == 0.5);
  CHECK(found.relative_gap == 0.25);
  CHECK(tt::detail::str_cat(found) ==
        "The runs were set up differently:\n"
        "  drop_remainder is false in the first run and true in the second\n"
        "The runs first differ at step 1 (epoch 0, batch 1), in \"y_true\".\n"
        "Of its 8 numbers, 1 differs. The largest gap is at (2, 0): 1 against 1.5. The gap is 0.25 "
        "times the tensor's largest magnitude. That is more than rounding in one step would "
        "explain.\n"
        "The row has id 6.\n");
}

TEST_CASE("Rounding is told from a fault, and a tolerance looks past it") {
  Plan plan;
  plan.x = with(plan.x, 5, std::nextafter(plan.x[5], 2.F));
  plan.y = with(plan.y, 30, plan.y[30] + 0.01F);
  Run a;
  Run b(plan);
  const auto exact = tt::first_difference(a.capture, b.capture);
  CHECK(place(exact) == "0 x");
  CHECK(exact.value_or(tt::Difference{}).looks_like_rounding);
  const tt::DifferenceOptions tolerance{.relative = 1e-5, .absolute = 1e-5};
  for (const auto& found :
       {tt::first_difference(a.capture, b.capture, tolerance), rewound(a, b, tolerance)}) {
    CHECK(place(found) == "3 y_true");
    CHECK_FALSE(found.value_or(tt::Difference{}).looks_like_rounding);
  }
  CHECK(place(tt::first_difference(a.recording, b.recording, tolerance)) == "3 loss");
  CHECK_THAT(error_of([&] { tt::first_difference(a.capture, b.capture, {.relative = -1}); }),
             Says("relative"));
}

TEST_CASE("Other kernels look like rounding") {
  if (tt::kernels() == tt::Kernels::baseline) return;
  Run wide;
  const support::KernelLimit limit(tt::Kernels::baseline);
  Run narrow;
  CHECK_THAT(tt::detail::str_cat(tt::first_difference(wide.capture, narrow.capture)),
             Says("kernels", "baseline in the second", "looks like rounding"));
}

TEST_CASE("A map of names joins layers that are called otherwise") {
  Run a;
  Plan plan;
  plan.hidden.name = "fc1";
  plan.prepare = [&](tt::Model<>& model) {
    const tt::Model<> first = Run::model_of({});
    model.set_weight("fc1/kernel", with(first.weight("hidden/kernel"), 0, 3));
  };
  Run b(plan);
  CHECK(place(tt::first_difference(a.capture, b.capture)) == "0 output/drop");
  CHECK(place(tt::first_difference(a.capture, b.capture, {.names = {{"hidden", "fc1"}}})) ==
        "0 output/hidden");
  CHECK_THAT(error_of([&] {
               tt::first_difference(a.capture, b.capture, {.names = {{"hidden", "fc2"}}});
             }),
             Says("\"fc2\"", "output/fc1"));
}

TEST_CASE("Stores are compared in the batches and the names that both have") {
  const support::ScratchFolder folder;
  tt::Collector<> all({.tensors = {"*"}});
  tt::Collector<> some({.every = 4, .keep_last = 2});
  tt::Collector<> later;
  support::SmallRun<> run;
  run.fit(3, {all, some});
  run.fit(1, {later});
  CHECK(place(tt::first_difference(all.store(), some.store())) == "none");
  CHECK(place(tt::first_difference(some.store(), all.store())) == "none");
  CHECK_THAT(error_of([&] { tt::first_difference(all.store(), later.store()); }),
             Says("15 and 5 batches", "none"));

  all.store().save(folder / "float");
  support::SmallRun<double>().fit(
      3, {tt::Collector<double>({.directory = folder / "double"}),
          tt::FlightRecorder<double>({.directory = folder / "recording"})});
  CHECK_THAT(tt::detail::str_cat(tt::first_difference(folder / "float", folder / "double")),
             Says("\"x\"", "looks like rounding"));
  CHECK(place(tt::first_difference(folder / "float", folder / "double", {.absolute = 1e-4})) ==
        "none");
  CHECK_THAT(error_of([&] { tt::first_difference(folder / "float", folder / "recording"); }),
             Says("no capture"));
  CHECK_THAT(error_of([&] { tt::first_difference(folder / "recording", folder / "float"); }),
             Says("no recording"));
}

TEST_CASE("A change to one number of a large weight is found at its step") {
  // Input 0 is always 0, so its weights change no loss, and only their digest can show them.
  Plan plan;
  plan.x = support::random_tensor({20, 200}, 1);
  for (tt::Index row = 0; row < 20; ++row) plan.x = with(plan.x, row * 200, 0);
  plan.units = 150;
  plan.fit.epochs = 2;
  Run a(plan);
  plan.fit.callbacks = {tt::on_batch_end(at_step(5, [](const auto& e) {
    e.set_weight("hidden/kernel", with(e.weight("hidden/kernel"), 0, 1));
  }))};
  Run b(plan);
  CHECK(place(rewound(a, b)) == "5 weight/hidden/kernel");
  CHECK(place(tt::first_difference(a.recording, b.recording)) == "5 weight/hidden/kernel");
}

}  // namespace first_difference_test
