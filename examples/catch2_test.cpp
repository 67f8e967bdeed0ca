// Tests a hand-written Huber loss in Catch2, with no model and no data.
#include <traintap/adapters/catch2.hpp>
#include <traintap/traintap.hpp>

namespace tt = traintap;

const auto my_huber = [](auto y_true, auto y_pred) {
  auto error = tt::probe("error", tt::abs(y_true - y_pred));
  return tt::mean(tt::where(error < 1, error * error / 2, error - 0.5), -1);
};

TEST_CASE("my_huber gives the values worked out on paper") {
  const Eigen::MatrixXd y_true{{0.0, 0.0}};
  const Eigen::MatrixXd y_pred{{0.5, 3.0}};
  const auto result = tt::evaluate_loss(my_huber, y_true, y_pred);
  CHECK(result.loss() == (0.125 + 2.5) / 2);
  CHECK_THAT(result.probe("error"), tt::AllClose(y_pred));
  CHECK_THAT(result.gradient(), tt::AllClose(Eigen::MatrixXd{{0.25, 0.5}}));
}

TEST_CASE("my_huber has none of the usual faults") {
  CHECK_THAT(tt::check_loss(my_huber), tt::Passes());
}

TEST_CASE("my_huber equals the built-in loss") {
  CHECK_THAT(my_huber, tt::SameLossAs(tt::Huber()));
}
