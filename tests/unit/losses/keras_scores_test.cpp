#include <traintap/detail/formats/safetensors.hpp>

#include "support/judge.hpp"

namespace keras_scores_test {

using Doubles = tt::Tensor<double>;

tt::State recorded(const char* name) {
  static const tt::State file =
      tt::detail::read_safetensors(support::fixture("unit/losses/keras_scores.safetensors"));
  return file.part(name);
}

void check_loss_case(const char* name, const tt::Loss<double>& loss) {
  INFO(name);
  const auto read = [part = recorded(name)](const char* key) { return part.tensor<double>(key); };
  const auto result = tt::evaluate_loss(loss, read("y_true"), read("y_pred"));
  const tt::Tolerance exact{.relative = 1e-10, .absolute = 1e-14};
  CHECK_THAT(result.loss(), tt::AllClose(read("value"), exact));
  CHECK_THAT(result.gradient(), tt::AllClose(read("gradient"), exact));
}

/// Keras adds 1e-7 to the divisors of these metrics, and keeps some of their sums in float.
void check_metric_case(const char* name, const tt::MetricHandle<double>& metric) {
  INFO(name);
  const auto read = [part = recorded(name)](const char* key) { return part.tensor<double>(key); };
  const tt::Logs logs = support::judge<double>(
      [](auto /*y*/, auto p) { return p * 0; }, read("y_true"), read("y_pred"),
      {.metrics = {metric}, .weighted_metrics = {metric}}, read("sample_weight"));
  CHECK_THAT(logs[metric.key()], tt::AllClose(read("value"), {.relative = 1e-6}));
  CHECK_THAT(logs["weighted_" + metric.key()], tt::AllClose(read("weighted"), {.relative = 1e-6}));
}

TEST_CASE("the relative, Poisson and overlap losses give Keras's values and gradients") {
  check_loss_case("mape", tt::MeanAbsolutePercentageError());
  check_loss_case("mape_zeros", tt::MeanAbsolutePercentageError());
  check_loss_case("msle", tt::MeanSquaredLogarithmicError());
  check_loss_case("poisson", tt::Poisson());
  check_loss_case("dice", tt::Dice());
  check_loss_case("dice_rows", tt::Dice({.axis = {1, 2}}));
  check_loss_case("dice_columns", tt::Dice({.axis = {0, 1}}));
  check_loss_case("tversky", tt::Tversky());
  check_loss_case("tversky_all", tt::Tversky({.alpha = 0.3, .beta = 0.9, .axis = {-1}}));
}

TEST_CASE("F1, mean IoU, R squared and the precision-recall area give Keras's values") {
  check_metric_case("f1_default", tt::F1Score());
  check_metric_case("f1_macro", tt::F1Score({.average = tt::F1Average::macro, .max_classes = 5}));
  check_metric_case("f1_micro", tt::F1Score({.average = tt::F1Average::micro}));
  check_metric_case("f1_weighted", tt::F1Score({.average = tt::F1Average::weighted}));
  check_metric_case("f1_threshold", tt::F1Score({tt::F1Average::weighted, 0.4}));
  check_metric_case("f1_single", tt::F1Score());
  for (const char* name : {"iou", "iou_one_hot", "iou_indices"})
    check_metric_case(name, tt::MeanIoU(5));
  check_metric_case("iou_single", tt::MeanIoU(2));
  check_metric_case("r2", tt::R2Score());
  check_metric_case("pr", tt::AUC({.curve = tt::AUCCurve::pr}));
  check_metric_case("pr_coarse", tt::AUC({.num_thresholds = 23, .curve = tt::AUCCurve::pr}));
}

TEST_CASE("F1 and mean IoU follow the loss's logits and its ignore_class") {
  const tt::TrainerOptions<double> both{.metrics = {tt::F1Score(), tt::MeanIoU(2)}};
  tt::Logs logs =
      support::judge<double>(tt::BinaryCrossentropy({.from_logits = true}),
                             Doubles({3, 1}, {1, 0, 0}), Doubles({3, 1}, {0.2, 0.3, -1}), both);
  CHECK_THAT(logs["f1_score"], tt::AllClose(2.0 / 3));
  CHECK_THAT(logs["mean_iou"], tt::AllClose(0.5));
  logs = support::judge<double>(
      tt::SparseCategoricalCrossentropy({.from_logits = true, .ignore_class = 255}),
      Doubles({1, 4}, {0, 0, 1, 255}), Doubles({1, 4, 2}, {1, 0, 0, 1, 0, 1, 1, 0}), both);
  CHECK_THAT(logs["f1_score"], tt::AllClose(2.0 / 3));
  CHECK_THAT(logs["mean_iou"], tt::AllClose(0.5));
}

TEST_CASE("R squared scores equal targets by whether they were met") {
  const tt::Logs logs = support::judge<double>(tt::MeanSquaredError(), Doubles::full({3, 2}, 0.1),
                                               Doubles({3, 2}, {0.1, 0.1, 0.1, 0.1, 0.1, 0.2}),
                                               {.metrics = {tt::R2Score()}});
  CHECK(logs["r2_score"] == 0.5);
}

TEST_CASE("R squared keeps a small spread around a large mean") {
  // The targets count up from 0 with weights 0.3 and 0.7 by turns, and each is missed by 2.
  constexpr int rows = 60;
  std::vector<double> weights(rows);
  double mean = 0;
  double variance = 0;
  for (int i = 0; i < rows; ++i) weights[i] = i % 2 == 0 ? 0.3 : 0.7;
  for (int i = 0; i < rows; ++i) mean += weights[i] * i / (rows / 2.0);
  for (int i = 0; i < rows; ++i) variance += weights[i] * (i - mean) * (i - mean) / (rows / 2.0);
  const auto score = [&](double start, double step) {
    std::vector<double> targets(rows);
    std::vector<double> predictions(rows);
    for (int i = 0; i < rows; ++i) predictions[i] = (targets[i] = start + step * i) + 2;
    return support::judge<double>(tt::MeanSquaredError(), Doubles(targets).reshaped({rows, 1}),
                                  Doubles(predictions).reshaped({rows, 1}),
                                  {.weighted_metrics = {tt::R2Score()}},
                                  Doubles(weights))["r2_score"];
  };
  for (const double start : {0.0, -1e4, 1.7e9 + 0.25}) {
    CHECK_THAT(score(start, 1), tt::AllClose(1 - 4 / variance, {.relative = 1e-7, .absolute = 0}));
    CHECK(score(start + 0.1, 0) == 0);
  }
}

TEST_CASE("these losses and metrics refuse what they cannot measure") {
  const auto with = [](const tt::MetricHandle<double>& metric, const tt::Shape& targets) {
    return error_of([&] {
      support::judge<double>([](auto /*y*/, auto p) { return p * 0; }, Doubles::full(targets, 7),
                             Doubles::full({2, 3}, 0), {.metrics = {metric}});
    });
  };
  CHECK_THAT(with(tt::F1Score({.max_classes = 2}), {2, 3}), Says("{.max_classes = 3}"));
  CHECK_THAT(with(tt::R2Score({.max_columns = 2}), {2, 3}), Says("{.max_columns = 3}"));
  CHECK_THAT(with(tt::F1Score({.threshold = 0.5}), {2}), Says("one target per prediction."));
  CHECK_THAT(with(tt::MeanIoU(3), {2, 2}), Says("(2, 2)", "one-hot target or a class index"));
  CHECK_THAT(with(tt::MeanIoU(3), {2}), Says("label 7", "0 to 2"));
  CHECK_THAT(error_of([] { tt::MeanIoU(1); }), Says("num_classes", "from 2"));
  CHECK_THAT(error_of([] { tt::Tversky({.beta = -1}); }), Says("beta", "not negative"));
  const Doubles ones = Doubles::full({2, 3}, 1);
  CHECK_THAT(error_of([&] { tt::evaluate_loss(tt::Dice({.axis = {2}}), ones, ones); }),
             Says("no axis 2"));
}

}  // namespace keras_scores_test
