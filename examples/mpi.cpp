// One program for any number of ranks: mpirun -np 3 ./mpi
// Its last line does not depend on that number, although it uses dropout and a ragged last batch.
#include <traintap/adapters/mpi.hpp>
#include <traintap/traintap.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <vector>

namespace tt = traintap;

namespace {

/// At batch 50 the last batch is one row, so only rank 0 has a shard of it.
constexpr tt::Index rows = 1001;
constexpr int epochs = 5;

/// Every rank makes the whole data set, and `fit` takes its shard of each batch.
tt::Dataset<double> waves() {
  Eigen::MatrixXd x(rows, 2);
  for (tt::Index i = 0; i < x.size(); ++i) x(i) = 2 * tt::Random(1).uniform(i) - 1;
  Eigen::VectorXd y = (2 * x.col(0)).array().sin() + x.col(1).array().square();
  return {std::move(x), std::move(y)};
}

tt::Model<double> network() {
  tt::Model<double> model({.seed = 7});
  model.input({2});
  model.add(tt::Dense<double>(32, {.activation = tt::Activation::tanh}));
  model.add(tt::Dropout<double>(0.1));
  model.add(tt::Dense<double>(1));
  return model;
}

double final_loss(const tt::FitOptions<double>& options) {
  tt::Model<double> model = network();
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam<double>({.learning_rate = 0.02}));
  return trainer.fit(waves(), options)["loss"].back();
}

bool holds_each_row_once(const tt::Store<double>& store, int epoch) {
  auto ids = store.row_ids({.epoch = epoch});
  std::sort(ids.begin(), ids.end());
  return std::ssize(ids) == rows && std::adjacent_find(ids.begin(), ids.end()) == ids.end();
}

}  // namespace

int main(int argc, char** argv) {
  tt::Mpi mpi(argc, argv);
  tt::Coverage<double> coverage;
  tt::Collector<double> collector({.directory = "mpi_capture", .overwrite = true});
  const double loss = final_loss({.epochs = epochs,
                                  .batch_size = 50,
                                  .callbacks = {coverage, collector},
                                  .communicator = mpi});
  if (mpi.rank() > 0) return 0;

  const auto store = tt::Store<double>::load("mpi_capture");  // merges the ranks' parts
  const double alone = final_loss({.epochs = epochs, .batch_size = 50, .verbose = false});
  bool ok = coverage.ok() && std::abs(loss - alone) < 1e-10;
  for (int epoch = 0; epoch < epochs; ++epoch) ok = ok && holds_each_row_once(store, epoch);

  std::cout << coverage << "The loss differs from one process's by " << std::abs(loss - alone)
            << ".\nfinal loss " << std::fixed << std::setprecision(8) << loss << ", "
            << coverage.epochs().back().seen.count << " of " << rows << " rows covered\n";
  return ok ? 0 : 1;
}
