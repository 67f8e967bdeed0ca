#include "helpers.hpp"

namespace api_tables_test {

using namespace api_helpers;
using Names = std::vector<std::string>;

const std::string passengers =
    "key,age,sex,port,deck,survived\n"
    "a,20,male,S,1,no\nb,,female,C,2,yes\nc,40,female,,1,yes\nd,90,male,S,2,no\n";

TEST_CASE("API: a table with text and gaps, and its schema") {
  const support::ScratchFolder folder;
  const auto path = folder.write("passengers.csv", passengers);
  const std::vector<tt::ColumnFill> fills{{"age", tt::Fill::median}, tt::Fill::mean};
  const auto train = tt::read_csv(path, {.target = "survived",
                                         .id = "key",
                                         .encode_text = true,
                                         .one_hot = "deck",
                                         .indexed = "port",
                                         .fill = tt::ColumnFills(fills),
                                         .schema = std::nullopt,
                                         .refuse_unseen = true});
  CHECK(train.text_ids() == Names{"a", "b", "c", "d"});
  CHECK(train.column_names() == Names{"age", "sex=female", "sex=male", "port", "deck=1", "deck=2"});

  const tt::State saved = train.schema().to_state();
  const tt::TableSchema schema = tt::TableSchema::from_state(saved);
  CHECK(
      (schema.width() == 6 && schema.width("y_true") == 1 && schema.vocabulary_size("port") == 3));
  CHECK((schema.refuse_unseen && schema.headerless_width == 0));
  CHECK_FALSE(schema.decimal_comma);
  CHECK(schema.classes() == Names{"no", "yes"});
  const tt::TableColumn& age = schema.columns.at(0);
  CHECK((age.name == "age" && age.field == "x" && age.fill == 40 && age.categories.empty()));
  CHECK((age.encoding == tt::ColumnEncoding::number && age.shape.rank() == 0 && !age.padded));
  CHECK(schema.columns.at(1).encoding == tt::ColumnEncoding::one_hot);
  CHECK(schema.columns.at(2).encoding == tt::ColumnEncoding::index);
  CHECK(schema.columns.at(4).encoding == tt::ColumnEncoding::ordinal);

  const tt::Dataset<> row =
      schema.row({{"sex", "female"}, {"age", ""}, {"port", "C"}, {"deck", "2"}});
  CHECK((*row.begin())["x"] == tt::Tensor<>({1, 6}, {40, 1, 0, 1, 0, 1}));
  CHECK((*tt::read_csv(path, {.schema = schema}).skip(1).begin())["x"](0, 0) == 40);
}

TEST_CASE("API: a random split, Normalization on a dataset, and column names in a hook") {
  const support::ScratchFolder folder;
  const auto all = tt::read_csv(folder.write("passengers.csv", passengers),
                                {.target = "survived", .columns = "age", .fill = {{"age", 50}}});
  const auto [train, held] = all.random_split(0.5, tt::SplitOptions{.seed = 1, .stratify = true});
  CHECK((train.rows() == 2 && held.rows() == 2));

  tt::Model model;
  model.input({1});
  model.add(tt::Normalization().adapt(all, "x"));
  CHECK(model.weights()[0]->value()[0] == 50);
  model.add(tt::Dense(1));
  Names seen;
  auto peek = tt::on_batch_begin([&](const auto& e) { seen = e.column_names("x"); });
  tt::Trainer(model, tt::MeanSquaredError(), tt::SGD())
      .fit(train, {.callbacks = {peek}, .verbose = false});
  CHECK(seen == Names{"age"});
  CHECK(tt::Loop<>().column_names("x").empty());
  CHECK(tt::RunSummary().column_names.empty());
}

}  // namespace api_tables_test
