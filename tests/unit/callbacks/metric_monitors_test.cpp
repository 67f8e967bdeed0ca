#include <cmath>
#include <limits>

#include "support/training.hpp"

namespace watchers_test {

using MetricValues = std::vector<double>;
using tt::Index;
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// Logs `values` as "val_loss", one for each epoch, and makes the weight the epoch's number.
struct Scripted {
  tt::Model<double> model = support::line_model(-1);

  tt::History run(const MetricValues& values, const tt::Callbacks<double>& watchers,
                  const tt::CheckpointOptions& checkpoint = {}) {
    tt::Callbacks<double> callbacks{tt::on_epoch_end<double>([&](const auto& e) {
      e.log("val_loss", values[e.epoch()]);
      e.set_weight("line/kernel", tt::Tensor<double>::full({1, 1}, static_cast<double>(e.epoch())));
    })};
    callbacks.insert(callbacks.end(), watchers.begin(), watchers.end());
    return tt::Trainer(model, tt::MeanSquaredError(), tt::SGD<double>({.learning_rate = 1}))
        .fit(MetricValues{0.1}, MetricValues{5},
             {.epochs = values.size(),
              .callbacks = callbacks,
              .verbose = false,
              .checkpoint = checkpoint});
  }

  double weight() const { return model.weight("line/kernel")[0]; }
};

using Stopper = tt::EarlyStopping<double>;

TEST_CASE_METHOD(Scripted, "EarlyStopping counts as Keras does") {
  const auto epochs = [&](const MetricValues& values, const tt::EarlyStoppingOptions& options) {
    return run(values, {Stopper(options)}).size();
  };
  CHECK(epochs({3, 2, 2, 1}, {}) == 3);
  CHECK(epochs({3, 4, 2, 5, 6, 1}, {.patience = 2}) == 5);
  CHECK(epochs({3, 2.6, 2.5, 0}, {.min_delta = 0.5, .patience = 2}) == 3);
  CHECK(epochs({1, 2, 1, 9}, {.mode = tt::MonitorMode::max}) == 3);
  CHECK(epochs({1, 5, 4, 6, 0}, {.start_from_epoch = 1}) == 4);
  CHECK(epochs({5, 4, 6, 7, 0}, {.patience = 2, .baseline = 1}) == 3);
}

TEST_CASE_METHOD(Scripted, "The best weights come back without a stop, and NaN is never the best") {
  MetricValues values;
  for (int epoch = 0; epoch < 40; ++epoch) values.push_back(std::abs(epoch - 37));
  Stopper stopper({.patience = 5, .restore_best_weights = true});
  CHECK(run(values, {stopper}).size() == 40);
  CHECK(weight() == 37);

  // The same stopper again, on values that are all worse than the last run's best.
  const support::ScratchFolder folder;
  CHECK(run({nan, 9, 8, nan, 10}, {stopper, tt::BestWeights<double>(folder / "best")}).size() == 5);
  CHECK(weight() == 2);
  CHECK(stopper.best() == 8);
  tt::Model other = support::line_model(0);
  other.load_weights(folder / "best");
  CHECK(other.weight("line/kernel")[0] == 2);
}

TEST_CASE_METHOD(Scripted, "A used monitoring callback acts as a fresh one") {
  const support::ScratchFolder folder;
  Stopper stopper({.patience = 3});
  tt::ReduceLROnPlateau<double> reduce({.factor = 0.5, .patience = 2});
  tt::BestWeights<double> best(folder / "best");
  run({0, 1}, {stopper, reduce, best});
  CHECK(run({9, 8, 8, 8, 8, 0}, {stopper, reduce, best})["learning_rate"] ==
        MetricValues{1, 1, 1, 1, 0.5});
  model.load_weights(folder / "best");
  CHECK(weight() == 1);
}

TEST_CASE_METHOD(Scripted,
                 "A resumed EarlyStopping remembers its best value and how long it has waited") {
  const MetricValues values{5, 1, 2, 3, 4, 0};
  for (Index last = 0; last <= 4; ++last) {
    CAPTURE(last);
    const support::ScratchFolder folder;
    const tt::CheckpointOptions checkpoint{.path = folder / "run", .resume = true};
    const tt::EarlyStoppingOptions options{.patience = 3, .restore_best_weights = true};
    // In epoch 4 this request follows the stopper's own, and must not make that one less final.
    auto pause = tt::on_epoch_end<double>([&](const auto& e) {
      if (e.epoch() == last) e.stop_training();
    });
    CHECK(run(values, {Stopper(options), pause}, checkpoint).size() == last + 1);
    Stopper resumed(options);
    CHECK(run(values, {resumed}, checkpoint).size() == 5);
    CHECK(resumed.best() == 1);
    CHECK(weight() == 1);
  }
}

TEST_CASE_METHOD(Scripted, "ReduceLROnPlateau waits, cools down and stops at its floor") {
  const tt::ReduceLROnPlateau<double> reduce(
      {.factor = 0.5, .patience = 2, .cooldown = 2, .min_lr = 0.3});
  CHECK(run(MetricValues(10, 1), {tt::ReduceLROnPlateau(reduce)})["learning_rate"] ==
        MetricValues{1, 1, 1, 0.5, 0.5, 0.5, 0.3, 0.3, 0.3, 0.3});
}

TEST_CASE_METHOD(Scripted, "A schedule sets the rate of each epoch") {
  const auto schedule = [](Index epoch, double rate) { return epoch == 0 ? rate : rate / 4; };
  CHECK(run({0, 0, 0}, {tt::LearningRateScheduler<double>(schedule)})["learning_rate"] ==
        MetricValues{1, 0.25, 0.0625});
}

TEST_CASE_METHOD(Scripted, "Watching a key that is never logged is an error that lists the keys") {
  for (const auto& watcher :
       tt::Callbacks<double>{Stopper({.monitor = "val_accuracy"}),
                             tt::ReduceLROnPlateau<double>({.monitor = "val_accuracy"}),
                             tt::BestWeights<double>("unused", {.monitor = "val_accuracy"})}) {
    CHECK_THAT(error_of([&] { run({1}, {watcher}); }),
               Says("\"val_accuracy\"", "val_loss", "loss"));
  }
  auto odd = tt::on_epoch_end<double>([](const auto& e) { e.log("score", 1); });
  CHECK_THAT(error_of([&] {
               run({1}, {odd, Stopper({.monitor = "score"})});
             }),
             Says("MonitorMode::min"));
}

TEST_CASE("The built-in scores are known to be better when they are higher") {
  const std::string key = GENERATE("val_r2_score", "f1_score", "val_mean_iou");
  tt::Hooks hooks({tt::EarlyStopping({.monitor = key})});
  for (const double score : {0.1, 0.2, 0.3, 0.2}) {
    CHECK_FALSE(hooks.stop_requested());
    tt::Logs logs;
    logs.set(key, score);
    hooks.begin_epoch();
    hooks.end_epoch(logs);
  }
  CHECK(hooks.stop_requested());
}

TEST_CASE("CSVLogger keeps keys as text, widens for new ones, and appends if asked") {
  const support::ScratchFolder folder;
  const auto log = [&](const std::vector<tt::Logs>& epochs, bool append) {
    tt::Hooks hooks({tt::CSVLogger(folder / "log.csv", {.append = append})});
    for (const tt::Logs& logs : epochs) {
      hooks.begin_epoch();
      hooks.end_epoch(logs);
    }
    hooks.finish();
    return support::read_file(folder / "log.csv");
  };
  const std::string first = "epoch,\"a,\"\"b\",\"'=1\"\n0,0.1,\n1,,2\n";
  CHECK(log({{{"a,\"b", 0.1}}, {{"=1", 2}}}, false) == first);
  CHECK(log({{{"=1", 4}, {"a,\"b", 3}}}, true) == first + "0,3,4\n");
  CHECK(log({{{"x", 1}}}, false) == "epoch,x\n0,1\n");
}

}  // namespace watchers_test
