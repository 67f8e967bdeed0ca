// A class-weighted loss on an LSTM, as it is often posted and as it should be. The posted form has
// three faults that Keras trains on without a word. The repaired form is watched from the inside.
#include <iostream>
#include <traintap/traintap.hpp>
#include <vector>

namespace tt = traintap;

namespace {

const auto as_posted = [](auto y_true, auto y_pred) {
  y_pred /= tt::sum(y_pred, -1, tt::keepdims);
  return y_true * tt::log(y_pred) * tt::constant({0.005, 0.20, 0.79, 0.005});
};

const auto repaired = [](auto y_true, auto y_pred) {
  y_pred /= tt::sum(y_pred, -1, tt::keepdims);
  auto logs = tt::log(tt::clip(y_pred, 1e-7, 1));
  auto terms = tt::probe("terms", -y_true * logs * tt::constant({0.005, 0.20, 0.79, 0.005}));
  return tt::sum(terms, -1);
};

tt::Model<> make_model() {
  tt::Model model({.seed = 5});
  model.input({10, 10});
  model.add(tt::LSTM(10, {.dropout = 0.1, .return_sequences = true}));
  model.add(tt::Dense(4, {.activation = tt::Activation::softmax}));
  return model;
}

/// One-hot, for each step: the signs of its first two features make the class.
tt::Tensor<> targets_for(const tt::Tensor<>& x) {
  std::vector<float> y(10UL * 10 * 4);
  for (tt::Index step = 0; step < 100; ++step) {
    y[step * 4 + (x[step * 10] > 0 ? 2 : 0) + (x[step * 10 + 1] > 0 ? 1 : 0)] = 1;
  }
  return tt::Tensor<>(y).reshaped({10, 10, 4});
}

/// Targets of shape (10, 1) fit predictions of (10, 10, 4) only because rows equal steps.
bool posted_targets_are_refused(const tt::Tensor<>& x) {
  tt::Model model = make_model();
  tt::Trainer trainer(model, as_posted, tt::Adam());
  try {
    trainer.fit(x, tt::Tensor<>::full({10, 1}, 1), {.verbose = false});
  } catch (const tt::Error& error) {
    std::cout << "With one target a row:\n" << error.what() << "\n\n";
    return true;
  }
  return false;
}

/// The missing minus sign and the unguarded log show without a model or data.
bool only_the_repair_passes() {
  const tt::Report before = tt::check_loss(as_posted, {.task = tt::Task::categorical});
  const tt::Report after = tt::check_loss(repaired, {.task = tt::Task::categorical});
  std::cout << "As posted, " << before << "\nRepaired, " << after << '\n';
  return before.has("rewards wrong answers") && before.has("not finite") && after.ok();
}

bool the_repair_trains(const tt::Tensor<>& x) {
  tt::Model model = make_model();
  tt::Trainer trainer(model, repaired, tt::Adam({.learning_rate = 0.03}));
  auto look = tt::inside_loss([](const auto& e) {
    if (e.step() % 30 != 0) return;
    std::cout << "step " << e.step() << ", loss " << e.loss() << ", at the start of row "
              << e.row_ids()[0] << "\n  y_true " << e.y_true().matrix().row(0).head(4)
              << "\n  y_pred " << e.y_pred().matrix().row(0).head(4) << "\n  terms  "
              << e.probe("terms").matrix().row(0).head(4) << '\n';
  });
  const std::vector<double> losses =
      trainer.fit(x, targets_for(x), {.epochs = 61, .callbacks = {look}, .verbose = false})["loss"];
  return losses.back() < losses.front() / 4;
}

}  // namespace

int main() {
  const tt::Tensor<> x(tt::RandomUniform{-1, 1}({10, 10, 10}, tt::Random(1)));
  const bool refused = posted_targets_are_refused(x);
  const bool checked = only_the_repair_passes();
  const bool trained = the_repair_trains(x);
  return refused && checked && trained ? 0 : 1;
}
