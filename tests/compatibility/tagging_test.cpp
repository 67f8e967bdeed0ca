#include "support/stored_tagging.hpp"

// The files were written on the baseline kernels: the checkpoint after step 3, which is between two
// updates, the step file in step 4, the weights after it, and the capture by two ranks. Never
// replace them.
namespace stored_tagging_test {

using support::exactly_about;
using support::StoredTagging;

std::filesystem::path stored(const char* name) {
  return support::fixture("compatibility/release_0_2_0/tagging") / name;
}

TEST_CASE("a checkpoint of 0.2.0 resumes its accumulation, its metrics and its diagnosis") {
  StoredTagging unbroken;
  const tt::History expected = unbroken.fit({});
  StoredTagging resumed;
  support::Diary<double> diary;
  const support::Printed warnings(std::cerr);
  const tt::History history =
      resumed.fit({.callbacks = {diary},
                   .checkpoint = {.path = stored("checkpoint.safetensors"), .read_only = true}});
  CHECK(diary.lines.at(2) == "train e1 b1 s4 n2");
  CHECK(warnings.str().empty());
  support::check_same_weights(resumed.model, unbroken.model);
  for (const char* key : {"loss", "spread_loss", "r2_score", "val_loss"})
    CHECK_THAT(history[key], exactly_about(expected[key]));
  const tt::RunSummary seen = resumed.diagnosis.summary();
  CHECK(seen.steps == 6);
  CHECK_THAT(seen.losses, exactly_about(unbroken.diagnosis.summary().losses));
  CHECK(seen.rows.row_ids == unbroken.diagnosis.summary().rows.row_ids);
}

TEST_CASE("a step file of 0.2.0 completes its update, and gives the weights file of 0.2.0") {
  StoredTagging replayed;
  replayed.trainer.replay(stored("step.safetensors"));
  tt::Model loaded = StoredTagging::make_model();
  loaded.load_weights(stored("weights.safetensors"));
  CHECK(replayed.trainer.optimizer().iterations() == 3);
  support::check_same_weights(replayed.model, loaded);
}

TEST_CASE("the ranks' capture of 0.2.0 has its masks, its setup and its history") {
  tt::Collector<double> expected({.tensors = {"*"}});
  const tt::History history = StoredTagging().fit({.callbacks = {expected}});
  const auto store = tt::Store<double>::load(stored("capture"));
  CHECK(store.size() == 6);
  CHECK(tt::Tensor<>(store.by_row("mask/words", {.epoch = 0})) ==
        tt::Tensor<>({6, 2}, {1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1}));
  for (const char* name : {"x", "y_true", "y_pred"})
    CHECK_THAT(store.concat(name), exactly_about(expected.store().concat(name)));
  CHECK_THAT(store[3].loss(), exactly_about(expected.store()[3].loss()));
  CHECK(store.setup().text("the layers that read x") == "embedding");
  CHECK_THAT(store.history()["val_loss"], exactly_about(history["val_loss"]));
}

}  // namespace stored_tagging_test
