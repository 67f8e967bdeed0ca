#include <traintap/autodiff/operations.hpp>
#include <traintap/losses/mean_squared_error.hpp>
#include <traintap/testing/evaluate_loss.hpp>

#include "support/testing.hpp"

namespace evaluate_loss_test {

using Doubles = tt::Tensor<double>;

const auto squared = [](auto y_true, auto y_pred) {
  return tt::mean(tt::square(tt::probe("d", y_true - y_pred)), -1);
};

TEST_CASE("evaluate_loss gives the loss, its rows, its probes and their gradients") {
  const auto result =
      tt::evaluate_loss(squared, Doubles({2, 2}, {1, 2, 3, 4}), Doubles({2, 2}, {0, 2, 5, 0}));
  CHECK(result.loss() == 5.25);
  CHECK(result.sample_loss() == Doubles({2}, {0.5, 10}));
  CHECK(result.probe("d") == Doubles({2, 2}, {1, 0, -2, 4}));
  CHECK(result.gradient() == Doubles({2, 2}, {-0.5, 0, 1, -2}));
  CHECK(result.gradient("probe/d") == Doubles({2, 2}, {0.5, 0, -1, 2}));
  CHECK_THAT(error_of([&] { result.probe("e"); }), Says("probe/e", "probe/d"));
}

TEST_CASE("evaluate_loss lifts targets and weighs rows as training does") {
  const std::vector<int> y_true{0, 2, 2};
  const std::vector<double> weights{0.1, 0, 0.1};
  const auto y_pred = Doubles::full({3, 1}, 0);
  const auto result = tt::evaluate_loss(squared, y_true, y_pred, {.sample_weight = weights});
  CHECK_THAT(result.loss(), tt::AllClose(0.4 / 3));
  CHECK(result.sample_loss() == Doubles({3}, {0, 4, 4}));
  CHECK_THAT(tt::evaluate_loss(tt::MeanSquaredError(), y_true, y_pred, weights).loss(),
             tt::AllClose(0.4 / 3));
}

TEST_CASE("evaluate_loss computes in the scalar of y_pred, or the only one that the loss takes") {
  const Eigen::MatrixXf floats = Eigen::MatrixXf::Ones(2, 3);
  const xt::xarray<int> integers{{1, 2, 3}, {4, 5, 6}};
  const auto float_only = [](tt::Var<float> a, tt::Var<float> b) { return tt::abs(a - b); };
  const tt::LossResult<float> followed = tt::evaluate_loss(squared, integers, floats);
  const tt::LossResult<double> by_default = tt::evaluate_loss(squared, floats, integers);
  const tt::LossResult<double> chosen = tt::evaluate_loss<double>(squared, integers, floats);
  const tt::LossResult<float> forced = tt::evaluate_loss(float_only, floats, integers);
  CHECK_THAT(followed.loss(), tt::AllClose(55.0 / 6));
  CHECK(by_default.loss() == chosen.loss());
  CHECK(forced.loss() == 2.5);
}

TEST_CASE("evaluate_loss feeds a loss that reads by name") {
  const Doubles column({2, 1}, {2, 4});
  const auto scaled = [](auto b) { return b["y_pred"] / b["extra/spread"]; };
  CHECK(tt::evaluate_loss(scaled, column, column, {.extra = {{"spread", column}}}).loss() == 1);

  const auto both = [](auto b) { return b["y_pred/a"] * b["y_pred/b"]; };
  const auto result =
      tt::evaluate_loss(both, {{"y_pred/a", column}, {"y_pred/b", Doubles({2, 1}, {1, 3})}});
  CHECK(result.gradient("y_pred/a") == Doubles({2, 1}, {0.5, 1.5}));
}

TEST_CASE("evaluate_loss explains what a scalar loss or unequal arrays cannot give") {
  const auto scalar = [](auto y_true, auto y_pred) { return tt::mean(y_true - y_pred); };
  const auto ones = Doubles::full({2, 1}, 1);
  CHECK_THAT(error_of([&] { tt::evaluate_loss(scalar, ones, ones).sample_loss(); }),
             Says("one scalar", "no sample_loss"));
  CHECK_THAT(error_of([&] { tt::evaluate_loss(scalar, ones, ones, ones); }),
             Says("one scalar", "sample weights"));
  CHECK_THAT(error_of([&] {
               tt::evaluate_loss(scalar, ones, Doubles::full({1, 1}, 0));
             }),
             Says("(2, 1)", "(1, 1)", "same number of rows"));
  const auto none = Doubles::full({0, 1}, 0);
  CHECK_THAT(error_of([&] { tt::evaluate_loss(squared, none, none); }), Says("at least one row"));
}

}  // namespace evaluate_loss_test
