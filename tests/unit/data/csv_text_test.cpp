#include "support/csv.hpp"

// Text inputs, fills, and the schema that carries both to the next file.
namespace csv_text_test {

using support::csv;
using support::csv_error;
using support::csv_warnings;
using support::whole;
using Doubles = tt::Tensor<double>;
using Names = std::vector<std::string>;

const std::string fruit =
    "weight,colour,grade,kind\n1.5,red,10,apple\n,green,2,pea\n0.25,,2,pea\n4,red,1,plum\n";

tt::TableSchema fruit_schema() {
  return csv(fruit, {.target = "kind", .encode_text = true, .fill = tt::Fill::median}).schema();
}

/// A table whose column "name" has so many different values.
std::string with_names(int rows, int names) {
  std::string file = "size,name,label\n";
  for (int row = 0; row < rows; ++row)
    file += tt::detail::str_cat(row % 7, ",n", row % names, ",1\n");
  return file;
}

TEST_CASE("a CSV column of text becomes one-hot columns in its place") {
  const std::string file = "weight,colour,kind\n1.5,red,apple\n0.2,green,pea\n";
  for (const tt::CsvOptions& options :
       {tt::CsvOptions{.target = "kind"}, tt::CsvOptions{.target = "kind", .drop_missing = true},
        tt::CsvOptions{.target = "kind", .fill_missing = 0}}) {
    CHECK_THAT(csv_error(file, options), Says("\"colour\"", ".encode_text"));
  }
  CHECK_THAT(csv_error(file, {.target = "kind"}), !Says("_missing"));
  const auto rows = csv(file, {.target = "kind", .encode_text = true});
  CHECK(whole(rows)["x"] == Doubles({2, 3}, {1.5, 0, 1, 0.2, 1, 0}));
  CHECK(rows.columns() == Names{"weight", "colour"});
  CHECK(rows.column_names() == Names{"weight", "colour=green", "colour=red"});
  CHECK(rows.schema().width() == 3);
  CHECK(csv_warnings(file, {.target = "kind", .encode_text = true}).empty());
}

TEST_CASE("CSV columns can be chosen for one-hot columns and for indices") {
  const auto rows = csv(
      fruit, {.target = "kind", .inputs = {"colour", "grade"}, .one_hot = "Grade", .indexed = 1});
  CHECK(whole(rows)["x/colour"] == Doubles({4}, {2, 1, 0, 2}));
  CHECK(whole(rows)["x/grade"] == Doubles({4, 3}, {0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0}));
  CHECK(rows.schema().vocabulary_size("colour") == 3);
  CHECK(rows.column_names("x/grade") == Names{"grade=1", "grade=2", "grade=10"});
  CHECK_THAT(csv_error(fruit, {.target = "kind", .one_hot = "kind"}), Says("not an input"));
  CHECK_THAT(csv_error(fruit, {.target = "kind", .one_hot = "grade", .indexed = "grade"}),
             Says("two options", "\"grade\""));
}

TEST_CASE("text is found far down a CSV file, and a stray word does not make numbers text") {
  std::string rooms = "rooms,label\n";
  std::string sizes = rooms;
  for (int row = 0; row < 300; ++row) {
    rooms += row % 2 == 0 ? "1,0\n" : "2,0\n";
    sizes += tt::detail::str_cat(row, ".5,0\n");
  }
  const tt::CsvOptions options{.target = "label", .encode_text = true};
  CHECK(csv(rooms + "3+,0\nstudio,0\n", options).column_names() ==
        Names{"rooms=1", "rooms=2", "rooms=3+", "rooms=studio"});
  CHECK_THAT(csv_error(sizes + "unknown,0\n", options),
             Says("line 302", "\"unknown\"", ".one_hot"));
}

TEST_CASE("a CSV column of names is refused by name, and doubtful categories are warned of") {
  const tt::CsvOptions options{.target = "label", .encode_text = true};
  CHECK_THAT(csv_error(with_names(300, 280), options), Says("a.csv", "\"name\"", ".ignore"));
  CHECK_THAT(csv_error(with_names(3000, 1001), options), Says("\"name\"", ".indexed"));
  CHECK(csv(with_names(900, 150), options).schema().width() == 151);
  CHECK(csv(with_names(300, 280), {.target = "label", .one_hot = "name"}).schema().width() == 281);
  CHECK_THAT(csv_warnings(with_names(30, 30), options), Says("\"name\"", ".ignore"));
  CHECK_THAT(csv_warnings("a,label\n$5,0\n$7,1\n", options), Says("\"a\"", "\"$5\"", "quantities"));
  CHECK_THAT(csv_warnings("a,label\nRed,0\nred,1\n", options), Says("\"Red\" and \"red\""));
  CHECK(csv_warnings("a,label\n$5,0\n$7,1\n", {.target = "label", .one_hot = "a"}).empty());
}

TEST_CASE("gaps in a CSV file get each column's own value, mean or median") {
  const std::string file = "a,b,c,label\n1,1,,0\n2,NA,5,0\n,2,6,0\n9,4,7,0\n4,,8,0\n";
  const auto rows =
      csv(file, {.target = "label", .fill = {{"a", tt::Fill::mean}, {"C", -1}, tt::Fill::median}});
  CHECK(whole(rows)["x"] == Doubles({5, 3}, {1, 1, -1, 2, 2, 5, 4, 2, 6, 9, 4, 7, 4, 2, 8}));
  CHECK(rows.filled_cells() == 4);
  CHECK(csv(file, {.target = "label", .fill = tt::Fill::median}).schema().columns[0].fill == 3);

  CHECK_THAT(csv_error(file, {.target = "label", .fill = {{"c", 0}}}), Says("line 3", "\"b\""));
  const auto some =
      csv(file, {.target = "label", .drop_missing = true, .fill = {{"a", tt::Fill::mean}}});
  CHECK(whole(some)["x"] == Doubles({2, 3}, {9, 2, 6, 9, 4, 7}));
  CHECK_THAT(csv_error(file, {.target = "label", .fill = {{"d", 0}}}),
             Says("no column named \"d\""));
  CHECK_THAT(csv_error(file, {.target = "label", .fill = {{"a", 0}, {"a", 1}}}), Says("twice"));
  CHECK_THAT(csv_error("a,b\n1,\n2,\n", {.columns = {"a", "b"}, .fill = tt::Fill::mean}),
             Says("\"b\"", "no usable value"));
  CHECK_THAT(csv_error("a,label\n1,\n2,1\n", {.target = "label", .fill = tt::Fill::mean}),
             Says("line 2", ".drop_missing"));
}

TEST_CASE("text among numbers is filled only under fill_missing") {
  const std::string file = "a,label\n1.5,0\n(16.7),0\n2.5,0\n";
  tt::CsvOptions options{.target = "label", .encode_text = true, .fill = tt::Fill::mean};
  CHECK_THAT(csv_error(file, options), Says("line 3", "\"(16.7)\"", "or .fill_missing."));
  options.fill_missing = 0;
  const support::Printed printed(std::cerr);
  CHECK(whole(csv(file, options))["x"] == Doubles({3, 1}, {1.5, 2, 2.5}));
  CHECK_THAT(printed.str(), Says("\"(16.7)\"", "filled"));
}

TEST_CASE("a CSV row that is left out makes no category") {
  const tt::CsvOptions options{
      .target = "kind", .drop_missing = true, .encode_text = true, .refuse_unseen = true};
  CHECK(csv_warnings(fruit, options).empty());
  const auto rows = csv(fruit, options);
  CHECK(rows.column_names() == Names{"weight", "colour=red", "grade"});
  CHECK(rows.dropped_rows() == 2);
}

TEST_CASE("a schema gives a reordered CSV file the same numbers, loaded or streamed") {
  const Doubles x({4, 4}, {1.5, 0, 1, 10, 1.5, 1, 0, 2, 0.25, 0, 0, 2, 4, 0, 1, 1});
  const support::ScratchFolder folder;
  const auto first = folder.write("first.csv", fruit);
  const auto second = folder.write("second.csv", "Kind;note;GRADE;colour;weight\nplum;hi;1;Red;\n");
  for (const bool stream : {false, true}) {
    tt::CsvOptions options{
        .target = "kind", .stream = stream, .encode_text = true, .fill = tt::Fill::median};
    const auto train = tt::read_csv<double>(first, options);
    CHECK(whole(train)["x"] == x);
    options.schema = train.schema();
    for (const auto& given :
         {options, tt::CsvOptions{.stream = stream, .schema = train.schema()}}) {
      const auto test = whole(tt::read_csv<double>(second, given));
      CHECK(test["x"] == Doubles({1, 4}, {1.5, 0, 1, 1}));
      CHECK(test["y_true"] == Doubles({1}, {2}));
    }
  }
}

TEST_CASE("a CSV file to score may lack the schema's target, but no input") {
  const tt::TableSchema schema = fruit_schema();
  const auto rows = csv("grade,weight,colour\n3,,\n", {.schema = schema});
  CHECK(whole(rows).names() == Names{"x"});
  CHECK(whole(rows)["x"] == Doubles({1, 4}, {1.5, 0, 0, 3}));
  CHECK(rows.classes() == Names{"apple", "pea", "plum"});

  const std::string unlabelled = "grade,weight,colour,kind\n3,1,red,\n";
  CHECK_THAT(csv_error(unlabelled, {.schema = schema}), Says("\"kind\"", ".ignore"));
  CHECK(whole(csv(unlabelled, {.ignore = "kind", .schema = schema})).names() == Names{"x"});
  CHECK_THAT(csv_error("grade,weight\n3,1\n", {.schema = schema}), Says("\"colour\""));
  CHECK_THAT(csv_error("1,red,3\n", {.schema = schema}), Says("no header", "\"weight\""));
  CHECK_THAT(csv_error(fruit, {.schema = tt::TableSchema()}), Says("no columns"));
}

TEST_CASE("an unseen category becomes zeros with a warning, or is refused") {
  const std::string file = "weight,colour,grade\n1,red,1\n2,teal,1\n";
  const support::Printed printed(std::cerr);
  CHECK(whole(csv(file, {.schema = fruit_schema()}))["x"] ==
        Doubles({2, 4}, {1, 0, 1, 1, 2, 0, 0, 1}));
  CHECK_THAT(printed.str(), Says("a.csv", "\"colour\"", "\"teal\"", "refuse_unseen"));
  CHECK_THAT(csv_error(file, {.schema = fruit_schema(), .refuse_unseen = true}),
             Says("line 3", "\"colour\"", "\"teal\"", "green"));
}

TEST_CASE("a schema matches a CSV file without a header by position") {
  const auto train = csv("e,x,s\np,x,y\ne,b,s\np,b,s\n", {.target = 0, .encode_text = true});
  CHECK(train.rows() == 4);
  const Doubles x({1, 4}, {1, 0, 0, 1});
  CHECK(whole(csv("p,b,y\n", {.schema = train.schema()}))["x"] == x);
  CHECK(whole(csv("b,y\n", {.schema = train.schema()}))["x"] == x);
  CHECK_THAT(csv_error("1,p,b,y\n", {.schema = train.schema()}), Says("4 columns", "had 3"));
}

TEST_CASE("CSV ids may be text") {
  const auto rows = csv("key,a\nAB 7,1\nC/3,\n12,3\n", {.id = "key", .drop_missing = true});
  CHECK(whole(rows).row_ids == tt::Tensor<tt::Index>({2}, {0, 2}));
  CHECK(rows.text_ids() == Names{"AB 7", "C/3", "12"});
  const std::string mostly_numbers = "key,a\n10,1\n11,2\nB4,3\n";
  CHECK_THAT(csv_error(mostly_numbers, {.id = "key"}), Says("line 4", ".encode_text"));
  CHECK(csv(mostly_numbers, {.id = "key", .encode_text = true}).text_ids() ==
        Names{"10", "11", "B4"});
  CHECK(csv("key,a\n10,1\n", {.id = "key"}).text_ids().empty());
}

TEST_CASE("a schema encodes a single row as it does a file") {
  tt::TableSchema schema = fruit_schema();
  const auto row = [&](const std::string& weight, const std::string& colour) {
    return whole(schema.row<double>(
        {{"Grade", "3"}, {"note", "?"}, {"colour", colour}, {"weight", weight}}))["x"];
  };
  CHECK(row(" 2.5", "green ") == Doubles({1, 4}, {2.5, 1, 0, 3}));
  CHECK(row("", "NA") == Doubles({1, 4}, {1.5, 0, 0, 3}));
  CHECK_THAT(support::warnings_of([&] { row("1", "teal"); }), Says("\"colour\"", "\"teal\""));
  CHECK_THAT(error_of([&] { row("heavy", "red"); }), Says("\"weight\"", "\"heavy\""));
  CHECK_THAT(error_of([&] { row("1,234", "red"); }), Says("\"1,234\""));
  CHECK_THAT(error_of([&] { schema.row({{"weigth", "1"}}); }), Says("\"weight\"", "weigth"));
  CHECK_THAT(error_of([&] { schema.row({{"a", "1"}, {"a", "2"}}); }), Says("two cells"));
  schema.refuse_unseen = true;
  schema.columns[0].fill.reset();
  CHECK_THAT(error_of([&] { row("1", "teal"); }), Says("\"teal\" is not among"));
  CHECK_THAT(error_of([&] { row("", "red"); }), Says("\"weight\"", "gap"));
}

TEST_CASE("a schema from decimal commas does not take a later thousands point for decimals") {
  const auto training = csv("price\tlabel\n1.234,5\t0\n2.000\t1\n");
  const auto schema = tt::TableSchema::from_state(training.schema().to_state());
  for (const char* later : {"price\tlabel\n1.234\t0\n", "price\n1.234\n"}) {
    CHECK_THAT(support::csv_error(later, {.schema = schema}), Says("1.234", "Set .decimal"));
    CHECK(whole(csv(later, {.decimal = ',', .schema = schema}))["x"][0] == 1234);
  }
  const auto with_points = csv("price,label\n1.234,0\n2.5,1\n", {.schema = schema});
  CHECK(whole(with_points)["x"] == Doubles({2, 1}, {1.234, 2.5}));
  CHECK(with_points.schema().decimal_comma);

  CHECK_THAT(error_of([&] { schema.row({{"price", "1.234"}}); }), Says("thousands", "add a 0"));
  CHECK(whole(schema.row<double>({{"price", "1.2340"}}))["x"][0] == 1.234);
  CHECK(whole(csv("price,label\n2.5,1\n").schema().row<double>({{"price", "1.234"}}))["x"][0] ==
        1.234);
}

TEST_CASE("a schema's state has a fixed layout, and a damaged one is refused") {
  const std::vector<tt::Index> numbers{0, 1, 3, 0, 0, 1, 0, 0, 3, 1, 1, 0, 0, 0,
                                       2, 3, 1, 1, 1, 3, 0, 0, 0, 2, 2, 6, 2, 3};
  const auto state_of = [](const std::vector<tt::Index>& sizes, const std::string& texts) {
    tt::State state;
    state.set("version", 1);
    state.set("texts", texts);
    state.set("numbers", tt::Tensor<tt::Index>(sizes));
    state.set("fills", Doubles({3}, {28.5, 0, 0}));
    return state;
  };
  const std::string texts = "agexsexxfmoky_truenoyes";
  const tt::TableSchema schema = tt::TableSchema::from_state(state_of(numbers, texts));
  CHECK(whole(schema.row<double>({{"age", ""}, {"sex", "m"}}))["x"] ==
        Doubles({1, 3}, {28.5, 0, 1}));
  CHECK(schema.classes() == Names{"no", "yes"});
  CHECK(schema.refuse_unseen);
  CHECK(schema.to_state().text("texts") == texts);
  CHECK(support::to_vector(schema.to_state().tensor<tt::Index>("numbers")) == numbers);

  const auto refusal = [](const tt::State& state) {
    return error_of([&] { tt::TableSchema::from_state(state); });
  };
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (const tt::Index wrong : {tt::Index{-1}, tt::Index{1} << 60}) {
      std::vector<tt::Index> changed = numbers;
      changed[i] = wrong;
      CHECK_THAT(refusal(state_of(changed, texts)), Says("damaged"));
    }
    CHECK_THAT(refusal(state_of({numbers.begin(), numbers.begin() + i}, texts)), Says("damaged"));
  }
  CHECK_THAT(refusal(state_of(numbers, texts + "!")), Says("damaged"));
  CHECK_THAT(refusal(state_of(numbers, "agexsexxffoky_truenoyes")), Says("\"sex\"", "twice"));
  CHECK_THAT(refusal(state_of(numbers, "agezsexxfmoky_truenoyes")), Says("\"age\"", "no input"));
  CHECK_THAT(refusal({}), Says("lacks"));
  tt::State later = state_of(numbers, texts);
  later.set("version", 2);
  CHECK_THAT(refusal(later), Says("version 2"));
}

}  // namespace csv_text_test
