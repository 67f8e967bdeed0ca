// Captures two runs whose data differs in one label, and finds the first value in which they part.
#include <traintap/traintap.hpp>

#include <iostream>
#include <optional>

#include "support/digits.hpp"

namespace tt = traintap;

namespace {

void train(const tt::Dataset<>& data, const char* directory) {
  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
                      tt::Adam({.learning_rate = 0.01}));
  tt::Collector collector({.tensors = {"*"}, .directory = directory, .overwrite = true});
  trainer.fit(data, {.epochs = 3, .callbacks = {collector}, .verbose = false});
}

void mislabel_row_500(tt::Batch<>& rows) {
  xt::xarray<float> labels = rows["y_true"].xarray();
  for (tt::Index i = 0; i < rows.size(); ++i) {
    if (rows.row_ids[i] == 500) labels(i) = 3;
  }
  rows.set("y_true", labels);
}

}  // namespace

int main() {
  train(digits::read(), "yesterday");
  train(digits::read().map(mislabel_row_500), "today");

  const std::optional<tt::Difference> parted = tt::first_difference("yesterday", "today");
  std::cout << parted;
  tt::write_comparison("both.html", tt::Store<>::load("yesterday"), tt::Store<>::load("today"));
  return parted && parted->name == "y_true" && parted->row_ids.at(0) == 500 ? 0 : 1;
}
