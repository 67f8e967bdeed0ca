#include "support/diagnosis/small_job.hpp"

namespace diagnosis_applied_models_test {

using diagnosis_suite::first_finding;
using diagnosis_suite::text_of;

constexpr int states = 64;

tt::Model<> network(const char* name, bool is_cut) {
  tt::Model model({.seed = 1, .name = name});
  model.input({states});
  model.add(tt::Dense(16, {.activation = tt::Activation::relu, .name = "hidden"}));
  if (is_cut) model.add(tt::Lambda([](auto x) { return tt::stop_gradient(x); }));
  model.add(tt::Dense(1, {.name = "value"}));
  return model;
}

/// Learns the values of four one-hot states in a ring, with a target network as in a DQN.
void learn_values(const tt::Callbacks<>& callbacks, int copy_every, bool is_cut = false) {
  Eigen::MatrixXf now = Eigen::MatrixXf::Zero(32, states);
  Eigen::MatrixXf next = now;
  Eigen::MatrixXf reward(32, 1);
  for (int row = 0; row < 32; ++row) {
    now(row, row % 4) = next(row, (row + 1) % 4) = 1;
    reward(row) = row % 4 == 0 ? 1 : 0;
  }
  tt::Model online = network("online", is_cut);
  tt::Model target = network("target", is_cut);
  tt::Adam adam({.learning_rate = 0.01});
  tt::Tape tape;
  tt::ModelLoop loop(tape);
  tt::Hooks hooks(callbacks, {.loop = &loop});
  hooks.begin_epoch();
  for (int step = 1; step <= 100; ++step) {
    tape.begin({.training = true, .step = step});
    hooks.begin_batch({{"x", now}});
    const tt::Var<> later = tt::stop_gradient(target.apply(tape, tape.input(tt::Tensor<>(next))));
    const tt::Var<> value = online.apply(tape, tape.input(tt::Tensor<>(now)));
    const tt::Var<> loss =
        tt::mean(tt::square(tape.input(tt::Tensor<>(reward)) + 0.5 * later - value));
    hooks.loss(loss.value()());
    tape.backward(loss);
    if (hooks.gradients()) adam.update(online.weights(), tape);
    hooks.end_batch();
    if (step % copy_every != 0) continue;
    for (const std::string& name : online.weight_names())
      target.set_weight(name, online.weight(name));
  }
  hooks.end_epoch();
  hooks.finish();
}

TEST_CASE("A target network and one-hot inputs under apply are no fault, live or captured") {
  for (const int copy_every : {30, 1000}) {
    tt::Diagnosis diagnosis({.verbose = false});
    tt::Collector all({.tensors = {"*"}});
    tt::Collector outputs({.tensors = {"output"}});
    learn_values({diagnosis, all, outputs}, copy_every);
    for (const tt::Report& report : {diagnosis.report(), tt::diagnose(all.store())})
      CHECK_THAT(text_of(report), Says("passed", "Not checked: the weights of model \"target\""));
    CHECK(first_finding(tt::diagnose(outputs.store())) == "none");
  }
}

TEST_CASE("A layer that is cut off within the model that learns is still named") {
  tt::Diagnosis diagnosis({.verbose = false});
  learn_values({diagnosis}, 30, true);
  CHECK_THAT(first_finding(diagnosis.report()), Says("weight never changes", "online/hidden"));
}

}  // namespace diagnosis_applied_models_test
