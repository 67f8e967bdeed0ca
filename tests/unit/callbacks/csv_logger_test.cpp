#include "support/training.hpp"

namespace csv_logger_test {

namespace fs = std::filesystem;
using support::read_file;

struct Log {
  support::ScratchFolder folder;
  fs::path path = folder / "log.csv";

  std::string run(const std::vector<tt::Logs>& epochs, const tt::CSVLoggerOptions& options = {},
                  const tt::Callbacks<>& more = {}) const {
    tt::Callbacks<> callbacks{tt::CSVLogger(path, options)};
    callbacks.insert(callbacks.end(), more.begin(), more.end());
    tt::Hooks hooks(callbacks);
    for (const tt::Logs& logs : epochs) {
      hooks.begin_epoch();
      hooks.end_epoch(logs);
    }
    hooks.finish();
    return read_file(path);
  }

  std::string append_to(std::string_view text, const tt::Logs& logs) const {
    folder.write("log.csv", text);
    return run({logs}, {.append = true});
  }
};

TEST_CASE_METHOD(Log, "a run that a collector refuses keeps the log of the run before") {
  const auto fit = [&] {
    tt::Model model = support::small_model();
    tt::Trainer(model, tt::MeanSquaredError(), tt::SGD())
        .fit(support::small_data(4),
             {.callbacks = {tt::CSVLogger(path), tt::Collector({.directory = folder / "capture"})},
              .verbose = false});
  };
  fit();
  const std::string first = read_file(path);
  CHECK(first.starts_with("epoch,loss\n0,"));
  CHECK_THROWS_AS(fit(), tt::Error);
  CHECK(read_file(path) == first);
}

TEST_CASE_METHOD(Log, "CSVLogger starts its file only when the run has really begun") {
  auto refuse = tt::on_train_begin([](const auto&) { throw tt::Error("refused"); });
  CHECK_THROWS_AS(run({{{"x", 1}}}, {}, {refuse}), tt::Error);
  CHECK(fs::is_empty(folder / ""));

  folder.write("log.csv", "old");
  run({{{"x", 1}}}, {}, {tt::on_epoch_begin([&](const auto&) { CHECK(read_file(path).empty()); })});
  CHECK(run({}).empty());
  CHECK(fs::remove(path));
  CHECK(fs::is_empty(folder / ""));
}

TEST_CASE_METHOD(Log, "CSVLogger refuses a path that it cannot write as the run begins") {
  const auto refusal = [](const fs::path& where) {
    return error_of([&] { tt::Hooks({tt::CSVLogger(where)}).begin(); });
  };
  CHECK_THAT(refusal(folder / "gone" / "log.csv"), Says("gone", "does not exist"));
  fs::create_directory(path);
  CHECK_THAT(refusal(path), Says("log.csv", "is a folder"));
}

TEST_CASE_METHOD(Log, "a second CSVLogger on one file is refused, and the older goes on") {
  auto newcomer = tt::on_epoch_end([&](const auto&) {
    CHECK_THAT(error_of([&] { run({{{"y", 5}}}); }), Says("another CSVLogger", "log.csv"));
#ifndef _WIN32
    if (!is_symlink(folder / "link")) fs::create_symlink(path, folder / "link");
    CHECK_THROWS_AS(tt::Hooks({tt::CSVLogger(folder / "link")}).begin(), tt::Error);
#endif
  });
  const std::string older = "epoch,x\n0,1\n1,2\n";
  CHECK(run({{{"x", 1}}, {{"x", 2}}}, {}, {newcomer}) == older);
  CHECK_THROWS_AS(run({{{"x", 3}}}, {}, {tt::CSVLogger(path)}), tt::Error);
  CHECK(read_file(path) == older);
}

TEST_CASE_METHOD(Log, "a logged key epoch gets a column of its own") {
  CHECK(run({{{"epoch", 123.5}}, {{"logged_epoch", 2}, {"epoch", 7}}}) ==
        "epoch,logged_epoch,logged_logged_epoch\n0,123.5,\n1,7,2\n");
}

TEST_CASE_METHOD(Log, "white space in front does not get a formula past CSVLogger") {
  for (const std::string key : {"\t=1+1", "\r=1+1", "  =1+1", "\n@a", " \t-1", " +1"}) {
    CHECK(run({{{key, 1}}}) == "epoch,\"'" + key + "\"\n0,1\n");
  }
  CHECK(run({{{" a=1", 1}}}) == "epoch, a=1\n0,1\n");
}

TEST_CASE_METHOD(Log, "CSVLogger quotes whatever holds a separator, a quote or a line break") {
  const tt::Logs logs{{"a;b", 1}, {"c\r\nd", 2}, {"\"e\"", 3}, {"f,g", 4}};
  const std::string first = "epoch;\"a;b\";\"c\r\nd\";\"\"\"e\"\"\";f,g\n0;1;2;3;4\n";
  CHECK(run({logs}, {.separator = ';'}) == first);
  CHECK(run({logs}, {.separator = ';', .append = true}) == first + "0;1;2;3;4\n");
  CHECK(run({{{"x", 0.5}}}, {.separator = '.'}) == "epoch.x\n0.\"0.5\"\n");
  CHECK_THAT(error_of([&] { run({}, {.separator = '"'}); }), Says("separator", "quote"));
}

TEST_CASE_METHOD(Log, "CSVLogger appends to the columns of a file that another program wrote") {
  const tt::Logs logs{{"x", 1}, {"y", 2}};
  CHECK(append_to("y,epoch,z\r\n5,9,6", logs) == "y,epoch,z,x\n5,9,6,\n2,0,,1\n");
  CHECK(append_to("\xEF\xBB\xBF\"epoch\",\"x\"\n9,5\n\n", logs) ==
        "\xEF\xBB\xBF\"epoch\",\"x\",y\n9,5,\n0,1,2\n");
  CHECK(append_to("epoch,x\n9,5,3\" disk\n", logs) == "epoch,x,,y\n9,5,3\" disk,\n0,1,,2\n");

  CHECK_THAT(error_of([&] { append_to("epoch,\"x\n9,5\n", logs); }), Says("never closed"));
  CHECK(read_file(path) == "epoch,\"x\n9,5\n");
  const support::Printed warnings(std::cerr);
  append_to("epoch;x\n9;5\n", logs);
  CHECK_THAT(warnings.str(), Says("log.csv", "another separator"));
}

}  // namespace csv_logger_test
