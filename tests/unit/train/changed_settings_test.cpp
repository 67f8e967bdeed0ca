#include "support/training.hpp"
#include "support/version_1.hpp"

namespace changed_settings_test {

/// Each `fit` resumes the one before it, for one more epoch, and returns its warnings.
struct Run {
  support::ScratchFolder folder;
  tt::FitOptions<> options{
      .epochs = 0, .verbose = false, .checkpoint = {.path = folder / "run", .resume = true}};
  tt::Loss<> loss = tt::Huber();
  double l2 = 0;

  tt::Model<> make_model() const {
    tt::Model model({.seed = 1});
    model.input({3});
    model.add(tt::Dense(2, {.kernel_regularizer = {.l2 = l2}, .name = "out"}));
    return model;
  }

  std::string go_on(tt::Trainer<>& trainer) {
    const support::Printed warnings(std::cerr);
    options.epochs = options.epochs + 1;
    trainer.fit(support::small_data(8), options);
    return warnings.str();
  }

  template <class Optimizer = tt::SGD<>>
  std::string fit(const Optimizer& optimizer = {}) {
    tt::Model model = make_model();
    tt::Trainer trainer(model, loss, optimizer);
    return go_on(trainer);
  }
};

template <class Optimizer>
void check_warns(const Optimizer& before, const Optimizer& after,
                 const std::vector<std::string>& lines) {
  Run run;
  CHECK(run.fit(before).empty());
  CHECK(run.fit(before).empty());
  const std::string warning = run.fit(after);
  for (const std::string& line : lines) CHECK_THAT(warning, Says(line));
  CHECK(std::count(warning.begin(), warning.end(), '\n') == std::ssize(lines) + 1);
}

TEST_CASE("a resumed run warns once of all changed options of its optimizer") {
  check_warns(
      tt::Adam(), tt::Adam({.learning_rate = 0.5, .beta_1 = 0.8, .clipnorm = 2}),
      {"learning_rate was 0.001 and is now 0.5; the checkpoint's rate holds",
       "beta_1 was 0.9 and is now 0.8; the new value holds", "clipnorm was not set and is now 2"});
  check_warns(tt::AdamW(), tt::AdamW({.weight_decay = 0.5, .beta_2 = 0.5, .epsilon = 0.5}),
              {"weight_decay was 0.004", "beta_2 was 0.999", "epsilon was"});
  check_warns(tt::SGD({.momentum = 0.9, .clipvalue = 1}),
              tt::SGD({.momentum = 0.5, .nesterov = true, .global_clipnorm = 1}),
              {"momentum was 0.9", "nesterov was false and is now true",
               "clipvalue was 1 and is now not set", "global_clipnorm was not set"});
  check_warns(tt::RMSprop({.momentum = 0.9}),
              tt::RMSprop({.rho = 0.5, .momentum = 0.5, .epsilon = 0.5}),
              {"rho was 0.9", "momentum was 0.9", "epsilon was"});
  check_warns(tt::Adagrad(), tt::Adagrad({.initial_accumulator_value = 0.5, .epsilon = 0.5}),
              {"value was 0.1 and is now 0.5; the checkpoint's value holds", "epsilon was"});
}

TEST_CASE("a change of slots is warned of, unless it needs one beside the saved ones") {
  Run plain;
  plain.fit();
  CHECK_THAT(plain.fit(tt::SGD({.momentum = 0.9})), Says("momentum was 0 and is now 0.9"));
  Run centered;
  centered.fit(tt::RMSprop({.centered = true}));
  CHECK_THAT(centered.fit(tt::RMSprop()), Says("centered was true and is now false"));
  CHECK_THROWS_WITH(centered.fit(tt::RMSprop({.centered = true})),
                    Says("lacks \"slot/average_gradient/out/kernel\""));
}

TEST_CASE("the next checkpoint records the settings that held") {
  Run run;
  run.fit(tt::Adam());
  run.fit(tt::Adam({.learning_rate = 0.5, .beta_1 = 0.8}));
  CHECK(run.fit(tt::Adam({.beta_1 = 0.8})).empty());
}

TEST_CASE("a rate that a schedule changed is no difference") {
  Run run;
  run.options.callbacks = {
      tt::LearningRateScheduler([](tt::Index /*epoch*/, double rate) { return rate / 2; })};
  tt::Model model = run.make_model();
  tt::Trainer trainer(model, run.loss, tt::SGD());
  CHECK(run.go_on(trainer).empty());
  CHECK(run.fit().empty());
  CHECK(run.go_on(trainer).empty());
  trainer.optimizer().set_learning_rate(0.5);
  CHECK_THAT(run.go_on(trainer), Says("was 0.01 and is now 0.5") && Says("stands at 0.00125"));
  CHECK(trainer.optimizer().learning_rate() == 0.01 / 16);
}

TEST_CASE("a resumed run warns of another loss or penalty") {
  Run run;
  run.fit();
  run.loss = tt::LogCosh();
  run.l2 = 0.25;
  CHECK_THAT(run.fit(), Says("the loss was Huber, delta 1 and is now LogCosh") &&
                            Says("out/kernel was {l1 0, l2 0} and is now {l1 0, l2 0.25}"));
}

TEST_CASE("a resumed run warns of another validation_split") {
  Run run;
  run.options.validation_split = 0.25;
  run.fit();
  run.options.validation_split = 0.2;  // the same training rows; other ones are refused
  CHECK_THAT(run.fit(), Says("was validation_split 0.25 and is now validation_split 0.2;"));
}

TEST_CASE("a resumed run warns of another validation set") {
  Run run;
  run.options.validation = support::small_data(4, 2);
  run.fit();
  CHECK(run.fit().empty());
  run.options.validation = support::small_data(4, 3);
  CHECK_THAT(run.fit(), Says("the digest of the first validation batch was"));
  run.options.validation = support::small_data(5, 3);
  CHECK_THAT(run.fit(), Says("was 4 rows and is now 5 rows") && !Says("first validation batch"));
  run.options.validation = support::stream_of(support::small_data(5, 3));
  CHECK_THAT(run.fit(), Says("is now a stream"));
  run.options.checkpoint.compare_values = false;
  run.options.validation = support::stream_of(support::small_data(6, 3));
  CHECK_THAT(run.fit(), Says("x was (5, 3) and is now (6, 3)") && !Says("digest"));
}

TEST_CASE("a checkpoint of 0.1.0 resumes without a warning") {
  const support::Printed warnings(std::cerr);
  version_1::Run run;
  run.fit({.path = support::fixture("compatibility/release_0_1_0/training/checkpoint.safetensors"),
           .read_only = true});
  CHECK(warnings.str().empty());
}

}  // namespace changed_settings_test
