// One row in a thousand breaks training. NanGuard stops on it and saves the step; a fresh Trainer
// then runs that step again, this time printing what is inside the loss.
#include <traintap/traintap.hpp>

#include <iostream>
#include <string>

namespace tt = traintap;

namespace {

tt::Model<> make_model() {
  tt::Model model({.seed = 7});
  model.input({4});
  model.add(tt::Dense(16, {.activation = tt::Activation::relu}));
  model.add(tt::Dropout(0.1));
  model.add(tt::Dense(1));
  return model;
}

const auto log_price_error = [](auto price, auto predicted) {
  return tt::square(tt::probe("log_price", tt::log(price)) - predicted);
};

/// Returns the error's text.
template <class Action>
std::string failure_of(Action action) {
  try {
    action();
  } catch (const tt::Error& error) {
    std::cout << error.what() << "\n\n";
    return error.what();
  }
  return "";
}

}  // namespace

int main() {
  Eigen::MatrixXd features(1000, 4);
  for (int i = 0; i < features.size(); ++i) features(i) = tt::Random(1).uniform(i);
  Eigen::VectorXd prices = features.rowwise().sum().array().exp();
  prices[613] = -1;  // somebody's code for "not known"

  const std::string first = failure_of([&] {
    tt::Model model = make_model();
    tt::Trainer trainer(model, log_price_error, tt::Adam());
    tt::NanGuard guard({.save_step = "bad-step.safetensors"});
    trainer.fit(features, prices, {.batch_size = 4, .callbacks = {guard}});
  });

  std::cout << "The same step again:\n";
  const std::string again = failure_of([] {
    tt::Model model = make_model();
    tt::Trainer trainer(model, log_price_error, tt::Adam());
    tt::PrintValues print({.tensors = {"y_true", "probe/*"}});
    trainer.replay("bad-step.safetensors", {.callbacks = {print, tt::NanGuard()}});
  });
  return again.find("row ids 613.") != std::string::npos && first.starts_with(again) ? 0 : 1;
}
