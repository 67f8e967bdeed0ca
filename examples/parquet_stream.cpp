// Did all my data reach fit? Streams a Parquet file whose eight columns each hold 1 to 100, looks
// at every batch before it trains, and shows that each row arrived once in each epoch.
#include <traintap/adapters/parquet.hpp>
#include <traintap/traintap.hpp>

#include <iostream>
#include <string>
#include <vector>

namespace tt = traintap;

namespace {

const std::vector<std::string> features{"feature_1", "feature_2", "feature_3", "feature_4",
                                        "feature_5", "feature_6", "feature_7"};

/// Counts the labels themselves, as a check on `Coverage`, which counts ids.
struct Peek : tt::Callback<> {
  std::vector<int> arrivals = std::vector<int>(101);

  void on_batch_begin(const BatchBegin& e) override {
    for (const float label : e.y_true()) ++arrivals.at(static_cast<std::size_t>(label));
    if (e.step() > 2) return;
    std::cout << "about to train on feature_1 = " << e.x("feature_1").reshaped({e.size()}) << '\n';
  }

  void on_batch_end(const BatchEnd& e) override {
    if (e.step() > 0) return;
    const tt::PrintOptions briefly{.threshold = 10};
    std::cout << "the activations of \"narrow\" were\n"
              << e.output("narrow").to_string(briefly) << "\nand its bias is now\n"
              << e.weight("narrow/bias").to_string(briefly) << '\n';
  }
};

void build(tt::Model<>& model) {
  std::vector<tt::Node> inputs;
  inputs.reserve(features.size());
  for (const std::string& name : features) inputs.push_back(model.input(name, {1}));
  model.add(tt::Concatenate(), inputs);
  model.add(tt::Dense(50, {.activation = tt::Activation::relu}));
  model.add(tt::Dense(20, {.activation = tt::Activation::relu, .name = "narrow"}));
  model.add(tt::Dense(101, {.activation = tt::Activation::softmax}));
}

}  // namespace

int main() {
  const std::string path = TRAINTAP_EXAMPLES_DIR "/data/hundred_rows.parquet";
  const tt::Dataset<> rows = tt::read_parquet(
      path, {.target = "feature_8", .inputs = features, .id = "feature_1", .count_rows = false});
  tt::Model model({.seed = 1});
  build(model);
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(), tt::Adam(),
                      {.metrics = {tt::Accuracy()}});

  constexpr int epochs = 3;
  Peek peek;
  tt::Coverage coverage;
  trainer.fit(rows, {.epochs = epochs,
                     .batch_size = 4,
                     .validation = rows,
                     .callbacks = {peek, coverage},
                     .verbose = false});
  std::cout << coverage;

  std::vector<int> once_an_epoch(101, epochs);
  once_an_epoch[0] = 0;
  // The file is its own validation data, which Coverage must notice.
  const bool as_claimed =
      coverage.ok() && peek.arrivals == once_an_epoch && coverage.leaks().size() == 100;
  return as_claimed ? 0 : 1;
}
