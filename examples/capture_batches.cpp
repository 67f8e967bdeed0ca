// Keeps the real inputs, targets and predictions of every batch, the short last one included.
#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

int main() {
  const tt::Tensor<> x({5, 2}, {0, 1, 1, 0, 1, 1, 2, 1, 1, 2});
  const tt::Tensor<> y({5, 1}, {0, 10, 20, 30, 40});  // ten times the row's id
  tt::Model model({.seed = 7});
  model.input({2});
  model.add(tt::Dense(1));

  tt::Trainer trainer(model, tt::MeanSquaredError(), tt::Adam());
  tt::Collector collector;
  trainer.fit(x, y, {.epochs = 2, .batch_size = 3, .callbacks = {collector}, .verbose = false});

  const tt::Store<>& store = collector.store();
  for (const tt::Snapshot<>& batch : store) {
    std::cout << "step " << batch.step() << " trained on rows " << batch.row_ids() << '\n';
  }
  for (const char* name : {"x", "y_true", "y_pred"}) {
    std::cout << name << " of step 1:\n" << store[1][name] << '\n';
  }

  // The shuffled batches of one epoch, joined and put back in the order of the data.
  const xt::xarray<float> targets = store.by_row("y_true", {.epoch = 1});
  return tt::Tensor<>(targets) == y ? 0 : 1;
}
