// Loads the weights that forecast_train saved, and forecasts hours that training never saw.
#include <traintap/traintap.hpp>

#include <cmath>
#include <filesystem>
#include <iostream>

#include "support/forecast.hpp"

namespace tt = traintap;

int main() {
  if (!std::filesystem::exists(forecast::weights_file)) {
    std::cerr << "Run forecast_train first, in this folder.\n";
    return 1;
  }
  tt::Model model = forecast::make_model();
  model.load_weights(forecast::weights_file);

  forecast::write_readings("recent.csv", 5000, 124);
  const tt::Dataset<> windows = forecast::read_windows("recent.csv");
  const tt::Batch<> all = *windows.batches({.batch_size = *windows.rows()}).next();
  const xt::xarray<float> predicted = model.predict(windows);

  double error = 0;
  double naive_error = 0;
  for (tt::Index i = 0; i < all.size(); ++i) {
    const float actual = all["y_true"][i];
    error += std::abs(predicted(i, 0) - actual);
    naive_error += std::abs(all["x"](i, forecast::hours - 1, 1) - actual);
    if (i >= 5) continue;
    std::cout << "row " << all.row_ids[i] << ": forecast " << predicted(i, 0) << ", actual "
              << actual << '\n';
  }
  const auto count = static_cast<double>(all.size());
  std::cout << "Mean error " << error / count << ", against " << naive_error / count
            << " for repeating the last hour\n";
  return error < naive_error / 3 ? 0 : 1;
}
