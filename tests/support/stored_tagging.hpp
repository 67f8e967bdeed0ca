#pragma once

#include <traintap/traintap.hpp>

#include "support/sequences.hpp"

namespace support {

/// The run that wrote tests/compatibility/release_0_2_0/tagging. It must stay as it is for those
/// files to fit it. It has masks, accumulation, a layer's own loss and a diagnosis.
struct StoredTagging {
  tt::Model<double> model = make_model();
  tt::Trainer<double> trainer{
      model,
      tt::MeanSquaredError(),
      tt::Adam<double>({.learning_rate = 0.1, .gradient_accumulation_steps = 2}),
      {.metrics = {tt::R2Score({.max_columns = 1})}}};
  tt::Diagnosis<double> diagnosis = quiet_diagnosis();

  /// Two epochs of three steps.
  tt::History fit(tt::FitOptions<double> options) {
    const tt::Dataset<double> data(
        tt::Tensor<double>({6, 2}, {1, 2, 2, 0, 3, 1, 1, 0, 3, 3, 2, 1}),
        tt::Tensor<double>({6, 2, 1}, {1, -1, -1, 0, 2, 1, 1, 0, 2, 2, -1, 1}));
    options.epochs = 2;
    options.batch_size = 2;
    options.validation = data.take(2);
    options.callbacks.emplace_back(diagnosis);
    options.verbose = false;
    return trainer.fit(data, options);
  }

  static tt::Diagnosis<double> quiet_diagnosis() {
    return tt::Diagnosis<double>({.verbose = false});
  }

  static tt::Model<double> make_model() {
    tt::Model<double> result({.seed = 1});
    result.input({2});
    result.add(tt::Embedding<double>(4, 2, {.name = "words", .mask_zero = true}));
    result.add(Spread());
    result.add(tt::Dense<double>(1));
    return result;
  }
};

}  // namespace support
