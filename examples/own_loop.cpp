// A training loop on plain Eigen, and the same loop with a collector, Coverage, NanGuard and the
// progress bar. The lines marked + are all that it takes, and the weights come out bit for bit
// alike.
#include <traintap/callbacks/coverage.hpp>
#include <traintap/callbacks/nan_guard.hpp>
#include <traintap/callbacks/progress_bar.hpp>
#include <traintap/capture/collector.hpp>
#include <traintap/core/random.hpp>
#include <traintap/hooks/hooks.hpp>

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <iostream>

namespace tt = traintap;
using Eigen::MatrixXf;

namespace {

constexpr int epochs = 3;
constexpr Eigen::Index batch_size = 32;

MatrixXf train(const MatrixXf& inputs, const MatrixXf& targets) {
  MatrixXf w = MatrixXf::Zero(inputs.cols(), targets.cols());
  for (int epoch = 0; epoch < epochs; ++epoch) {
    for (Eigen::Index row = 0; row < inputs.rows(); row += batch_size) {
      const Eigen::Index count = std::min(batch_size, inputs.rows() - row);
      const MatrixXf x = inputs.middleRows(row, count);
      const MatrixXf y = targets.middleRows(row, count);
      const MatrixXf y_pred = x * w;
      const MatrixXf g = 2 * x.transpose() * (y_pred - y) / y.size();
      w -= 0.5F * g;
    }
  }
  return w;
}

MatrixXf train(const MatrixXf& inputs, const MatrixXf& targets, const tt::Callbacks<>& callbacks) {
  MatrixXf w = MatrixXf::Zero(inputs.cols(), targets.cols());
  tt::Hooks hooks(callbacks, {.epochs = epochs});  // +
  for (int epoch = 0; epoch < epochs; ++epoch) {
    hooks.begin_epoch({.rows = inputs.rows()});  // +
    for (Eigen::Index row = 0; row < inputs.rows(); row += batch_size) {
      const Eigen::Index count = std::min(batch_size, inputs.rows() - row);
      const MatrixXf x = inputs.middleRows(row, count);
      const MatrixXf y = targets.middleRows(row, count);
      hooks.begin_batch({{"x", x}, {"y_true", y}});  // +
      const MatrixXf y_pred = x * w;
      hooks.loss((y_pred - y).array().square().mean(), {{"y_pred", y_pred}});  // +
      const MatrixXf g = 2 * x.transpose() * (y_pred - y) / y.size();
      if (hooks.gradients({{"grad/weight/w", g}})) w -= 0.5F * g;  // +
      hooks.end_batch();                                           // +
    }
    hooks.end_epoch();  // +
  }
  hooks.finish();  // +
  return w;
}

}  // namespace

int main() {
  MatrixXf x(500, 6);
  for (int i = 0; i < x.size(); ++i) x(i) = static_cast<float>(tt::Random(1).uniform(i) - 0.5);
  const MatrixXf y = x.leftCols(2) - 2 * x.rightCols(2);

  tt::Collector collector;
  tt::Coverage coverage;
  const MatrixXf watched = train(x, y, {collector, coverage, tt::NanGuard(), tt::ProgressBar()});
  const MatrixXf plain = train(x, y);

  const auto same_bits = [](float a, float b) {
    return std::bit_cast<int>(a) == std::bit_cast<int>(b);
  };
  const bool identical =
      std::equal(plain.data(), plain.data() + plain.size(), watched.data(), same_bits);
  const bool captured =
      tt::Tensor<>(collector.store().by_row("y_true", {.epoch = 0})) == tt::Tensor<>(y);
  std::cout << coverage << std::boolalpha << "the captured targets are the data's: " << captured
            << "\nthe weights are bit-identical without the hooks: " << identical << '\n';
  return identical && captured && coverage.ok() ? 0 : 1;
}
