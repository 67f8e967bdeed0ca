#include "helpers.hpp"

namespace api_scores_test {

using namespace api_helpers;

const tt::Tensor<> targets({2, 2}, {1, 0, 0, 1});

TEST_CASE("API: relative errors, Poisson, Dice and Tversky") {
  const auto cost = [](const tt::Loss<>& loss) {
    return tt::evaluate_loss(loss, targets, targets).loss();
  };
  CHECK_THAT(cost(tt::MeanAbsolutePercentageError()), About(0));
  CHECK_THAT(cost(tt::MeanSquaredLogarithmicError()), About(0));
  CHECK_THAT(cost(tt::Poisson()), About(0.5));
  CHECK_THAT(cost(tt::Dice(tt::DiceOptions{.axis = {1}})), About(0));
  CHECK_THAT(cost(tt::Tversky(tt::TverskyOptions{.alpha = 0.3, .beta = 0.7, .axis = {}})),
             About(0));
  CHECK(tt::Dice().settings() != tt::Dice({.axis = {1}}).settings());
  CHECK(tt::Tversky().settings() != tt::Tversky({.beta = 1}).settings());
}

TEST_CASE("API: F1, mean IoU, R squared and the precision-recall curve") {
  tt::Model model;
  model.input({2});
  const tt::F1ScoreOptions f1{.average = tt::F1Average::micro,
                              .threshold = 0.5,
                              .output = "",
                              .name = "",
                              .max_classes = 2};
  CHECK(tt::F1ScoreOptions().average == tt::F1Average::macro);
  CHECK(tt::AUCOptions().curve == tt::AUCCurve::roc);
  const tt::R2ScoreOptions r2{.output = "", .name = "", .max_columns = 2};
  const tt::Trainer trainer(
      model, tt::MeanSquaredError(), tt::SGD(),
      {.metrics = {tt::F1Score(f1), tt::MeanIoU(2), tt::R2Score(r2),
                   tt::F1Score({.average = tt::F1Average::weighted, .name = "weighted"}),
                   tt::AUC({.class_id = 1, .curve = tt::AUCCurve::pr})}});
  const tt::Logs logs = trainer.evaluate(targets, targets, {.verbose = false});
  for (const char* key : {"f1_score", "weighted", "mean_iou", "r2_score", "auc"})
    CHECK_THAT(logs[key], About(1));
}

}  // namespace api_scores_test
