// Saving, loading and exporting whole models, through the public API alone.
#include <traintap/traintap.hpp>

#include "support/testing.hpp"

namespace api_model_files_test {

struct Shift : tt::Layer<> {
  explicit Shift(double by) : amount(by) {}
  tt::Var<> call(const Call& call) const override { return call.input() + amount; }
  void save_config(tt::State& config) const override { config.set("amount", amount); }

  double amount;
};

TEST_CASE("api: a model is exported, and saved with its schema and a layer of the user's") {
  const support::ScratchFolder folder;
  const auto table = tt::read_csv(folder.write("in.csv", "size,colour,y\n1,red,0\n2,blue,1\n"),
                                  {.target = "y", .encode_text = true});
  tt::Model model;
  model.input({3});
  model.add(tt::Dense(1));
  model.set_weight("dense/kernel", tt::Tensor<>({3, 1}, {1, 10, 100}));
  tt::export_onnx(model, folder / "model.onnx");
  CHECK(std::filesystem::file_size(folder / "model.onnx") > 0);
  model.save(folder / "plain");
  CHECK_THAT(error_of([&] { tt::load_schema(folder / "plain"); }), Says("no schema"));

  tt::register_layer("api_shift",
                     [](const tt::State& config) { return Shift(config.number("amount")); });
  model.add(Shift(0.5));
  model.save(folder / "model", tt::SaveOptions{.schema = table.schema()});
  const auto row = tt::load_schema(folder / "model").row({{"colour", "red"}, {"size", "4"}});
  CHECK(tt::load_model(folder / "model").predict(row)(0, 0) == 104.5);

  const tt::SkippedWeights skipped =
      model.load_weights(folder / "plain", tt::LoadWeightsOptions{.partial = true});
  CHECK(skipped.in_model.empty());
  CHECK(skipped.in_file.empty());
}

}  // namespace api_model_files_test
