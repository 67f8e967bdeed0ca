// Makes three common mistakes on the digits. Diagnosis names each, and then its advice is followed.
#include <traintap/traintap.hpp>

#include <iostream>
#include <string>

namespace tt = traintap;

namespace {

struct Recipe {
  float largest_pixel = 1;
  tt::Activation last_activation = tt::Activation::softmax;
  double learning_rate = 0.003;
  bool normalizes = false;
};

tt::Batch<> read_digits() {
  const tt::Dataset<> rows =
      tt::read_csv(TRAINTAP_EXAMPLES_DIR "/data/digits.csv", {.target = "label"});
  return *rows.batches({.batch_size = *rows.rows(), .shuffle = true}).next();
}

tt::Report train(const tt::Batch<>& digits, const Recipe& recipe) {
  const tt::Tensor<> x(digits["x"].matrix() * recipe.largest_pixel / 16);
  tt::Model model({.seed = 7});
  model.input({64});
  if (recipe.normalizes) model.add(tt::Normalization().adapt(x));
  model.add(tt::Dense(32, {.activation = tt::Activation::relu, .name = "hidden"}));
  model.add(tt::Dense(10, {.activation = recipe.last_activation, .name = "digit"}));

  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
                      tt::Adam({.learning_rate = recipe.learning_rate}),
                      {.metrics = {tt::Accuracy()}});
  tt::Diagnosis diagnosis;
  const tt::History history = trainer.fit(
      x, digits["y_true"],
      {.epochs = 8, .validation_split = 0.2, .callbacks = {diagnosis}, .verbose = false});
  std::cout << "Validation accuracy: " << history["val_accuracy"].back() << "\n\n";
  return diagnosis.report();
}

/// Whether the mistake is named, and the fix leaves no finding.
bool show(const tt::Batch<>& digits, const std::string& mistake, const Recipe& faulty,
          const std::string& expected, const std::string& fix, const Recipe& fixed) {
  std::cout << "== " << mistake << '\n';
  const tt::Report before = train(digits, faulty);
  std::cout << "== " << fix << '\n';
  return train(digits, fixed).ok() && !before.ok() && before.findings().front().check == expected;
}

}  // namespace

int main() {
  const tt::Batch<> digits = read_digits();
  const bool activation =
      show(digits, "The softmax is forgotten", {.last_activation = tt::Activation::linear},
           "loss does not fit output", "With the softmax", {});
  const bool scale =
      show(digits, "The pixels go up to 65,535", {.largest_pixel = 65535}, "unscaled inputs",
           "With a Normalization layer", {.largest_pixel = 65535, .normalizes = true});
  const bool rate = show(digits, "Adam's rate is 1", {.learning_rate = 1}, "rate too high",
                         "With the rate that it advises", {.learning_rate = 0.0036});
  return activation && scale && rate ? 0 : 1;
}
