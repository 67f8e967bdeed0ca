#include <iostream>
#include <traintap/traintap.hpp>
namespace tt = traintap;

struct Peek : tt::Callback<> {
  void inside_loss(const InsideLoss& e) override {
    std::cout << "rows " << e.row_ids() << " are off by\n" << e.probe("error") << '\n';
  }
};

int main() {
  const Eigen::MatrixXf x{{0, 1}, {1, 0}, {1, 1}, {2, 1}, {1, 2}}, y = x * 3;
  tt::Model model({.seed = 7});
  model.input({2});
  model.add(tt::Dense(16, {.activation = tt::Activation::relu}));
  model.add(tt::Dense(2));

  const auto loss = [](auto y_true, auto y_pred) {  // the gradient is derived
    return tt::mean(tt::square(tt::probe("error", y_true - y_pred)), -1);
  };
  tt::Trainer trainer(model, loss, tt::Adam({.learning_rate = 0.01}));
  tt::Collector collector;
  trainer.fit(x, y, {.batch_size = 3, .callbacks = {Peek(), collector}, .verbose = false});
  std::cout << "the last batch predicted\n" << collector.store()[1]["y_pred"] << '\n';
}
