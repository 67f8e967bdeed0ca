// A layer only ever runs on real data, so it knows the real batch size, in predict too.
#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

struct Announce : tt::Layer<> {
  tt::Var<> call(const Call& call) const override {
    std::cout << "  the layer got " << call.rows() << " rows, shape " << call.input().shape()
              << (call.training() ? ", in training\n" : "\n");
    return call.input();
  }
};

int main() {
  tt::Model model;
  model.input({3});
  model.add(Announce());
  model.add(tt::Dense(1));
  const Eigen::MatrixXf x = Eigen::MatrixXf::Ones(10, 3);
  const Eigen::VectorXf y = Eigen::VectorXf::Ones(10);

  std::cout << "fit in batches of 8:\n";
  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam());
  trainer.fit(x, y, {.batch_size = 8, .verbose = false});
  std::cout << "predict on 10 rows:\n";
  model.predict(x);
  std::cout << "predict in batches of 4:\n";
  model.predict(x, {.batch_size = 4});
}
