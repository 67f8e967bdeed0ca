#include "support/logged_run.hpp"

#include "support/testing.hpp"

// Never replace the files. Each is a checkpoint of support::LoggedRun.
namespace logged_run_test {

using support::fixture;
using support::read_file;

void check_resumes(support::LoggedRun run, const char* checkpoint, tt::Index first_step) {
  const support::ScratchFolder folder;
  run.log = folder / "unbroken.csv";
  const std::string unbroken = run.fit();
  run.log = folder / "resumed.csv";
  run.checkpoint = {.path = fixture(checkpoint), .read_only = true};
  std::vector<tt::Index> steps;
  CHECK(run.fit({tt::on_batch_end<double>([&](const auto& e) { steps.push_back(e.step()); })}) ==
        unbroken);
  CHECK(steps.at(0) == first_step);
  CHECK(read_file(folder / "resumed.csv") == read_file(folder / "unbroken.csv"));
}

TEST_CASE("checkpoints of 0.1.0 give back their log and their coverage") {
  check_resumes({.log = {}, .steps_per_epoch = 2},
                "compatibility/release_0_1_0/logged/in_epoch.safetensors", 5);
  check_resumes({.log = {}}, "compatibility/release_0_1_0/logged/after_epoch.safetensors", 6);
}

TEST_CASE("a checkpoint of version 1.1 resumes with its journal") {
  check_resumes({.log = {}, .epochs = 180}, "compatibility/release_0_2_0/logged/run.safetensors",
                350);
}

}  // namespace logged_run_test
