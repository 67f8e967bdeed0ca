// Trains a generator against a discriminator, each with an optimizer of its own, while a collector
// and NanGuard watch both. The real numbers are normal, with mean 2 and standard deviation 0.5.
#include <traintap/traintap.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>

namespace tt = traintap;

namespace {

constexpr int epochs = 4;
constexpr int rounds = 400;
constexpr int batch_size = 64;

tt::Model<> network(const std::string& name, int seed) {
  tt::Model model({.seed = seed, .name = name});
  model.input({1});
  model.add(tt::Dense(16, {.activation = tt::Activation::elu, .name = "hidden"}));
  model.add(tt::Dense(1, {.name = "out"}));
  return model;
}

tt::Tensor<> normal(double mean, double stddev, tt::Index seed) {
  return tt::Tensor<>(tt::RandomNormal{mean, stddev}({batch_size, 1}, tt::Random(seed)));
}

}  // namespace

int main() {
  tt::Model generator = network("generator", 1);
  tt::Model discriminator = network("discriminator", 2);
  tt::Adam generator_adam({.learning_rate = 0.001, .beta_1 = 0.5});
  tt::Adam discriminator_adam({.learning_rate = 0.02, .beta_1 = 0.5});

  tt::Tape tape;
  tt::ModelLoop loop(tape);
  tt::Collector collector({.tensors = {"output/generator/out", "grad/weight/discriminator"}});
  tt::Hooks hooks({collector, tt::NanGuard(), tt::ProgressBar()},
                  {.epochs = epochs, .loop = &loop});

  // The two take turns, and each turn is one step with a loss of its own.
  const auto take_turn = [&](bool is_generators) {
    tape.begin({.training = true, .step = hooks.step()});
    const tt::Tensor<> real = normal(2, 0.5, 2 * hooks.step());
    hooks.begin_batch({{"x", real}});
    const tt::Var<> fake = generator.apply(tape, tape.input(normal(0, 1, 2 * hooks.step() + 1)));
    const tt::Var<> fake_logit = discriminator.apply(tape, fake);
    tt::Var<> costs = tt::softplus(is_generators ? -fake_logit : fake_logit);
    if (!is_generators) costs += tt::softplus(-discriminator.apply(tape, tape.input(real)));
    const tt::Var<> loss = tt::mean(costs);
    hooks.loss(loss.value()());
    tape.backward(loss);
    tt::Model<>& model = is_generators ? generator : discriminator;
    tt::Adam<>& adam = is_generators ? generator_adam : discriminator_adam;
    if (hooks.gradients()) adam.update(model.weights(), tape);
    hooks.end_batch();
  };
  for (int epoch = 0; epoch < epochs; ++epoch) {
    hooks.begin_epoch({.batches = 2 * rounds});
    for (int turn = 0; turn < 2 * rounds; ++turn) take_turn(turn % 2 == 1);
    hooks.end_epoch();
  }
  hooks.finish();

  const tt::Tensor<> made(collector.store().by_row("output/generator/out", {.epoch = epochs - 1}));
  const Eigen::ArrayXf values = Eigen::Map<const Eigen::ArrayXf>(made.data(), made.size());
  const double mean = values.mean();
  const double deviation = std::sqrt((values - values.mean()).square().mean());
  std::cout << std::fixed << std::setprecision(1)
            << "in the last epoch the generator's numbers had mean " << mean
            << " and standard deviation " << deviation << '\n';
  return std::abs(mean - 2) < 0.1 && std::abs(deviation - 0.5) < 0.1 ? 0 : 1;
}
