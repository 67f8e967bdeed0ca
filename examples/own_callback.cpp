// A callback that reads a gradient at every step and logs its largest norm, and one that ends the
// run, written as a lambda.
#include <traintap/traintap.hpp>

#include <algorithm>
#include <iostream>

#include "support/digits.hpp"

namespace tt = traintap;

struct LargestGradient : tt::Callback<> {
  float largest = 0;

  void on_epoch_begin(const EpochBegin&) override { largest = 0; }
  void on_gradients(const Gradients& e) override {
    largest = std::max(largest, e.tensor("grad/weight/hidden/kernel").matrix().norm());
  }
  void on_epoch_end(const EpochEnd& e) override { e.log("largest_gradient", largest); }
};

int main() {
  auto stop_when_good = tt::on_epoch_end([](const auto& e) {
    std::cout << "epoch " << e.epoch() << ": " << e.logs() << '\n';
    if (e.logs()["loss"] < 0.2) e.stop_training();
  });

  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
                      tt::Adam({.learning_rate = 0.01}));
  trainer.fit(digits::read(),
              {.epochs = 100, .callbacks = {LargestGradient(), stop_when_good}, .verbose = false});
}
