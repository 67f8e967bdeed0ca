// Prints real numbers from inside a loss at every step, and then asks check_loss why the loss keeps
// falling while the predictions get worse.
#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

int main() {
  const tt::Tensor<> x({3, 2}, {0, 1, 1, 0, 1, 1});
  const tt::Tensor<> y({3, 1}, {1, 2, 3});
  tt::Model model({.seed = 7});
  model.input({2});
  model.add(tt::Dense(1));

  const auto loss = [](auto y_true, auto y_pred) {
    auto difference = y_true - y_pred;
    std::cout << "y_true - y_pred = " << tt::squeeze(difference, -1) << '\n';
    return tt::mean(difference);
  };
  tt::Trainer trainer(model, loss, tt::SGD({.learning_rate = 1}));
  for (int step = 0; step < 3; ++step) {
    const tt::Logs logs = trainer.train_on_batch(x, y);
    std::cout << "loss = " << logs["loss"] << '\n';
  }

  const auto silent_loss = [](auto y_true, auto y_pred) { return tt::mean(y_true - y_pred); };
  const tt::Report report = tt::check_loss(silent_loss, {.shape = {1}});
  std::cout << report;
  return report.has("no floor") ? 0 : 1;
}
