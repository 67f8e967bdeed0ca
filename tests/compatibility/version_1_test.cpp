#include "support/version_1.hpp"

#include "support/training.hpp"

// The files were written after step 4 of version_1::Run, and the step file in it. Never replace
// them.
namespace version_1_test {

using support::exactly_about;
using support::fixture;

TEST_CASE("a checkpoint of version 1 resumes to an unbroken run's end") {
  version_1::Run unbroken;
  version_1::Run resumed;
  support::Diary<double> diary;
  const tt::History history =
      resumed.fit({.path = fixture("compatibility/release_0_1_0/training/checkpoint.safetensors"),
                   .read_only = true},
                  {diary});
  const tt::History expected = unbroken.fit({});
  CHECK(diary.lines[2] == "train e1 b2 s5 n1");
  CHECK_THAT(history["loss"], exactly_about(expected["loss"]));
  CHECK_THAT(history["mae"], exactly_about(expected["mae"]));
  CHECK_THAT(resumed.model.weight("dense/kernel"),
             exactly_about(unbroken.model.weight("dense/kernel")));
  CHECK(tt::detail::str_cat(resumed.coverage) == tt::detail::str_cat(unbroken.coverage));
}

TEST_CASE("a step file of version 1 replays to the weights file of version 1") {
  version_1::Run replayed;
  replayed.trainer.replay(fixture("compatibility/release_0_1_0/training/step.safetensors"));
  tt::Model loaded = version_1::Run::make_model();
  loaded.load_weights(fixture("compatibility/release_0_1_0/training/weights.safetensors"));
  CHECK(replayed.trainer.step() == 5);
  for (const std::string& name : loaded.weight_names()) {
    CHECK_THAT(replayed.model.weight(name), exactly_about(loaded.weight(name)));
  }
}

}  // namespace version_1_test
