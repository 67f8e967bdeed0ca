#include "support/csv.hpp"
#include "support/recorded_run.hpp"

// A table's model through its whole life. Expected values come from a model that was never saved.
namespace table_model_together_test {

std::string homes() {
  std::string text = "town;area;price\n";
  const std::array towns{"Aalen", "Bonn", "Celle"};
  for (int row = 0; row < 14; ++row) {
    const std::string area = row % 5 == 4 ? "" : std::to_string(40 + 3 * row) + ",5";
    text += tt::detail::str_cat(towns.at(row % 3), ';', area, ';', row % 4, '\n');
  }
  return text;
}

template <class T>
tt::Trainer<T> trainer_of(tt::Model<T>& model) {
  return {model, tt::MeanSquaredError(),
          tt::Adam<T>({.learning_rate = 0.05, .gradient_accumulation_steps = 3})};
}

template <class T>
void check_life() {
  const support::ScratchFolder folder;
  const auto file = folder.write("homes.csv", homes());
  const auto table =
      tt::read_csv<T>(file, {.target = "price", .encode_text = true, .fill = tt::Fill::median});
  tt::Model<T> model({.seed = 5});
  model.input({table.schema().width()});
  model.add(tt::Normalization<T>().adapt(table));
  model.add(tt::Dense<T>(4, {.activation = tt::Activation::tanh}));
  model.add(tt::BatchNormalization<T>());
  model.add(tt::Dropout<T>(0.25));
  model.add(tt::Dense<T>(1));
  trainer_of(model).fit(table, {.verbose = false});
  model.save(folder / "model", {.schema = table.schema()});
  tt::Collector<T> unbroken = support::collector_of_all<T>();
  trainer_of(model).fit(table,
                        {.epochs = 2, .batch_size = 4, .callbacks = {unbroken}, .verbose = false});

  // From here on, each part has only the files. The first start stops between two updates.
  const auto again = tt::read_csv<T>(file, {.schema = tt::load_schema(folder / "model")});
  for (int start = 0; start < 2; ++start) {
    tt::Model<T> loaded = tt::load_model<T>(folder / "model");
    auto stop = tt::on_batch_end<T>([](const auto& e) {
      if (e.step() == 4) e.stop_training();
    });
    trainer_of(loaded).fit(
        again, {.epochs = 2,
                .batch_size = 4,
                .callbacks = {stop, tt::FlightRecorder<T>({.directory = folder / "run"})},
                .verbose = false,
                .checkpoint = {.path = folder / "checkpoint", .resume = true}});
    CHECK((support::all_weights(loaded) == support::all_weights(model)) == (start == 1));
  }
  tt::Model<T> loaded = tt::load_model<T>(folder / "model");
  tt::Trainer<T> trainer = trainer_of(loaded);
  REQUIRE(unbroken.store().size() == 8);
  for (const tt::Snapshot<T>& live : unbroken.store()) {
    CHECK(support::unlike(tt::rewind(trainer, again, folder / "run", live.step()), live) ==
          "nothing");
  }
}

TEST_CASE("A table's model is saved, loaded, trained on, resumed and rewound bit for bit") {
  check_life<float>();
  check_life<double>();
}

}  // namespace table_model_together_test
