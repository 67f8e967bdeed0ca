// Start it with the seeds in tests/compatibility/release_0_1_0/training.
#include "support/fuzzing.hpp"
#include "support/version_1.hpp"

namespace {

template <class Open>
void expect_only_errors(Open open) {
  version_1::Run run;
  try {
    open(run);
  } catch (const tt::Error& error) {
    fuzzing::require(!error.message().empty(), "an error says why");
  }
  fuzzing::require(run.model.weight("dense/kernel").shape() == tt::Shape{2, 1},
                   "the model stays whole");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto path = fuzzing::file_with(fuzzing::as_text(data, size));
  expect_only_errors([&](version_1::Run& run) { run.fit({.path = path, .read_only = true}); });
  expect_only_errors([&](version_1::Run& run) { run.trainer.replay(path); });
  expect_only_errors([&](version_1::Run& run) { run.model.load_weights(path); });
  return 0;
}
