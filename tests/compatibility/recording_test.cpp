#include "support/stored_recording.hpp"
#include "support/testing.hpp"

namespace recording_test {

TEST_CASE("A recording of format 1 still rewinds, and equals one that is made now") {
  const std::filesystem::path stored = support::fixture("compatibility/release_0_2_0/recording");
  stored_recording::Run run;
  std::vector<double> predictions;
  for (tt::Index step = 0; step < 6; ++step) {
    predictions.push_back(tt::rewind(run.trainer, stored, step)["y_pred"][0]);
  }
  CHECK(predictions == std::vector<double>{16, 12, 12, 12, 16, 12});

  const support::ScratchFolder folder;
  run.fit(folder / "now", false);
  CHECK_FALSE(tt::first_difference(stored, folder / "now"));
}

}  // namespace recording_test
