#include <traintap/detail/support/hash.hpp>

#include <map>

#include "support/thread_ranks.hpp"
#include "support/training.hpp"

namespace checkpoint_files_test {

namespace fs = std::filesystem;
using support::read_file;
using tt::Index;
using Files = std::map<std::string, std::string>;

Files files_in(const support::ScratchFolder& folder) {
  Files files;
  for (const auto& entry : fs::directory_iterator(folder / "")) {
    files[entry.path().filename().string()] = read_file(entry.path());
  }
  return files;
}

std::string names_in(const support::ScratchFolder& folder) {
  std::string names;
  for (const auto& file : files_in(folder)) names += file.first + ' ';
  return names;
}

template <class Action>
auto in_epoch(Index epoch, Action action) {
  return tt::on_epoch_begin([=](const auto& e) {
    if (e.epoch() == epoch) action(e);
  });
}

/// A user's callback whose state grows by 20 kB an epoch, so that a journal is soon due.
struct Notes : tt::Callback<> {
  std::vector<float> table;
  std::string text;
  /// This one grows for a while, and then starts afresh.
  std::vector<Index> recent;

  void on_epoch_end(const EpochEnd& e) override {
    table.insert(table.end(), 5000, static_cast<float>(e.logs()["loss"]));
    text += tt::detail::str_cat("epoch ", e.epoch(), " on rank ", e.rank(), '\n');
    if (e.epoch() == 15) recent.clear();
    if (e.epoch() != 15) recent.push_back(e.epoch());
    if (e.epoch() > 13) e.log("late", 1.0 / static_cast<double>(e.epoch()));
  }
  void save_state(tt::State& state) override {
    state.set("table", tt::Tensor<>(table).reshaped({std::ssize(table) / 2, 2}));
    state.set("text", text);
    state.set("recent", tt::Tensor<Index>(recent));
  }
  void load_state(const tt::State& state) override {
    if (state.tensor<float>("table").shape()[1] != 2) throw tt::Error("another shape");
    table = support::to_vector(state.tensor<float>("table"));
    text = state.text("text");
    recent = support::to_vector(state.tensor<Index>("recent"));
  }
};

struct Run {
  support::ScratchFolder folder;
  tt::FitOptions<> options{.epochs = 18,
                           .batch_size = 2,
                           .steps_per_epoch = 2,
                           .verbose = false,
                           .checkpoint = {.path = folder / "run", .resume = true}};

  /// Builds all anew, as a new process would, and returns all that the run has found as text.
  std::string fit(const tt::Callbacks<>& more = {}, tt::OptionalCommunicator ranks = {}) const {
    tt::Model model = support::small_model();
    Notes notes;
    tt::Coverage coverage;
    tt::FitOptions<> own = options;
    own.callbacks = {notes, coverage, tt::CSVLogger(folder / "log.csv")};
    own.callbacks.insert(own.callbacks.end(), more.begin(), more.end());
    own.communicator = ranks;
    const tt::History history =
        tt::Trainer(model, tt::MeanSquaredError(), tt::Adam()).fit(support::small_data(90), own);
    std::ostringstream out;
    out << std::hexfloat << coverage << notes.text << tt::detail::join(notes.recent)
        << tt::detail::digest(notes.table.data(), std::ssize(notes.table))
        << tt::detail::join(history.epochs()) << read_file(folder / "log.csv");
    for (const auto& [key, values] : history) {
      for (const double value : values) out << key << value;
    }
    for (const auto& weight : support::all_weights(model)) out << weight;
    return out.str();
  }

  void put(const Files& files) const {
    for (const auto& [name, bytes] : files) folder.write(name, bytes);
  }

  /// Runs to the end, and returns what a kill at the start of each epoch would have left.
  std::vector<Files> moments(std::string& result) const {
    std::vector<Files> all;
    result = fit({tt::on_epoch_begin([&](const auto&) { all.push_back(files_in(folder)); })});
    return all;
  }
};

TEST_CASE_METHOD(Run, "a checkpoint stops growing, and resumes whole with its journal") {
  std::string unbroken;
  const std::vector<Files> left = moments(unbroken);
  CHECK(names_in(folder) == "log.csv run ");
  CHECK(!left[5].contains("run.journal"));
  REQUIRE(left[17].at("run").size() < 10'000);
  CHECK(left[17].at("run.journal").starts_with(left[16].at("run.journal")));
  CHECK(left[17].at("run.journal").size() < 18 * std::size_t{21'000});
  for (std::size_t epoch = 11; epoch < 17; ++epoch) {
    CAPTURE(epoch);
    const Run resumed;
    resumed.put(left[epoch]);
    // The kill may have come between the journal and the checkpoint.
    if (epoch % 2 == 1) resumed.folder.write("run.journal", left[epoch + 1].at("run.journal"));
    fs::remove(resumed.folder / "log.csv");
    CHECK(resumed.fit() == unbroken);
    CHECK(names_in(resumed.folder) == "log.csv run ");
  }
  CHECK(fit() == unbroken);
}

TEST_CASE_METHOD(Run, "a long run that stops or throws leaves one self-contained file") {
  const std::string unbroken = Run().fit();
  SECTION("a stop") {
    fit({tt::on_batch_end([](const auto& e) {
      if (e.step() == 30) e.stop_training();
    })});
  }
  SECTION("a throw") {
    CHECK_THROWS_AS(fit({in_epoch(15, [](const auto&) { throw tt::Error("crash"); })}), tt::Error);
  }
  SECTION("somebody removes the journal") {
    options.epochs = 16;
    fit({in_epoch(14, [&](const auto&) { CHECK(fs::remove(folder / "run.journal")); })});
  }
  SECTION("a killed run that is resumed with no epochs left") {
    std::string ignored;
    put(Run().moments(ignored)[15]);
    options.epochs = 15;
    fit();
  }
  CHECK(names_in(folder) == "log.csv run ");
  const Run elsewhere;
  fs::copy(folder / "run", elsewhere.folder / "run");
  CHECK(elsewhere.fit() == unbroken);
}

TEST_CASE_METHOD(Run, "a checkpoint without its journal gives its weights, and does not resume") {
  std::string unbroken;
  const std::vector<Files> left = Run().moments(unbroken);
  REQUIRE(left[15].contains("run.journal"));
  folder.write("run", left[15].at("run"));
  const auto refusal = [&] {
    const Files before = files_in(folder);
    std::string message = error_of([&] { fit(); });
    CHECK((files_in(folder) == before));
    return message;
  };
  CHECK_THAT(refusal(), Says("run.journal", "is missing", "load_weights"));
  tt::Model model = support::small_model();
  model.load_weights(folder / "run");
  CHECK(support::all_weights(model) != support::all_weights(support::small_model()));
  folder.write("run.journal", left[14].at("run.journal"));
  CHECK_THAT(refusal(), Says("run.journal", "cut short"));
  folder.write("run.journal", std::string(left[15].at("run.journal")).replace(999, 2, "ab"));
  CHECK_THAT(refusal(), Says("run.journal", "damaged"));

  options.checkpoint.resume = false;
  options.epochs = 1;
  fit({in_epoch(0, [&](const auto&) { CHECK(!fs::exists(folder / "run.journal")); })});
}

TEST_CASE_METHOD(Run, "the journal holds the growing state of every rank") {
  const auto job = [](const Run& run, const tt::Callbacks<>& on_first_rank) {
    std::vector<std::string> results(2);
    const auto errors = support::on_thread_ranks(2, [&](tt::Communicator& ranks) {
      results[ranks.rank()] = run.fit(ranks.rank() == 0 ? on_first_rank : tt::Callbacks<>{}, ranks);
    });
    CHECK(errors == std::vector<std::string>(2));
    return results;
  };
  Files killed;
  const auto unbroken = job(*this, {in_epoch(15, [&](const auto&) { killed = files_in(folder); })});
  CHECK(killed.at("run").size() < 15'000);
  const Run resumed;
  resumed.put(killed);
  CHECK(job(resumed, {}) == unbroken);
}

TEST_CASE_METHOD(Run, "a second run on one checkpoint is refused, and the older goes on") {
  options.epochs = 3;
  Run alone;
  alone.options.epochs = 3;
  Run newcomer;
  newcomer.options.checkpoint.path = folder / "run";
  SECTION("that resumes") {}
  SECTION("that starts afresh") { newcomer.options.checkpoint.resume = false; }
#ifndef _WIN32
  SECTION("through a symbolic link") {
    fs::create_symlink(folder / "run", newcomer.folder / "link");
    newcomer.options.checkpoint.path = newcomer.folder / "link";
  }
#endif
  const auto start_again = [&](const auto&) {
    const Files before = files_in(folder);
    support::Diary diary;
    CHECK_THAT(error_of([&] { newcomer.fit({diary}); }), Says("another run", "read_only"));
    CHECK(diary.lines.empty());
    CHECK((files_in(folder) == before));
  };
  CHECK(fit({in_epoch(1, start_again)}) == alone.fit());
  CHECK_NOTHROW(newcomer.fit());
}

TEST_CASE_METHOD(Run, "all ranks of a second job are refused before any hook fires") {
  options.epochs = 1;
  Run newcomer;
  newcomer.options.checkpoint = {.path = folder / "run"};
  std::vector<support::Diary<>> diaries(2);
  std::vector<std::string> errors;
  fit({in_epoch(0, [&](const auto&) {
    errors = support::on_thread_ranks(
        2, [&](tt::Communicator& ranks) { newcomer.fit({diaries[ranks.rank()]}, ranks); });
  })});
  for (const int rank : {0, 1}) {
    CHECK_THAT(errors.at(rank), Says("another run is writing"));
    CHECK(diaries[rank].lines.empty());
  }
}

TEST_CASE_METHOD(Run, "a run's checkpoint can be read while it is being written") {
  Run reader;
  reader.options.checkpoint = {.path = folder / "run", .read_only = true};
  std::string read;
  const std::string written = fit({in_epoch(15, [&](const auto&) {
    const Files before = files_in(folder);
    support::small_model().load_weights(folder / "run");
    read = reader.fit();
    CHECK((files_in(folder) == before));
  })});
  CHECK(read == written);
}

TEST_CASE_METHOD(Run, "a callback may create the checkpoint's folder as training begins") {
  options.epochs = 1;
  options.checkpoint.path = folder / "new" / "run";
  fit({tt::on_train_begin([&](const auto&) { fs::create_directory(folder / "new"); })});
  CHECK(fs::exists(folder / "new" / "run"));
}

}  // namespace checkpoint_files_test
