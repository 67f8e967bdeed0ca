#pragma once

#include <traintap/traintap.hpp>

#include <filesystem>

// The run that wrote tests/compatibility/release_0_1_0/training. It must stay as it is for those
// files to fit it.
namespace version_1 {

struct Run {
  traintap::Model<double> model = make_model();
  traintap::Trainer<double> trainer{model,
                                    traintap::MeanSquaredError(),
                                    traintap::Adam<double>({.learning_rate = 0.1}),
                                    {.metrics = {traintap::MAE()}}};
  traintap::EarlyStopping<double> stopper{
      {.monitor = "loss", .patience = 5, .restore_best_weights = true}};
  traintap::Coverage<double> coverage;

  traintap::History fit(const traintap::CheckpointOptions& checkpoint,
                        traintap::Callbacks<double> callbacks = {}) {
    const traintap::Tensor<double> x({5, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    const traintap::Tensor<double> y({5, 1}, {1, 0, 1, 0, 1});
    callbacks.insert(callbacks.end(), {stopper, coverage});
    return trainer.fit(x, y,
                       {.epochs = 3,
                        .batch_size = 2,
                        .callbacks = callbacks,
                        .verbose = false,
                        .checkpoint = checkpoint});
  }

  static traintap::Model<double> make_model() {
    traintap::Model<double> result({.seed = 1});
    result.input({2});
    result.add(traintap::Dropout<double>(0.25));
    result.add(traintap::Dense<double>(1));
    return result;
  }
};

}  // namespace version_1
