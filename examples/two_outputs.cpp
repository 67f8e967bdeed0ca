// A model with two inputs that share an encoder, and two outputs that each have a loss.
#include <traintap/traintap.hpp>

#include <iostream>
#include <vector>

namespace tt = traintap;

int main() {
  tt::Model model({.seed = 7});
  const tt::Node left = model.input("left", {1});
  const tt::Node right = model.input("right", {1});
  const tt::Node left_code =
      model.add(tt::Dense(8, {.activation = tt::Activation::tanh, .name = "encoder"}), left);
  const tt::Node right_code = model.reuse("encoder", right);
  const tt::Node both = model.add(tt::Concatenate(), {left_code, right_code});
  const tt::Node sum = model.add(tt::Dense(1, {.name = "sum"}), both);
  const tt::Node rises =
      model.add(tt::Dense(1, {.activation = tt::Activation::sigmoid, .name = "rises"}), both);
  model.set_outputs({sum, rises});

  const std::vector<float> a{0, 1, 2, -1};
  const std::vector<float> b{1, -1, 0, 0};
  const tt::Dataset<> pairs = tt::from_arrays({{"x/left", a},
                                               {"x/right", b},
                                               {"y_true/sum", std::vector{1, 0, 2, -1}},
                                               {"y_true/rises", std::vector{1, 0, 0, 1}}});

  const tt::Loss<> loss{{"sum", tt::MeanSquaredError()}, {"rises", tt::BinaryCrossentropy(), 0.5}};
  tt::Trainer trainer(model, loss, tt::Adam({.learning_rate = 0.01}),
                      {.metrics = {tt::Accuracy({.output = "rises"})}});
  trainer.fit(pairs, {.epochs = 20, .verbose = false});
  std::cout << trainer.evaluate(pairs, {.verbose = false}) << '\n';
}
