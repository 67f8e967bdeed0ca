#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "support/diagnosis/planted_faults.hpp"
#include "support/diagnosis/small_job.hpp"

namespace diagnosis_rules_test {

using namespace diagnosis_suite;
using enum tt::Activation;

template <class Change>
std::string finding_after(Task task, Change change) {
  Setup setup = small_setup(task);
  change(setup);
  return first_finding(diagnosis_of(setup));
}

TEST_CASE("healthy jobs of every task get no finding, described or not") {
  for (const Task task : {Task::regression, Task::binary, Task::multi_class, Task::multi_label}) {
    for (const bool opaque : {false, true}) {
      CHECK(finding_after(task, [&](Setup& s) { s.opaque = s.validates = opaque; }) == "none");
    }
  }
}

TEST_CASE("faults of the setup are named, also behind a Lambda and a lambda loss") {
  const bool opaque = GENERATE(false, true);
  const auto ending_in = [&](Task task, tt::Activation last) {
    return finding_after(task, [&](Setup& s) {
      s.last = last;
      s.opaque = opaque;
      s.epochs = 6;
    });
  };
  CHECK_THAT(ending_in(Task::binary, softmax),
             Says("output cannot fit targets", "one unit", "sigmoid"));
  CHECK_THAT(ending_in(Task::multi_label, softmax),
             Says("output cannot fit targets", "adds up to 3"));
  CHECK_THAT(ending_in(Task::regression, sigmoid),
             Says("output cannot fit targets", "between 0 and 1"));
  CHECK_THAT(ending_in(Task::binary, linear),
             Says("loss does not fit output", "Activation::sigmoid"));
  CHECK_THAT(ending_in(Task::multi_class, sigmoid),
             Says("loss does not fit output", "Activation::softmax"));
}

TEST_CASE("faults of the wiring are named with their layers") {
  const Task task = Task::regression;
  CHECK_THAT(finding_after(task, [](Setup& s) { s.hidden = linear; }),
             Says("no non-linearity", "\"dense\""));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.dropout_last = true; }),
             Says("dropout on output", "\"dropout\""));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.stops_gradient = true; }),
             Says("weight never changes", "\"dense\""));
}

TEST_CASE("faults of the data are named with their columns") {
  const Task task = Task::binary;
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.input_offset = 2000;
                             s.scaled_columns = 1;
                           }),
             Says("unscaled inputs", "column 0", "mean 2000"));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.input_scale = 1e-4; }), Says("unscaled inputs"));
  CHECK_THAT(finding_after(Task::regression, [](Setup& s) { s.target_offset = 1e4; }),
             Says("unscaled targets", "mean 10000"));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.leaks = true; }),
             Says("target in inputs", "column 2"));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.sorted = true; }),
             Says("sorted rows", "shuffle"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.validation_scale = 255;
                             s.validates = true;
                           }),
             Says("validation differs"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.class_bias = -2.5;
                             s.noise = 1.2;
                             s.rows = 512;
                             s.epochs = 6;
                           }),
             Says("class imbalance", "class 0", "class_weight"));
}

TEST_CASE("faults of the first weights are named") {
  const Task task = Task::binary;
  CHECK_THAT(finding_after(task, [](Setup& s) { s.bias = constant(-20); }),
             Says("dead units", "100% of the 12 units"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.kernel = constant(0.1);
                             s.same_kernel_last = true;
                           }),
             Says("identical units"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.kernel = tt::RandomNormal{0, 30};
                             s.hidden = tanh;
                           }),
             Says("saturated units"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.kernel = tt::RandomNormal{0, 3};
                             s.depth = 4;
                           }),
             Says("exploding gradients", "dense_3"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.hidden = sigmoid;
                             s.depth = 6;
                             s.rule = Rule::sgd;
                             s.epochs = 4;
                           }),
             Says("vanishing gradients"));
}

TEST_CASE("faults of the rate and the outcome are named") {
  const Task task = Task::regression;
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.rate = 5;
                             s.rule = Rule::sgd;
                           }),
             Says("rate too high", "not finite"));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.rate = 1e-6; }),
             Says("rate too low", "in place of 1e-06"));
  CHECK_THAT(finding_after(task, [](Setup& s) { s.shuffled_targets = s.validates = true; }),
             Says("no better than a constant"));
  CHECK_THAT(finding_after(task,
                           [](Setup& s) {
                             s.rows = 48;
                             s.noise = 0.6;
                             s.width = 40;
                             s.epochs = 80;
                             s.validates = true;
                           }),
             Says("overfitting"));
}

TEST_CASE("a rate that killed the units is the cause, and they are folded into it") {
  Setup setup = small_setup(Task::multi_class);
  setup.rate = 10;
  setup.depth = 3;
  setup.inputs = Setup::unit;
  const tt::Report report = diagnosis_of(setup);
  REQUIRE(report.findings().size() == 1);
  CHECK_THAT(first_finding(report),
             Says("rate too high", "switched off", "This also explains: ", "dead units"));
}

TEST_CASE("the advised rate trains the job that the rate spoiled") {
  Setup setup = small_setup(Task::multi_class);
  setup.rate = GENERATE(10.0, 1e-6);
  const std::string message = first_finding(diagnosis_of(setup));
  const std::string before = "learning_rate = ";
  REQUIRE_THAT(message, Says(before));
  setup.rate = std::stod(message.substr(message.find(before) + before.size()));
  Job job(setup);
  job.fit({});
  CHECK(job.test_score() > 0.4);
}

TEST_CASE("the advised class weights leave no finding, though validation is not weighted") {
  Setup setup = small_setup(Task::binary);
  setup.class_bias = -2;
  setup.noise = 1;
  setup.rows = 512;
  setup.epochs = 6;
  setup.validates = true;
  const std::string message = first_finding(diagnosis_of(setup));
  REQUIRE_THAT(message, Says("class imbalance", "{{0, ", "{1, "));
  const auto number_after = [&](const std::string& text) {
    return std::stod(message.substr(message.find(text) + text.size()));
  };
  tt::Diagnosis diagnosis({.verbose = false});
  Job job(setup);
  tt::FitOptions<> options = job.options({diagnosis});
  options.class_weight = {{0, number_after("{{0, ")}, {1, number_after("{1, ")}};
  job.trainer.fit(job.data(), options);
  CHECK(first_finding(diagnosis.report()) == "none");
}

TEST_CASE("overfitting is no finding once EarlyStopping has put the best weights back") {
  Setup setup = small_setup();
  setup.rows = 48;
  setup.noise = 0.6;
  setup.width = 40;
  setup.epochs = 80;
  setup.validates = true;
  tt::Diagnosis diagnosis({.verbose = false});
  Job(setup).fit({tt::EarlyStopping({.patience = GENERATE(30, 1000), .restore_best_weights = true}),
                  diagnosis});
  CHECK(first_finding(diagnosis.report()) == "none");
}

tt::Report report_on(tt::Model<>& model, const tt::Loss<>& loss, const tt::Dataset<>& data) {
  tt::Diagnosis diagnosis({.verbose = false});
  tt::Trainer(model, loss, tt::Adam({.learning_rate = 0.03}))
      .fit(data, {.epochs = 15, .callbacks = {diagnosis}, .verbose = false});
  return diagnosis.report();
}

TEST_CASE("large inputs are no fault if the model scales them, or looks them up") {
  const tt::Tensor<> x(
      support::random_tensor({128, 1}, 1, 0, 200).matrix().array().floor().matrix());
  const tt::Tensor<> y(x.matrix() / 100);
  tt::Model<> model;
  model.input({1});
  switch (GENERATE(0, 1, 2)) {
    case 0: model.add(tt::Normalization().adapt(x)); break;
    case 1: model.add(tt::Lambda([](auto value) { return value / 100; })); break;
    default: model.add(tt::Embedding(200, 2)); model.add(tt::Flatten());
  }
  model.add(tt::Dense(1));
  CHECK(first_finding(report_on(model, tt::MeanSquaredError(), {x, y})) == "none");
}

TEST_CASE("normalizing after a layer makes up for large inputs, unless its units saturate") {
  const tt::Tensor<> x = support::random_tensor({128, 2}, 1, -200, 200);
  const tt::Tensor<> y(x.matrix().col(0) / 100);
  const auto finding_with = [&](tt::Activation activation) {
    tt::Model<> model;
    model.input({2});
    model.add(tt::Dense(8, {.activation = activation}));
    model.add(tt::BatchNormalization());
    model.add(tt::Dense(1));
    return first_finding(report_on(model, tt::MeanSquaredError(), {x, y}));
  };
  CHECK(finding_with(relu) == "none");
  CHECK_THAT(finding_with(tanh), Says("unscaled inputs"));
}

TEST_CASE("sorted rows are blamed for the validation set only if it is their end") {
  Setup setup = small_setup(Task::binary);
  setup.sorted = setup.validates = true;
  setup.validation_scale = 255;
  tt::Diagnosis diagnosis({.verbose = false});
  Job job(setup);
  tt::FitOptions<> options = job.options({diagnosis});
  options.shuffle = true;
  job.trainer.fit(job.data(), options);
  CHECK_THAT(first_finding(diagnosis.report()), Says("validation differs"));
  job.trainer.fit(
      job.data(),
      {.epochs = 3, .validation_split = 0.3, .callbacks = {diagnosis}, .verbose = false});
  CHECK_THAT(first_finding(diagnosis.report()), Says("sorted rows", "its last rows"));
}

TEST_CASE("the targets of rows of weight 0 do not hide an imbalance of the classes") {
  std::vector<float> y(512);
  std::vector<float> weights(512, 1);
  for (std::size_t row = 0; row < y.size(); row += 16) {
    y[row] = 1;
    y[row + 1] = 0.5;
    weights[row + 1] = 0;
  }
  tt::Model<> model;
  model.input({2});
  model.add(tt::Dense(1, {.activation = sigmoid}));
  const tt::Tensor<> x = support::random_tensor({512, 2}, 1);
  const auto data = tt::from_arrays({{"x", x}, {"y_true", y}, {"sample_weight", weights}});
  CHECK(report_on(model, tt::BinaryCrossentropy(), data).has("class imbalance"));
}

TEST_CASE("a time series may have its latest value as an input, and be split in order") {
  Eigen::MatrixXf x(400, 3);
  Eigen::MatrixXf y(400, 1);
  for (Index row = 0; row < 400; ++row) {
    const float level = static_cast<float>(row) / 200 - 1;
    x.row(row) << level, static_cast<float>(tt::Random(1).normal(row)),
        static_cast<float>(tt::Random(2).normal(row));
    y(row) = level + 0.03F * static_cast<float>(tt::Random(3).normal(row));
  }
  tt::Model<> model;
  model.input({3});
  model.add(tt::Dense(1));
  tt::Diagnosis diagnosis({.verbose = false});
  tt::Trainer(model, tt::MeanSquaredError(), tt::Adam({.learning_rate = 0.05}))
      .fit(x, y,
           {.epochs = 15, .validation_split = 0.25, .callbacks = {diagnosis}, .verbose = false});
  CHECK(first_finding(diagnosis.report()) == "none");
}

TEST_CASE("a loss with the wrong sign is no better than a constant") {
  Job job(small_setup());
  const auto backwards = [](auto y_true, auto y_pred) { return tt::softplus(y_true * y_pred); };
  CHECK_THAT(first_finding(report_on(job.trainer.model(), backwards, job.data())),
             Says("no better than a constant", "check_loss"));
}

TEST_CASE("a NaN is traced to the data or to the loss, and not blamed on the rate") {
  tt::Model<> model;
  model.input({2});
  model.add(tt::Dense(1, {.name = "out"}));
  Eigen::MatrixXf x = support::random_tensor({64, 2}, 1).matrix();
  const tt::Tensor<> y = support::random_tensor({64, 1}, 2, 0, 1);
  SECTION("data") {
    x(17, 1) = std::numeric_limits<float>::quiet_NaN();
    CHECK_THAT(first_finding(report_on(model, tt::MeanSquaredError(), {x, y})),
               Says("data not finite", "column 1", "row 17"));
  }
  SECTION("loss") {
    const auto loss = [](auto y_true, auto y_pred) { return -y_true * tt::log(y_pred); };
    CHECK_THAT(first_finding(report_on(model, loss, {x, y})),
               Says("loss does not fit output", "log"));
  }
}

}  // namespace diagnosis_rules_test
