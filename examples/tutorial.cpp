#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

tt::Model<> make_model() {
  tt::Model model({.seed = 7});
  model.input({3});
  model.add(tt::Dense(16, {.activation = tt::Activation::relu, .name = "hidden"}));
  model.add(tt::Dense(1, {.name = "out"}));
  return model;
}

int main() {
  Eigen::MatrixXd x(2000, 3);
  for (int i = 0; i < x.size(); ++i) x(i) = tt::Random(1).normal(i);
  const Eigen::VectorXd y = x.col(0).cwiseAbs() + x.col(1) - x.col(2) / 2;

  std::cout << "== 1. Capture a batch\n";
  tt::Model model = make_model();
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam({.learning_rate = 0.01}));
  tt::Collector collector;
  trainer.fit(x, y, {.epochs = 3, .batch_size = 6, .callbacks = {collector}, .verbose = false});

  const tt::Store<>& store = collector.store();
  const tt::Snapshot<> last = store[store.size() - 1];
  std::cout << last << "rows " << last.row_ids() << '\n';
  std::cout << "y_true\n" << last["y_true"] << "\ny_pred\n" << last["y_pred"] << '\n';

  std::cout << "== 2. Look inside a loss\n";
  const auto first_try = [](auto y_true, auto y_pred) {
    auto shortfall = tt::probe("shortfall", y_true - y_pred);
    return tt::probe("cost", tt::where(shortfall > 0, 3 * shortfall, shortfall));
  };
  auto peek = tt::inside_loss([](const auto& e) {
    std::cout << "shortfall\n" << e.probe("shortfall") << "\ncost\n" << e.probe("cost") << '\n';
  });
  tt::Model second_model = make_model();
  tt::Trainer second(second_model, first_try, tt::Adam());
  second.train_on_batch(x.topRows(3), y.head(3), {.callbacks = {peek}});

  std::cout << "== 3. Test the loss\n";
  const auto corrected = [](auto y_true, auto y_pred) {
    auto shortfall = y_true - y_pred;
    return tt::where(shortfall > 0, 3 * shortfall, -shortfall);
  };
  std::cout << tt::check_loss(first_try, {.shape = {1}}) << '\n';
  std::cout << tt::check_loss(corrected, {.shape = {1}});

  std::cout << "== 4. Ask why it does not learn\n";
  tt::Model third_model = make_model();
  tt::Trainer third(third_model, corrected, tt::SGD({.learning_rate = 1e-6}));
  third.fit(x, y, {.epochs = 5, .callbacks = {tt::Diagnosis()}, .verbose = false});

  std::cout << "== 5. Rewind\n";
  x(1234, 1) = -99;  // somebody's code for "not known"
  tt::Model fourth_model = make_model();
  tt::Trainer fourth(fourth_model, tt::MeanSquaredError(), tt::SGD({.learning_rate = 0.002}));
  tt::FlightRecorder recorder({.directory = "run", .overwrite = true});
  auto alarm = tt::on_batch_end([](const auto& e) {
    if (e.loss() > 100) std::cout << "step " << e.step() << " has a loss of " << e.loss() << '\n';
  });
  fourth.fit(x, y, {.batch_size = 8, .callbacks = {recorder, alarm}, .verbose = false});

  const tt::Snapshot<> past = tt::rewind(fourth, {x, y}, "run", 215);
  std::cout << "rows " << past.row_ids() << '\n';
  std::cout << "gradient norms " << past["row_gradient_norm"].to_string({.precision = 2}) << '\n';
  std::cout << tt::explain_spike(fourth, {x, y}, "run", 215);
}
