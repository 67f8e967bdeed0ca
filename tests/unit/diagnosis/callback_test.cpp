#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "support/diagnosis/small_job.hpp"
#include "support/thread_ranks.hpp"

namespace diagnosis_callback_test {

using namespace diagnosis_suite;

Setup without_sigmoid() {
  Setup setup = small_setup(Task::binary);
  setup.last = tt::Activation::linear;
  return setup;
}

TEST_CASE("Diagnosis changes no bit of the run") {
  Setup setup = small_setup();
  setup.dropout = 0.2;
  setup.batch_normalization = setup.validates = true;
  Job plain(setup);
  Job watched(setup);
  plain.fit({});
  watched.fit({tt::Diagnosis({.verbose = false})});
  CHECK(support::all_weights(plain.trainer.model()) ==
        support::all_weights(watched.trainer.model()));
}

TEST_CASE("a wrong setup is printed once, within the first batches") {
  std::ostringstream out;
  std::string after_two_steps;
  Job(without_sigmoid()).fit({tt::Diagnosis({.out = &out}), tt::on_batch_end([&](const auto& e) {
                                if (e.step() == 1) after_two_steps = out.str();
                              })});
  CHECK_THAT(after_two_steps, Says("traintap: loss does not fit output: "));
  CHECK(out.str() == after_two_steps);
}

TEST_CASE("Diagnosis can keep silent and stop the run") {
  const support::Printed printed(std::cerr);
  tt::Diagnosis diagnosis({.verbose = false, .stop_training = true});
  Job job(without_sigmoid());
  job.fit({diagnosis});
  CHECK(job.trainer.step() == 2);
  CHECK(diagnosis.report().findings().size() == 1);
  CHECK(printed.str().empty());
}

TEST_CASE("Diagnosis forgets the previous training, and ignores evaluate") {
  tt::Diagnosis diagnosis({.verbose = false});
  Job faulty(without_sigmoid());
  faulty.fit({diagnosis});
  faulty.trainer.evaluate(faulty.data(), {.callbacks = {diagnosis}, .verbose = false});
  CHECK(diagnosis.report().has("loss does not fit output"));
  Job(small_setup()).fit({diagnosis});
  CHECK(diagnosis.report().ok());
}

TEST_CASE("a resumed Diagnosis goes on from its samples, and prints nothing twice") {
  Setup setup = without_sigmoid();
  setup.validates = true;
  const support::ScratchFolder folder;
  std::ostringstream out;
  const auto run = [&](tt::Index stop_at) {
    Job job(setup);
    tt::Diagnosis diagnosis({.out = &out});
    tt::FitOptions<> options = job.options({diagnosis, tt::on_batch_end([=](const auto& e) {
                                              if (e.step() == stop_at) e.stop_training();
                                            })});
    options.checkpoint = {.path = folder / "run.safetensors", .resume = true};
    job.trainer.fit(job.data(), options);
    return diagnosis;
  };
  const tt::RunSummary before = run(12).summary();
  const std::string printed = out.str();
  const tt::Diagnosis<> resumed = run(-1);
  const tt::RunSummary after = resumed.summary();
  CHECK(out.str() == printed);
  CHECK(resumed.report().has("loss does not fit output"));
  CHECK(after.steps == 96);
  CHECK(after.first_loss == before.first_loss);
  CHECK(after.rows["x"] == before.rows["x"]);
  CHECK(after.first.at("output/dense").means == before.first.at("output/dense").means);
  CHECK(after.weights[0].first_gradient == before.weights[0].first_gradient);
}

TEST_CASE("the summary's numbers are those worked out by hand") {
  // y = w x from w = 1 towards 3 x. With mean x² = 2.5, a step of 0.02 closes a tenth of the gap.
  tt::Model<double> model = support::line_model(1);
  const tt::Tensor<double> x({2, 1}, {1, 2});
  const tt::Tensor<double> y({2, 1}, {3, 6});
  tt::Diagnosis<double> diagnosis({.verbose = false});
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::SGD<double>({.learning_rate = 0.02}));
  for (int step = 0; step < 2; ++step) trainer.train_on_batch(x, y, {.callbacks = {diagnosis}});
  const tt::RunSummary run = diagnosis.summary();
  const auto about = [](double actual, double expected) {
    return std::abs(actual - expected) < 1e-9;
  };
  CHECK(about(run.first_loss, 10));
  CHECK(about(run.first.at("x").means[0], 1.5));
  CHECK(about(run.first.at("x").deviations[0], 0.5));
  CHECK(about(*run.weights[0].first_gradient, 10));
  CHECK(about(run.weights[0].update, 0.2));
  CHECK(about(*run.score, 1 - (10 + 8.1) / 2 / 2.25));
}

TEST_CASE("a batch that only accumulates is no update of size 0") {
  // As above, the weight goes from 1 to 1.2 and then to 1.38, but only with every fourth batch.
  tt::Model<double> model = support::line_model(1);
  std::vector<double> x(32);
  std::vector<double> y(32);
  for (int i = 0; i < 32; ++i) y[i] = 3 * (x[i] = 1 + i % 2);
  const tt::Dataset<double> data(tt::Tensor<double>(x).reshaped({32, 1}), y);
  tt::Diagnosis<double> diagnosis({.verbose = false});
  tt::Trainer trainer(model, tt::MeanSquaredError(),
                      tt::SGD<double>({.learning_rate = 0.02, .gradient_accumulation_steps = 4}));
  for (int step = 0; step < 12; ++step) trainer.train_on_batch(data, {.callbacks = {diagnosis}});
  CHECK_THAT(diagnosis.summary().weights[0].update, support::exactly_about(0.18 / 1.2));
}

TEST_CASE("what Diagnosis keeps does not grow with the run") {
  const auto saved_numbers = [](tt::Index steps) {
    tt::Diagnosis diagnosis({.verbose = false});
    tt::Hooks hooks({diagnosis});
    const tt::Tensor<> x = support::random_tensor({64, 2}, 1);
    hooks.begin_epoch();
    for (tt::Index step = 0; step < steps; ++step) {
      hooks.begin_batch({{"x", x}});
      hooks.loss(1);
      hooks.end_batch();
    }
    const tt::RunSummary run = diagnosis.summary();
    return run.rows["x"].size() + std::ssize(run.losses);
  };
  CHECK(saved_numbers(100) == saved_numbers(1600));
}

struct NegativeInputs : tt::DiagnosisRule {
  explicit NegativeInputs(const char* check = "negative inputs") : DiagnosisRule(check) {}

  std::optional<std::string> examine(const tt::RunSummary& run) const override {
    if (run.first.at("x").min >= 0) return std::nullopt;
    return "counts cannot be negative.";
  }
  bool explains(std::string_view check) const override {
    return check == "loss does not fit output";
  }
};

TEST_CASE("a rule of the user's comes first, and can explain others") {
  tt::Diagnosis diagnosis({.verbose = false});
  diagnosis.add_rule(NegativeInputs());
  Job(without_sigmoid()).fit({diagnosis});
  CHECK(diagnosis.report().findings().size() == 1);
  CHECK_THAT(first_finding(diagnosis.report()),
             Says("negative inputs: counts", "explains: loss does not fit output"));
  CHECK_THAT(error_of([&] { diagnosis.add_rule(NegativeInputs("dead units")); }),
             Says("already", "dead units"));
}

TEST_CASE("a divergence that NanGuard stops is diagnosed") {
  Setup setup = small_setup();
  setup.rule = Rule::sgd;
  setup.rate = 50;
  tt::Diagnosis diagnosis({.verbose = false});
  CHECK_THROWS_AS(Job(setup).fit({tt::NanGuard(), diagnosis}), tt::Error);
  CHECK_THAT(first_finding(diagnosis.report()), Says("rate too high"));
}

/// Linear regression in plain Eigen, which publishes its weights only if asked to.
tt::Report own_loop(float rate, bool publishes_weights) {
  const Eigen::MatrixXf x = support::random_tensor({64, 3}, 1).matrix();
  const Eigen::MatrixXf y = x * Eigen::Vector3f(1, -2, 1.5);
  Eigen::MatrixXf w = Eigen::MatrixXf::Constant(3, 1, 0.1F);
  tt::Diagnosis diagnosis({.verbose = false});
  tt::Hooks hooks({diagnosis});
  for (int epoch = 0; epoch < 80; ++epoch) {
    hooks.begin_epoch();
    hooks.begin_batch({{"x", x}, {"y_true", y}});
    const Eigen::MatrixXf p = x * w;
    const Eigen::MatrixXf gradient = x.transpose() * (p - y) / 32;
    hooks.loss((p - y).squaredNorm() / 64, {{"y_pred", p}});
    w -= rate * gradient;
    if (publishes_weights) hooks.publish({{"grad/weight/line/w", gradient}, {"weight/line/w", w}});
    hooks.end_batch();
    hooks.end_epoch();
  }
  hooks.finish();
  return diagnosis.report();
}

TEST_CASE("in a loop of one's own the rules work on what is published") {
  CHECK(own_loop(0.2F, true).ok());
  CHECK_THAT(first_finding(own_loop(4, false)), Says("rate too high", "Divide the learning rate"));
  CHECK_THAT(first_finding(own_loop(0, true)), Says("weight never changes", "weight/line/w"));
  CHECK_THAT(first_finding(own_loop(1e-4F, true)), Says("rate too low"));
  CHECK_THAT(text_of(own_loop(0.2F, false)),
             Says("passed", "Not checked: the gradients", "grad/weight/"));
  CHECK(text_of(own_loop(0.2F, true)).find("Not checked: the gradients") == std::string::npos);
}

TEST_CASE("among ranks, one prints and all have the findings", "[threads]") {
  std::vector<std::ostringstream> outs(2);
  std::vector<std::string> found(2);
  const auto errors = support::on_thread_ranks(2, [&](tt::Communicator& communicator) {
    const tt::Index rank = communicator.rank();
    Job job(without_sigmoid());
    tt::Diagnosis diagnosis({.stop_training = true, .out = &outs[rank]});
    tt::FitOptions<> options = job.options({diagnosis});
    options.communicator = communicator;
    job.trainer.fit(job.data(), options);
    found[rank] = text_of(diagnosis.report());
  });
  CHECK(errors == std::vector<std::string>(2));
  CHECK_THAT(outs[0].str(), Says("loss does not fit output"));
  CHECK(outs[1].str().empty());
  for (const std::string& text : found) CHECK_THAT(text, Says("loss does not fit output"));
}

}  // namespace diagnosis_callback_test
