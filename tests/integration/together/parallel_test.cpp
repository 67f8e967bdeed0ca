#include "support/diagnosis/small_job.hpp"
#include "support/sequences.hpp"
#include "support/thread_ranks.hpp"

// Threads and ranks together with other features. Expected values come from one process and thread.
namespace parallel_together_test {

using diagnosis_suite::first_finding;
using diagnosis_suite::Job;
using diagnosis_suite::Setup;

tt::Report diagnosis_of(const Setup& setup, int threads, const tt::OptionalCommunicator& ranks) {
  Job job(setup);
  tt::Diagnosis diagnosis({.verbose = false});
  tt::FitOptions<> options = job.options({diagnosis});
  options.threads = threads;
  options.communicator = ranks;
  job.trainer.fit(job.data(), options);
  return diagnosis.report();
}

TEST_CASE("A diagnosis names the same fault on threads and among ranks", "[threads]") {
  Setup healthy = diagnosis_suite::small_setup();
  healthy.validates = true;
  Setup unscaled = healthy;
  unscaled.input_scale = 1000;
  Setup slow = healthy;
  slow.rate = 1e-6;
  for (const auto& planted :
       {std::pair(healthy, "none"), {unscaled, "unscaled inputs"}, {slow, "rate too low"}}) {
    std::vector<std::string> found(3);
    const auto errors = support::on_thread_ranks(3, [&](tt::Communicator& ranks) {
      found[ranks.rank()] = first_finding(diagnosis_of(planted.first, 1, ranks));
    });
    CHECK(errors == std::vector<std::string>(3));
    found.push_back(first_finding(diagnosis_of(planted.first, 2, {})));
    for (const std::string& finding : found) CHECK_THAT(finding, Says(planted.second));
  }
}

TEST_CASE("Ranks resume a masked run between two updates, with its diagnosis and its capture",
          "[threads]") {
  const support::ScratchFolder folder;
  const auto fit = [](tt::Model<double>& model, tt::FitOptions<double> options) {
    options.epochs = 2;
    options.batch_size = 4;
    options.verbose = false;
    tt::Trainer(model, tt::SparseCategoricalCrossentropy(),
                tt::Adam<double>({.learning_rate = 0.05, .gradient_accumulation_steps = 3}))
        .fit(support::Sentences(13).data(), options);
  };
  tt::Model<double> alone = support::small_tagger();
  const std::vector<std::string> tensors{"y_pred", "loss"};
  tt::Collector<double> expected({.tensors = tensors});
  fit(alone, {.callbacks = {expected}});

  std::array<tt::Model<double>, 2> models;
  tt::Index steps_seen = 0;
  for (int start = 0; start < 2; ++start) {
    const auto errors = support::on_thread_ranks(2, [&](tt::Communicator& ranks) {
      tt::Diagnosis<double> diagnosis({.verbose = false});
      auto stop = tt::on_batch_end<double>([](const auto& e) {
        if (e.step() == 4) e.stop_training();
      });
      fit(models.at(ranks.rank()) = support::small_tagger(),
          {.callbacks = {stop, diagnosis,
                         tt::Collector<double>(
                             {.tensors = tensors, .directory = folder / "capture"})},
           .checkpoint = {.path = folder / "checkpoint", .resume = true},
           .communicator = ranks});
      if (ranks.rank() == 0) steps_seen = diagnosis.summary().steps;
    });
    CHECK(errors == std::vector<std::string>(2));
  }
  CHECK(steps_seen == 8);
  for (const tt::Model<double>& model : models) support::check_same_weights(model, alone);
  const auto parted = tt::first_difference(tt::Store<double>::load(folder / "capture"),
                                           expected.store(), {.absolute = 1e-10});
  INFO(parted);
  CHECK_FALSE(parted);
}

}  // namespace parallel_together_test
