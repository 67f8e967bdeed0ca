// A run logs nothing but a flight recording, and its loss spikes. The program brings back the step
// of the spike, finds the row that caused it, and trains again without that row.
#include <traintap/traintap.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

namespace tt = traintap;

namespace {

constexpr tt::Index rows = 40'000;
constexpr tt::Index bad_row = 31'337;

tt::Dataset<> make_data() {
  const tt::Random random(1);
  Eigen::MatrixXf x(rows, 6);
  for (tt::Index i = 0; i < x.size(); ++i) x(i) = static_cast<float>(random.normal(i));
  const Eigen::VectorXf y = x.col(0).array().sin() +
                            0.5F * x.col(1).array() * x.col(2).array().tanh() +
                            0.5F * x.col(4).array();
  x(bad_row, 4) = -99;  // somebody's code for "not known"
  return {tt::Tensor<>(x), tt::Tensor<>(y)};
}

struct Run {
  Run() {
    model.input({6});
    model.add(tt::Dense(32, {.activation = tt::Activation::relu, .name = "hidden"}));
    model.add(tt::Dense(1));
  }

  /// Returns the loss of each step.
  std::vector<double> fit(const tt::Dataset<>& data) {
    std::vector<double> losses;
    auto keep_loss = tt::on_batch_end([&](const auto& e) { losses.push_back(e.loss()); });
    tt::FlightRecorder recorder({.directory = "rewind-run", .overwrite = true});
    trainer.fit(data, {.callbacks = {keep_loss, recorder}, .verbose = false});
    return losses;
  }

  tt::Model<> model{{.seed = 7}};
  tt::Trainer<> trainer{model, tt::MeanSquaredError(), tt::SGD({.learning_rate = 0.02})};
};

/// Leaves out the first 200 steps, in which the loss is still high.
tt::Index worst_step(const std::vector<double>& losses) {
  return std::max_element(losses.begin() + 200, losses.end()) - losses.begin();
}

}  // namespace

int main() {
  const tt::Dataset<> data = make_data();
  Run run;
  const std::vector<double> losses = run.fit(data);
  const tt::Index step = worst_step(losses);

  const tt::Snapshot<> past = tt::rewind(run.trainer, data, "rewind-run", step);
  std::cout << past << "sample_loss = " << past["sample_loss"].to_string({.threshold = 8})
            << "\n\n";

  const tt::Spike spike = tt::explain_spike(run.trainer, data, "rewind-run", step);
  std::cout << spike << "\n";

  const tt::Index culprit = spike.rows[0].id;
  const auto is_innocent = [=](const tt::Batch<>& batch, tt::Index row) {
    return batch.row_ids[row] != culprit;
  };
  const std::vector<double> again = Run().fit(data.filter(is_innocent).cache());
  const double worst = again[worst_step(again)];
  std::cout << "Without row " << culprit << ", the worst loss is " << worst << " instead of "
            << losses[step] << ".\n";
  return culprit == bad_row && worst < losses[step] / 100 ? 0 : 1;
}
