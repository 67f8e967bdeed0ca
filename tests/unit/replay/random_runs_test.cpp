#include <cstdlib>

#include "support/random_model.hpp"
#include "support/recorded_run.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

// Set TRAINTAP_RANDOM_RUNS for more runs than the suite has time for.
namespace random_runs_test {

tt::Tensor<> scaled(const tt::Tensor<>& tensor, float factor) {
  std::vector<float> values = support::to_vector(tensor);
  for (float& value : values) value *= factor;
  return tt::Tensor<>(values).reshaped(tensor.shape());
}

/// Does to a run all that a callback can, at steps that depend on the seed alone.
struct Meddler : tt::Callback<> {
  Meddler(int seed, tt::Trainer<>& steered) : random(seed), trainer(steered) {}

  void on_batch_begin(const BatchBegin& e) override { meddle(e, 0); }
  void inside_loss(const InsideLoss& e) override { meddle(e, 1); }
  void on_gradients(const Gradients& e) override {
    meddle(e, 2);
    if (happens(e, 20, 6)) e.skip_update();
    const std::string name = "weight/" + trainer.model().weight_names().back();
    if (happens(e, 21, 4) && last().trainable()) e.set_gradient(name, scaled(e.gradient(name), -2));
  }
  void on_batch_end(const BatchEnd& e) override { meddle(e, 3); }
  void on_epoch_end(const EpochEnd& e) override {
    meddle(e, 4);
    if (happens(e, 22, 4)) last().set_trainable(!last().trainable());
    if (happens(e, 23, 4)) {
      trainer.optimizer().load_state(first_state, trainer.model().weights());
    }
  }

  void meddle(const tt::Event<>& e, int hook) {
    if (happens(e, hook, 12)) e.set_learning_rate(0.01 * random.uniform(e.step() + hook));
    const std::string name = trainer.model().weight_names().front();
    if (happens(e, 5 + hook, 12)) e.set_weight(name, scaled(e.weight(name), 0.9F));
    if (happens(e, 10 + hook, 20)) *last().modify() += 0.125F;
  }

  bool happens(const tt::Event<>& e, int what, int one_in) const {
    return random.fork(what).below(one_in, e.step()) == 0;
  }
  tt::Weight<>& last() { return *trainer.model().weights().back(); }

  tt::Random random;
  tt::Trainer<>& trainer;
  tt::State first_state = trainer.optimizer().save_state();
};

enum class Break { none, stop, exception, kill };

/// One start of a program, all of whose choices follow from the seed.
class Program {
 public:
  explicit Program(int seed) : seed_(seed), dice_(seed + 1000), random_(seed) {}

  tt::Trainer<>& trainer() { return trainer_; }
  const tt::Dataset<>& data() const { return data_; }

  /// Trains from the checkpoint on, until the end or a break at step `at`.
  void fit(const support::ScratchFolder& folder, Break how, tt::Index at) {
    Meddler meddler(seed_, trainer_);
    const auto interrupt = [=](const auto& e) {
      if (e.step() != at) return;
      if (how == Break::stop) e.stop_training();
      if (how == Break::exception) throw tt::Error("interrupted");
      if (how == Break::kill) std::raise(SIGKILL);
    };
    tt::FitOptions<> options{.epochs = 3,
                             .batch_size = dice_.between(2, 5),
                             .shuffle = !dice_.one_in(4),
                             .drop_remainder = dice_.one_in(3),
                             .verbose = false};
    if (dice_.one_in(3)) options.steps_per_epoch = dice_.between(2, 4);
    if (data_.rows() && dice_.one_in(2)) options.validation_split = 0.2;
    options.checkpoint = {
        .path = folder / "checkpoint", .every = dice_.between(0, 4), .resume = true};
    options.callbacks = {
        meddler, tt::LearningRateScheduler([](tt::Index, double rate) { return rate * 0.8; })};
    options.callbacks.insert(options.callbacks.begin() + dice_.between(0, 2),
                             tt::FlightRecorder({.directory = folder / "run",
                                                 .keyframe_every = dice_.between(1, 12),
                                                 .store_batches = dice_.one_in(4)}));
    options.callbacks.emplace_back(
        tt::Collector({.tensors = {"*", "row_gradient_norm"}, .directory = folder / "live"}));
    if (at % 2 == 0) options.callbacks.emplace_back(tt::on_gradients(interrupt));
    if (at % 2 == 1) options.callbacks.emplace_back(tt::on_batch_end(interrupt));
    trainer_.fit(data_, options);
  }

 private:
  tt::Dataset<> new_data() {
    const tt::Index rows = dice_.between(12, 16);
    std::vector<tt::NamedArray> fields;
    for (const auto& list : {random_.inputs, random_.targets}) {
      for (const auto& [name, row, vocabulary] : list) {
        auto values = support::to_vector(
            support::random_tensor(row.with_rows(rows), dice_.between(0, 999), 0, 1));
        for (float& value : values) {
          if (vocabulary > 0) value = std::floor(value * static_cast<float>(vocabulary - 1));
        }
        fields.push_back({name, tt::Tensor<>(values).reshaped(row.with_rows(rows))});
      }
    }
    const tt::Dataset<> arrays = tt::from_arrays(fields);
    return dice_.one_in(3) ? support::stream_of(arrays, 3) : arrays;
  }

  tt::Trainer<> new_trainer() {
    const tt::MeanSquaredError loss;
    switch (dice_.between(0, 2)) {
      case 0: return {random_.model, loss, tt::Adam({.clipnorm = 0.5})};
      case 1: return {random_.model, loss, tt::SGD({.momentum = 0.9})};
      default: return {random_.model, loss, tt::RMSprop()};
    }
  }

  int seed_;
  support::Dice dice_;
  support::RandomModel random_;
  tt::Dataset<> data_ = new_data();
  tt::Trainer<> trainer_ = new_trainer();
};

void start(int seed, const support::ScratchFolder& folder, Break how, tt::Index at) {
  if (how == Break::kill) {
    const pid_t child = ::fork();
    if (child == 0) {
      error_of([&] { Program(seed).fit(folder, how, at); });
      std::_Exit(0);
    }
    ::waitpid(child, nullptr, 0);
    return;
  }
  const std::string error = error_of([&] { Program(seed).fit(folder, how, at); });
  if (error != "(nothing was thrown)") REQUIRE_THAT(error, Says("interrupted"));
}

void compare(int seed, const support::ScratchFolder& folder, const tt::Snapshot<>& live) {
  CAPTURE(live.step());
  Program other(seed);
  REQUIRE(support::unlike(tt::rewind(other.trainer(), other.data(), folder / "run", live.step()),
                          live) == "nothing");
}

void check_run(int seed) {
  CAPTURE(seed);
  const support::ScratchFolder folder;
  const support::Printed warnings(std::cerr);
  support::Dice dice(seed + 2000);
  for (tt::Index at = dice.between(1, 3); at < 8; at += dice.between(1, 4)) {
    const auto how = static_cast<Break>(dice.between(1, 3));
    start(seed, folder, how, at);
    // The newest step is there at once. A kill takes only the step that it hits.
    const auto live = tt::Store<>::load(folder / "live");
    const tt::Index lost = how == Break::kill && live[live.size() - 1].step() == at ? 1 : 0;
    const tt::Snapshot<> newest = live[live.size() - 1 - lost];
    // The collector had kept a step as completed before the last callback threw.
    if (how != Break::exception || at % 2 == 0) compare(seed, folder, newest);
  }
  start(seed, folder, Break::none, -1);
  const auto live = tt::Store<>::load(folder / "live");
  REQUIRE(live.size() >= 3);
  for (const tt::Snapshot<>& step : live) compare(seed, folder, step);
}

TEST_CASE("Rewound steps of random, steered and interrupted runs equal those collected live") {
  const char* wanted = std::getenv("TRAINTAP_RANDOM_RUNS");  // NOLINT(concurrency-mt-unsafe)
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 8); ++seed) check_run(seed);
}

}  // namespace random_runs_test
#endif
