#include "support/stored_model.hpp"
#include "support/training.hpp"

// Never replace the file.
namespace stored_model_file_test {

const char* const file = "compatibility/release_0_2_0/model.safetensors";

TEST_CASE("a model file of 0.2.0 predicts and trains as the model that was saved") {
  tt::Model expected = stored_model::model();
  tt::Model loaded = tt::load_model(support::fixture(file));
  CHECK(loaded.summary() == expected.summary());
  CHECK(support::all_weights(loaded) == support::all_weights(expected));
  CHECK(loaded.predict_all(stored_model::data()) == expected.predict_all(stored_model::data()));
  for (tt::Model<>* model : {&expected, &loaded}) {
    tt::Trainer(*model, tt::MeanSquaredError(), tt::SGD())
        .fit(stored_model::data(), {.epochs = 2, .verbose = false});
  }
  CHECK(support::all_weights(loaded) == support::all_weights(expected));
  CHECK(loaded.weight("last/kernel") != stored_model::model().weight("last/kernel"));
  CHECK(support::warnings_of([&] { expected.load_weights(support::fixture(file)); }).empty());
}

TEST_CASE("a model file of 0.2.0 gives back its table's schema") {
  const tt::TableSchema expected = stored_model::schema();
  const tt::TableSchema loaded = tt::load_schema(support::fixture(file));
  const auto fields = [](const tt::TableColumn& c) {
    return std::tie(c.name, c.field, c.encoding, c.categories, c.fill, c.shape, c.padded);
  };
  REQUIRE(loaded.columns.size() == 4);
  for (std::size_t i = 0; i < 4; ++i)
    CHECK((fields(loaded.columns[i]) == fields(expected.columns[i])));
  CHECK(loaded.headerless_width == 4);
  CHECK(loaded.refuse_unseen);
  CHECK(loaded.decimal_comma);
}

}  // namespace stored_model_file_test
