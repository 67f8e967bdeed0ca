#include <string>

#include "support/training.hpp"

// Release 0.1.0 wrote the files, with `ranking(classes, 2, {.path = ...})`. Never replace them.
namespace row_dynamics_test {

/// Each row's statistics, after a run that must stay as it is for the files to fit it.
tt::Tensor<double> ranking(tt::Index classes, tt::Index epochs,
                           const tt::CheckpointOptions& checkpoint) {
  tt::Model<double> model({.seed = 1});
  model.input({1});
  model.add(tt::Dense<double>(classes, {.activation = tt::Activation::softmax}));
  tt::RowDynamics<double> dynamics;
  tt::Trainer(model, tt::SparseCategoricalCrossentropy(), tt::SGD<double>({.learning_rate = 0.1}))
      .fit(tt::Tensor<double>({3, 1}, {-2, 1, 3}), std::vector{2, 0, 1},
           {.epochs = epochs,
            .batch_size = 2,
            .callbacks = {dynamics},
            .verbose = false,
            .checkpoint = checkpoint});
  std::vector<double> numbers;
  for (const tt::RowStatistics& row : dynamics.suspect_labels()) {
    for (const tt::Index whole : {row.id, row.seen, row.preferred})
      numbers.push_back(static_cast<double>(whole));
    numbers.insert(numbers.end(), {row.mean_loss, row.margin, row.variability});
  }
  return tt::Tensor<double>(numbers);
}

TEST_CASE("RowDynamics goes on from a checkpoint of version 1, for few classes and for many") {
  for (const tt::Index classes : {3, 120}) {
    const auto path = support::fixture("compatibility/release_0_1_0/row_dynamics") /
                      (std::to_string(classes) + "_classes.safetensors");
    const tt::Tensor<double> resumed = ranking(classes, 3, {.path = path, .read_only = true});
    CHECK(resumed[1] == 3);
    CHECK_THAT(resumed, support::exactly_about(ranking(classes, 3, {})));
  }
}

}  // namespace row_dynamics_test
