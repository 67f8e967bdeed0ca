// From a CSV file with text and gaps to a saved model. table_predict.cpp then scores new rows.
#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

int main() {
  const auto orders = tt::read_csv(
      TRAINTAP_EXAMPLES_DIR "/data/deliveries.csv",
      {.target = "arrived", .id = "order", .encode_text = true, .fill = tt::Fill::median});
  const auto [train, held_out] = orders.random_split(0.2, {.seed = 1, .stratify = true});

  tt::Model model;
  model.input({orders.schema().width()});
  model.add(tt::Normalization().adapt(train));
  model.add(tt::Dense(8, {.activation = tt::Activation::relu}));
  model.add(tt::Dense(1, {.activation = tt::Activation::sigmoid}));
  tt::Trainer trainer(model, tt::BinaryCrossentropy(), tt::Adam({.learning_rate = 0.01}),
                      {.metrics = {tt::Accuracy()}});
  const tt::History history =
      trainer.fit(train, {.epochs = 12, .validation = held_out, .verbose = false});
  const double accuracy = history["val_accuracy"].back();
  std::cout << "accuracy on the rows held out: " << accuracy << '\n';

  model.save("deliveries.safetensors", {.schema = orders.schema()});
  tt::export_onnx(model, "deliveries.onnx");
  return accuracy > 0.8 ? 0 : 1;
}
