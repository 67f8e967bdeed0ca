#include <string>

#include "support/diagnosis/planted_faults.hpp"
#include "support/diagnosis/small_job.hpp"

namespace diagnose_test {

using namespace diagnosis_suite;

const tt::DiagnoseOptions brief{.steps = 40};

tt::Report trials_on(const Setup& setup) {
  Job job(setup);
  return tt::diagnose(job.trainer, job.data(), brief);
}

TEST_CASE("diagnose leaves the Trainer as it was, to the bit") {
  Setup setup = small_setup();
  setup.batch_normalization = true;
  setup.dropout = 0.1;
  setup.epochs = 2;
  Job plain(setup);
  Job tried(setup);
  plain.fit({});
  tried.fit({});
  tt::diagnose(tried.trainer, tried.data(), {.steps = 20});
  CHECK(tried.trainer.step() == 16);
  CHECK(tried.trainer.history()["loss"] == plain.trainer.history()["loss"]);
  plain.fit({});
  tried.fit({});
  CHECK(support::all_weights(tried.trainer.model()) == support::all_weights(plain.trainer.model()));
}

TEST_CASE("diagnose passes a healthy job, and says what it tried") {
  CHECK_THAT(
      text_of(trials_on(small_setup(Task::multi_class))),
      Says("passed", "chance gives 1.1", "at 0.02 (yours)", "inputs zeroed", "can fit them"));
}

TEST_CASE("diagnose finds the rate by a sweep") {
  Setup setup = small_setup();
  setup.rate = 2e-6;
  CHECK_THAT(first_finding(trials_on(setup)), Says("rate too low", "learning_rate = 0."));
  setup.rate = 20;
  CHECK_THAT(first_finding(trials_on(setup)), Says("rate too high", "learning_rate = 0."));
}

TEST_CASE("diagnose tries scaling, and gives the gain") {
  Setup setup = small_setup();
  setup.input_scale = 1000;
  setup.target_offset = 1e4;
  const tt::Report report = trials_on(setup);
  REQUIRE(report.findings().size() == 2);
  CHECK_THAT(report.findings()[0].message,
             Says("Tried: 40 steps", "with the inputs standardized."));
  CHECK_THAT(report.findings()[1].message, Says("with the targets standardized too."));
}

TEST_CASE("diagnose sees that shuffled targets are no better than zeroed inputs") {
  Setup setup = small_setup();
  setup.shuffled_targets = true;
  CHECK_THAT(first_finding(trials_on(setup)), Says("no better than a constant", "zeroed inputs"));
}

TEST_CASE("diagnose names the layer that mixes rows") {
  tt::Model<> model;
  model.input({3});
  model.add(tt::Dense(4, {.activation = tt::Activation::tanh}));
  model.add(
      tt::Lambda([](auto x) { return x - tt::mean(x, 0, tt::keepdims); }, {.name = "center"}));
  model.add(tt::Dense(2));
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam());
  CHECK_THAT(first_finding(tt::diagnose(trainer, support::small_data(64), {.steps = 20})),
             Says("rows are mixed", "\"center\""));
}

TEST_CASE("diagnose refuses what it cannot try, and uses up no row") {
  tt::Model<> model = support::small_model();
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam());
  const tt::Dataset<> once =
      tt::from_generator([](tt::Batch<>& /*chunk*/) -> bool { throw std::logic_error("read"); });
  CHECK_THAT(error_of([&] { tt::diagnose(trainer, once); }), Says("only once", "cache()"));
  CHECK_THAT(error_of([&] { tt::diagnose(trainer, support::small_data(8), {.steps = 0}); }),
             Says("steps"));
  auto inside =
      tt::on_batch_end([&](const auto&) { tt::diagnose(trainer, support::small_data(8)); });
  CHECK_THAT(
      error_of([&] { trainer.train_on_batch(support::small_data(8), {.callbacks = {inside}}); }),
      Says("diagnose"));
  CHECK_THAT(error_of([] { tt::diagnose(tt::Store<>()); }), Says("no training batch"));
}

tt::Report from_capture(const Setup& setup, const tt::CollectorOptions<>& options = {}) {
  tt::Collector collector(options);
  Job(setup).fit({collector});
  return tt::diagnose(collector.store());
}

TEST_CASE("diagnose applies the rules that a capture allows, and says which it could not") {
  CHECK_THAT(text_of(from_capture(small_setup())),
             Says("passed", "Not checked: dead", "output/<layer>"));
  Setup setup = small_setup(Task::binary);
  setup.last = tt::Activation::linear;
  CHECK_THAT(first_finding(from_capture(setup)), Says("loss does not fit output"));
  CHECK_THAT(first_finding(from_capture(setup, {.every = 5, .keep_last = 10})),
             Says("loss does not fit output"));
  setup = small_setup();
  setup.input_scale = 1000;
  CHECK_THAT(first_finding(from_capture(setup)), Says("unscaled inputs"));
  setup = small_setup();
  setup.bias = constant(-20);
  CHECK_THAT(first_finding(from_capture(setup)), Says("no better than a constant"));
  CHECK_THAT(first_finding(from_capture(setup, {.tensors = {"*"}})),
             Says("dead units", "\"dense\""));
  CHECK(from_capture(small_setup(), {.tensors = {"*"}, .reduce = tt::Summary()}).ok());
}

TEST_CASE("A capture's large inputs are no fault if the model normalizes them or looks them up") {
  std::vector<float> sizes(200);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = static_cast<float>(60 + i * 7 % 40);
  const tt::Tensor<> x = tt::Tensor<>(sizes).reshaped({200, 1});
  // The targets are noise, so every run ends badly.
  const auto diagnosis_with = [&](const auto& first) {
    tt::Model model;
    model.input({1});
    model.add(first);
    model.add(tt::Flatten());
    model.add(tt::Dense(1));
    tt::Collector collector;
    tt::Trainer(model, tt::MeanSquaredError(), tt::Adam())
        .fit(x, support::random_tensor({200, 1}, 1),
             {.epochs = 10, .callbacks = {collector}, .verbose = false});
    return text_of(tt::diagnose(collector.store()));
  };
  CHECK_THAT(diagnosis_with(tt::Dense(2)), Says("unscaled inputs"));
  CHECK_THAT(diagnosis_with(tt::Normalization().adapt(x)), !Says("unscaled inputs"));
  CHECK_THAT(diagnosis_with(tt::Embedding(100, 2)), !Says("unscaled inputs"));
}

TEST_CASE("Each of a capture's inputs is judged by the layers that read it") {
  std::vector<float> numbers(200);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(60 + i * 7 % 40);
  const tt::Tensor<> x = tt::Tensor<>(numbers).reshaped({200, 1});
  const auto diagnosis_with = [&](const auto& first) {
    tt::Model model;
    const tt::Node town = model.input("town", {1});
    const tt::Node size = model.input("size", {1});
    model.add(tt::Embedding(100, 2), town);
    const tt::Node place = model.add(tt::Flatten());
    model.add(tt::Dropout(0), size);
    model.add(tt::Concatenate(), {place, model.add(first)});
    model.add(tt::Dense(1));
    tt::Collector collector;
    tt::Trainer(model, tt::MeanSquaredError(), tt::Adam())
        .fit(tt::from_arrays(
                 {{"x/town", x}, {"x/size", x}, {"y_true", support::random_tensor({200, 1}, 1)}}),
             {.epochs = 10, .callbacks = {collector}, .verbose = false});
    return text_of(tt::diagnose(collector.store()));
  };
  CHECK_THAT(diagnosis_with(tt::Dense(2)), Says("unscaled inputs", "x/size"));
  CHECK_THAT(diagnosis_with(tt::Normalization().adapt(x)), !Says("unscaled inputs"));
}

}  // namespace diagnose_test
