// The model suspects a 7 of being a 1, and the program finds the training rows that taught it so.
#include <traintap/traintap.hpp>

#include <iostream>

#include "support/digits.hpp"

namespace tt = traintap;

namespace {

/// Calls the sevens among the first 50 rows ones. They are rows 7, 17, 27, 43 and 44.
void mislabel_sevens(tt::Batch<>& rows) {
  xt::xarray<float> labels = rows["y_true"].xarray();
  for (tt::Index i = 0; i < rows.size(); ++i) {
    if (rows.row_ids[i] < 50 && labels(i) == 7) labels(i) = 1;
  }
  rows.set("y_true", labels);
}

}  // namespace

int main() {
  const tt::Dataset<> all = digits::read().map(mislabel_sevens);
  const tt::Dataset<> query = all.skip(52).take(1);
  const tt::Dataset<> train =
      all.filter([](const tt::Batch<>& rows, tt::Index i) { return rows.row_ids[i] != 52; });

  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
                      tt::Adam({.learning_rate = 0.01}));
  trainer.fit(train, {.epochs = 20, .verbose = false});

  const xt::xarray<float> chances = model.predict(query);
  std::cout << "the chance of a 7 is " << chances(0, 7) << ", and of a 1 " << chances(0, 1) << '\n';
  std::cout << tt::influential_rows(trainer, train, query);
}
