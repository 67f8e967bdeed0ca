#include <traintap/traintap.hpp>

#include "support/testing.hpp"

namespace api_stored_run_test {

TEST_CASE("API: a directory says what it holds, and a recording opens without its model") {
  const std::filesystem::path recording = support::fixture("compatibility/release_0_2_0/recording");
  const tt::StoredRun run = tt::inspect_run(recording).value();
  CHECK((run.is_recording && run.is_double));
  CHECK_FALSE(tt::inspect_run(recording.parent_path()).has_value());

  tt::RecordedSteps<double> steps(recording);
  CHECK(steps.first_step() == 0);
  CHECK(steps.end_step() == 6);
  CHECK(steps.at(0).loss() == 16 * 16);
  CHECK(steps.at(0)["learning_rate"]() == 0x1p-7);
  CHECK(steps.find_from(1).value().outcome() == tt::Outcome::skipped);
  CHECK_FALSE(steps.find_from(6).has_value());
  CHECK_FALSE(steps.setup().empty());
}

TEST_CASE("API: the batches of one row, a report's notes and the second run's names") {
  const auto store = tt::Store<>::load(support::fixture("compatibility/release_0_1_0/capture"));
  CHECK(store.select_row(5) == std::vector<tt::Index>{0, 4});
  CHECK(store.select_row(1, {.phase = tt::Phase::validation}) == std::vector<tt::Index>{3, 7});
  CHECK(store.select_row(7).empty());

  tt::Report report;
  report.note("a note");
  CHECK(report.notes() == std::vector<std::string>{"a note"});

  const tt::DifferenceOptions options{.names = {{"hidden", "fc1"}}};
  CHECK(options.second_name("weight/hidden/kernel") == "weight/fc1/kernel");
}

}  // namespace api_stored_run_test
