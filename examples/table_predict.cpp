// Scores new rows with the file that table.cpp saved, and knows nothing else of the training. The
// new file has its columns in another order, and no target.
#include <traintap/traintap.hpp>

#include <cmath>
#include <filesystem>
#include <iostream>

namespace tt = traintap;

int main() {
  if (!std::filesystem::exists("deliveries.safetensors")) {
    std::cerr << "There is no deliveries.safetensors here. Run the example \"table\" first.\n";
    return 1;
  }
  const tt::Model<> model = tt::load_model("deliveries.safetensors");
  const tt::TableSchema schema = tt::load_schema("deliveries.safetensors");

  const auto orders = tt::read_csv(TRAINTAP_EXAMPLES_DIR "/data/new_deliveries.csv",
                                   {.id = "order", .schema = schema});
  const xt::xarray<float> chances = model.predict(orders);
  std::cout << "the chance of \"" << schema.classes()[1] << "\":\n";
  for (std::size_t row = 0; row < chances.size(); ++row) {
    std::cout << "  " << orders.text_ids()[row] << ' ' << chances(row, 0) << '\n';
  }

  const tt::Dataset<> one_row = schema.row(
      {{"vehicle", "bicycle"}, {"weather", "snow"}, {"distance_km", "11.5"}, {"parcels", ""}});
  const float single = model.predict(one_row)(0, 0);
  std::cout << "the first of them, given as a single row: " << single << '\n';
  return std::abs(single - chances(0, 0)) < 1e-6 ? 0 : 1;
}
