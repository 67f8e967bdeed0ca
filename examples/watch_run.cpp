// Trains with validation and early stopping, and writes logs that can be read while it runs.
#include <traintap/traintap.hpp>

#include <iostream>

#include "support/digits.hpp"

namespace tt = traintap;

int main() {
  const auto [train, held_out] = digits::read().random_split(0.2, {.seed = 1});
  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(), tt::Adam({.learning_rate = 0.01}),
                      {.metrics = {tt::Accuracy()}});

  tt::EarlyStopping stop({.min_delta = 0.02, .patience = 2, .restore_best_weights = true});
  tt::CSVLogger log("log.csv");
  tt::TensorBoard board("logs/first", {.histograms = {"weight/*", "grad/weight/*"}});
  tt::Collector collector;
  tt::LiveReport report("report.html", collector);
  const tt::History history =
      trainer.fit(train, {.epochs = 100,
                          .validation = held_out,
                          .callbacks = {stop, log, board, collector, report},
                          .verbose = false});
  std::cout << "stopped after " << history.size() << " epochs, with "
            << trainer.evaluate(held_out, {.verbose = false}) << '\n';
}
