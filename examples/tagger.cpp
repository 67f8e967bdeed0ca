// Tags the words of sentences that differ in length, with class weights for the rare tags, and
// shows the terms of the loss for one batch. A word is tagged 1 if the word before it is 1, and 2
// if the word after it is 2, so the model must read in both directions.
#include <traintap/traintap.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <vector>

namespace tt = traintap;

namespace {

tt::Dataset<> sentences(int count) {
  std::vector<std::vector<int>> words(count);
  std::vector<std::vector<int>> tags(count);
  for (int row = 0; row < count; ++row) {
    const tt::Random random = tt::Random(1).fork(row);
    const tt::Index length = 2 + random.below(7, 0);
    std::vector<int>& sentence = words[row];
    for (tt::Index i = 0; i < length; ++i) {
      sentence.push_back(1 + static_cast<int>(random.below(9, i + 1)));
    }
    for (tt::Index i = 0; i < length; ++i) {
      const bool follows_1 = i > 0 && sentence[i - 1] == 1;
      const bool precedes_2 = i + 1 < length && sentence[i + 1] == 2;
      tags[row].push_back(follows_1 ? 1 : precedes_2 ? 2 : 0);
    }
  }
  return tt::from_sequences({{"x", words}, {"y_true", tags}});
}

/// Prints the first batch's weighted terms, and checks that their mean is the loss.
struct ShowTerms : tt::Callback<> {
  bool adds_up = false;

  void inside_loss(const InsideLoss& e) override {
    if (e.step() > 0) return;
    const tt::Tensor<> mask = e.tensor("mask/words");
    const tt::Tensor<> terms = e.tensor("probe/terms");
    const tt::Tensor<> weights = e.tensor("sample_weight");
    double sum = 0;
    int real_steps = 0;
    std::cout << std::fixed << std::setprecision(2);
    for (tt::Index row = 0; row < e.size(); ++row) {
      std::cout << "row " << std::setw(3) << e.row_ids()[row] << ':';
      for (tt::Index step = 0; step < mask.shape()[1]; ++step) {
        if (mask(row, step) == 0) continue;
        std::cout << ' ' << weights(row, step) * terms(row, step);
        sum += weights(row, step) * terms(row, step);
        ++real_steps;
      }
      std::cout << '\n';
    }
    std::cout << std::setprecision(4) << "the mean over " << real_steps << " real steps of "
              << mask.size() << " is " << sum / real_steps << ", and the loss is " << e.loss()
              << '\n';
    adds_up = std::abs(sum / real_steps - e.loss()) < 1e-5;
  }
};

}  // namespace

int main() {
  tt::Model model;
  model.input({tt::any});
  model.add(tt::Embedding(10, 8, {.name = "words", .mask_zero = true}));
  model.add(tt::Bidirectional(tt::LSTM(8, {.return_sequences = true})));
  model.add(tt::Dense(3, {.activation = tt::Activation::softmax}));

  const auto loss = [](auto y_true, auto y_pred) {
    return tt::probe("terms", tt::SparseCategoricalCrossentropy()(y_true, y_pred));
  };
  tt::Trainer trainer(model, loss, tt::Adam({.learning_rate = 0.02}),
                      {.metrics = {tt::Accuracy()}});
  ShowTerms terms;
  trainer.fit(sentences(600), {.epochs = 4,
                               .batch_size = 8,
                               .validation_split = 0.2,
                               .class_weight = {{1, 4.0}, {2, 4.0}},
                               .callbacks = {terms}});
  return terms.adds_up && trainer.history()["val_accuracy"].back() > 0.98 ? 0 : 1;
}
