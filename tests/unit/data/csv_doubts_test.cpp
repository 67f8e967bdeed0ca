#include "support/csv.hpp"

// Files that are easy to misread, and what the reader says about them.
namespace csv_doubts_test {

using support::csv;
using support::csv_error;
using support::csv_warnings;
using support::whole;
using Doubles = tt::Tensor<double>;
using Names = std::vector<std::string>;

TEST_CASE("runs of spaces part the cells of a table") {
  const std::string body = " 0.25  12.00   3.1  1\n 0.50   0.00  14.2  0\n";
  const Doubles x({2, 3}, {0.25, 12, 3.1, 0.5, 0, 14.2});
  for (const std::string& file :
       {body, "a b c label\n" + body, "# a b c label\n" + body, "# made today\n" + body,
        std::string("2.5e-01 1.2e+01 3.1e+00 1\r\n5e-01 0e+00 1.42e+01 0 \r\n")}) {
    CAPTURE(file);
    CHECK(whole(csv(file, {.target = -1}))["x"] == x);
    CHECK(whole(csv(file, {.target = -1, .separator = ' '}))["x"] == x);
  }
  const std::string with_tabs = "0.25\t12.00  3.1 1\n\n0.50\t 0.00 14.2 0\n";
  CHECK(whole(csv(with_tabs, {.target = -1, .separator = ' '}))["x"] == x);
  CHECK(csv("# a b c label\n" + body).columns() == Names{"a", "b", "c"});
  CHECK(csv("18.0  8\t\"ford torino\"\n15.5  6\t\"vw\"\n", {.target = -1}).classes() ==
        Names{"ford torino", "vw"});
}

TEST_CASE("a mix of tabs and spaces separates the cells of a table") {
  const Doubles x({3, 2}, {1, 200, 4, 500, 7, 800});
  // Each of the six gaps between the numbers is a tab or a space.
  for (unsigned gaps = 0; gaps < 64; ++gaps) {
    std::string body = "1_200_3\n4_500_6\n7_800_9\n";
    for (unsigned i = 0; i < 6; ++i) body[body.find('_')] = (gaps >> i & 1U) != 0 ? '\t' : ' ';
    for (const std::string_view header : {"a\tb\tc\n", "a b\tc\n", "a\tb c\n", "a b c\n", ""}) {
      const std::string file = std::string(header) + body;
      CAPTURE(file);
      CHECK(whole(csv(file, {.target = -1, .separator = ' '}))["x"] == x);
      if (!header.empty()) CHECK(whole(csv(file, {.target = "b"}))["y_true"][2] == 800);
      // If every line has two cells between tabs, a space in a fixed place may be part of a cell.
      const bool is_regular = gaps == 0b010101 || gaps == 0b101010;
      if (is_regular && header != "a\tb\tc\n" && header != "a b c\n") continue;
      CHECK(whole(csv(file, {.target = -1, .drop_missing = true}))["x"] == x);
    }
  }
  CHECK(csv("1 2 cat\n3\t4\tdog\n5\t6\tdog\n", {.target = -1}).rows() == 3);
}

TEST_CASE("spaces between the numbers of a file with tabs are warned of if they are in doubt") {
  const std::string thousands = "1 200\t3\n4 500\t6\n";
  CHECK_THAT(csv_warnings(thousands, {}), Says("line 1", ".separator = ' '", ".separator = '\\t'"));
  CHECK(csv_warnings(thousands, {.separator = '\t'}).empty());
  CHECK(whole(csv(thousands, {.separator = '\t'}))["x"] == Doubles({2, 2}, {1200, 3, 4500, 6}));
  CHECK(csv_warnings("mass\tage\n" + thousands, {}).empty());
  CHECK(csv_warnings("body mass\tage\n" + thousands, {.target = "body mass"}).empty());
  CHECK_THAT(csv_warnings("1 2 3\n4\t\t6\n7\t8\t9\n", {.fill_missing = 0}),
             Says("line 1", "spaces"));
}

TEST_CASE("spaces inside cells do not part them") {
  CHECK(whole(csv("body mass\n1 200\n3 400\n", {}))["x"] == Doubles({2, 1}, {1200, 3400}));
  CHECK(csv("town,label\nNew York,a b\nLe Mans,c d\n", {.target = -1, .encode_text = true})
            .column_names() == Names{"town=Le Mans", "town=New York"});
  CHECK(whole(csv("1 2 3\n4  6\n7 8 9\n", {.fill_missing = 0, .separator = ' '}))["x"] ==
        Doubles({3, 3}, {1, 2, 3, 4, 0, 6, 7, 8, 9}));
}

TEST_CASE("text that is dropped or filled is warned of, with a count and an example") {
  const std::string tickets =
      "ticket,fare,went\n1001,7.5,1\nAB 77,9.0,0\n2002,8.25,1\nC/3 15,30,0\n";
  CHECK_THAT(csv_warnings(tickets, {.target = "went", .drop_missing = true}),
             Says("\"ticket\"", "looks like text", "2 of its 4", "\"AB 77\"", ".encode_text"));
  CHECK(csv(tickets, {.target = "went", .drop_missing = true, .encode_text = true}).rows() == 4);
  CHECK_THAT(csv_warnings("rooms,label\n1,0\n3+,1\n2,0\nstudio,1\n",
                          {.target = "label", .fill_missing = 0}),
             Says("\"rooms\"", "looks like text", "2 of its 4", "\"3+\"", "filled"));
  CHECK(csv_warnings("a,label\n1,0\nNA,1\n,1\na,label\n", {.target = "label", .drop_missing = true})
            .empty());
}

TEST_CASE("further lines of a CSV header are pointed out") {
  const std::string file =
      "network,1,1,2\nnode,1,2,1\nside,lh,rh,lh\n0,5.5,6.5,7.5\n1,1.5,2.5,3.5\n2,0.5,0.25,4\n";
  CHECK_THAT(csv_warnings(file, {.ignore = 0, .drop_missing = true}), Says(".skip_lines = 3"));
  CHECK_THAT(csv_error(file, {.ignore = 0}), Says("line 3", ".skip_lines = 3"));
  CHECK(whole(csv(file, {.ignore = 0, .header = false, .skip_lines = 3}))["x"] ==
        Doubles({3, 3}, {5.5, 6.5, 7.5, 1.5, 2.5, 3.5, 0.5, 0.25, 4}));
}

TEST_CASE("a first CSV column that counts the rows is warned of") {
  for (const std::string name : {"rownames", "Unnamed: 0", "PassengerId"}) {
    const std::string file = name + ",a,label\n1,5,0\n2,3,0\n3,4,1\n";
    CHECK_THAT(csv_warnings(file, {.target = "label"}), Says(name, ".ignore"));
    CHECK(csv_warnings(file, {.target = "label", .ignore = name}).empty());
    CHECK(csv_warnings(file, {.target = "label", .columns = {name, "a"}}).empty());
  }
  CHECK(csv_warnings("dose,a,label\n1,5,0\n2,3,0\n3,4,1\n", {.target = "label"}).empty());
}

TEST_CASE("a listed CSV column may be empty in every row, so that one row can be scored") {
  CHECK(whole(csv("a,b\n1,", {.columns = {"a", "b"}, .fill_missing = 0}))["x"] ==
        Doubles({1, 2}, {1, 0}));
  CHECK_THAT(csv_error("a,b\n1,", {.fill_missing = 0}), Says("\"b\"", "no usable value"));
}

TEST_CASE("an error in a row of totals names total_rows") {
  const std::string file = "key,a,label\n1,5,0\n2,10,1\nTotal,15,\n";
  CHECK_THAT(csv_error(file, {.target = "label", .id = "key"}), Says("line 4", ".total_rows"));
  CHECK_THAT(csv_error(file, {.target = "label", .ignore = "key"}), Says("line 4", ".total_rows"));
  CHECK_THAT(csv_error("a,b,c\n1,2,3\nSum,2\n", {.ignore = "a"}), Says("line 3", ".total_rows"));
  const auto rows =
      csv(file, {.target = "label", .id = "key", .total_rows = true, .encode_text = true});
  CHECK(whole(rows).row_ids == tt::Tensor<tt::Index>({2}, {1, 2}));
}

TEST_CASE("an open quote is named, although another separator gets past it") {
  std::string file = "1,5\n2,5\n3,5\n4,5\n5,5\n6,5\n7,\"5\n";
  for (int row = 0; row < 300; ++row) file += "8,5\n";
  CHECK_THAT(csv_error(file, {.target = -1}), Says("line 7", "quote"));
  file.append(std::size_t{24} << 20, '\n');
  CHECK_THAT(csv_error(file, {.target = -1}), Says("line 7", "quote"));
}

}  // namespace csv_doubts_test
