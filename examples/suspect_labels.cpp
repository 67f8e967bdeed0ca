// Gives five digits a wrong label, and finds them again from the batches that training saw.
#include <traintap/traintap.hpp>

#include <iostream>
#include <vector>

#include "support/digits.hpp"

namespace tt = traintap;

namespace {

/// Adds 1 to the labels of rows 0, 400, 800, 1200 and 1600.
void mislabel(tt::Batch<>& rows) {
  std::vector<int> labels(rows["y_true"].begin(), rows["y_true"].end());
  for (tt::Index i = 0; i < rows.size(); ++i) {
    if (rows.row_ids[i] % 400 == 0) labels[i] = (labels[i] + 1) % 10;
  }
  rows.set("y_true", labels);
}

}  // namespace

int main() {
  const tt::Dataset<> data = digits::read().map(mislabel);
  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(),
                      tt::Adam({.learning_rate = 0.003}));
  tt::Collector collector;
  trainer.fit(data, {.epochs = 15, .callbacks = {collector}, .verbose = false});

  const std::vector<tt::RowStatistics> suspects = tt::suspect_labels(collector.store());
  for (int i = 0; i < 6; ++i) {
    const tt::RowStatistics& row = suspects[i];
    std::cout << "row " << row.id << " is labelled " << row.label << ", the model prefers "
              << row.preferred << ", margin " << row.margin << '\n';
  }
  tt::write_report("report.html", collector.store());
}
