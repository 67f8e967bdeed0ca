// Trains with an optimizer and a metric that traintap does not have.
#include <traintap/traintap.hpp>

#include <cmath>
#include <iostream>
#include <span>

namespace tt = traintap;

/// Moves each number by the learning rate, against the sign of its momentum.
struct Signum : tt::Optimizer<> {
  Signum() : Optimizer("Signum", {.learning_rate = 0.01}, {{"momentum"}}) {}

  void apply(const tt::Update<>& u) override {
    for (tt::Index i = 0; i < u.size; ++i) {
      float& momentum = u.slots[0][i];
      momentum = 0.9F * momentum + u.gradient[i];
      u.weight[i] -= std::copysign(static_cast<float>(u.learning_rate), momentum);
    }
  }
};

/// The sum of all predictions over the sum of all targets.
struct Calibration : tt::Metric {
  Calibration() : Metric("calibration", 2) {}

  template <class T>
  void update(const tt::MetricInputs<T>& batch, std::span<double> sums) const {
    for (const T value : batch.y_pred().value()) sums[0] += value;
    for (const T value : batch.y_true().value()) sums[1] += value;
  }
  double result(std::span<const double> sums) const { return sums[0] / sums[1]; }
};

int main() {
  const tt::Tensor<> x({4, 1}, {1, 2, 3, 4});
  const tt::Tensor<> y({4, 1}, {3, 5, 7, 9});
  tt::Model model({.seed = 7});
  model.input({1});
  model.add(tt::Dense(1));

  tt::Trainer trainer(model, tt::MeanSquaredError(), Signum(), {.metrics = {Calibration()}});
  std::cout << "before: " << trainer.evaluate(x, y, {.verbose = false}) << '\n';
  trainer.fit(x, y, {.epochs = 25, .batch_size = 2, .verbose = false});
  std::cout << "after: " << trainer.evaluate(x, y, {.verbose = false}) << '\n';
}
