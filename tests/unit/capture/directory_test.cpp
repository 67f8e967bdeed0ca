#include <traintap/hooks/lambdas.hpp>
#include <traintap/io/npy.hpp>

#include "support/capture_loop.hpp"
#include "support/testing.hpp"

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace directory_test {

namespace fs = std::filesystem;
using support::run_plan;
using support::same_batches;

const std::array files{"manifest.json", "batches.npy", "tensors.npy",  "row_ids.npy",
                       "losses.npy",    "values.npy",  "checksums.npy"};

std::string load_error(const fs::path& path) {
  return error_of([&] { tt::Store<>::load(path); });
}

/// Steps `first` to `last`, the latter excluded, as batches without a run around them.
void run_steps(tt::Collector<>& collector, tt::Index first, tt::Index last) {
  for (tt::Index step = first; step < last; ++step) {
    tt::Hooks hooks({collector}, {.first_step = step, .batches_only = true});
    support::run_batch(hooks, {.width = 1 + step / 2}, 0, step, {step, step + 1}, true);
  }
}

TEST_CASE("A streamed, a saved and a loaded capture equal the one in memory") {
  const support::ScratchFolder folder;
  tt::Collector<double> memory({.validation = true});
  tt::Collector<double> disk({.validation = true, .directory = folder / "streamed"});
  for (const tt::Index width : {2, 5}) {
    run_plan<double>({memory, disk}, {.epochs = 2, .validation_rows = 4, .width = width});
  }
  memory.store().save(folder / "saved");
  CHECK(disk.store().bytes() == 0);
  CHECK(same_batches(disk.store(), memory.store()));
  CHECK(same_batches(tt::Store<double>::load(folder / "streamed"), memory.store()));
  CHECK(same_batches(tt::Store<double>::load(folder / "saved"), memory.store()));
  CHECK_THAT(load_error(folder / "saved"), Says("float64", "Store<double>"));
}

TEST_CASE("A capture in version 1 of the format opens") {
  tt::Collector expected({.tensors = {"*"}, .validation = true});
  run_plan({expected}, {.epochs = 2, .validation_rows = 2});
  run_plan({expected}, {.rows = 1, .width = 5});
  CHECK(same_batches(tt::Store<>::load(support::fixture("compatibility/release_0_1_0/capture")),
                     expected.store()));
}

TEST_CASE("A reader sees each batch as soon as it is captured, and keeps what it saw") {
  const support::ScratchFolder folder;
  tt::Collector collector({.directory = folder / "capture"});
  std::vector<tt::Store<>> seen;
  run_plan({collector, tt::on_batch_end([&](const auto&) {
              seen.push_back(tt::Store<>::load(folder / "capture"));
            })});
  collector.clear();
  CHECK(tt::Store<>::load(folder / "capture").empty());
  run_plan({collector}, {.rows = 20});
  REQUIRE(seen.size() == 3);
  CHECK(seen[0].size() == 1);
  CHECK(tt::Tensor<>(seen[1].concat("y_true")) == tt::Tensor<>({6}, {6, 5, 4, 3, 2, 1}));
}

TEST_CASE("A capture is replaced only when that is asked for, or when it has no batches") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  run_plan({tt::Collector({.directory = path})}, {.epochs = 0});
  run_plan({tt::Collector({.directory = path})});
  CHECK_THAT(error_of([&] { run_plan({tt::Collector({.directory = path})}); }),
             Says(path.string(), "already holds", "overwrite"));
  CHECK_THAT(error_of([&] { tt::Store<>().save(path); }), Says("already holds"));
  CHECK(tt::Store<>::load(path).size() == 3);
  run_plan({tt::Collector({.directory = path, .overwrite = true})}, {.rows = 1});
  CHECK(tt::Store<>::load(path).size() == 1);
}

TEST_CASE("Files that only share a name with a capture's are left alone") {
  for (const char* file : files) {
    const support::ScratchFolder folder;
    const fs::path path = folder.write(file, "mine");
    CHECK_THROWS_AS(tt::Store<>().save(path.parent_path()), tt::Error);
    CHECK(support::read_file(path) == "mine");
  }
}

TEST_CASE("A capture has one writer at a time") {
  const support::ScratchFolder folder;
  tt::Collector first({.directory = folder / "capture"});
  tt::Collector second({.directory = folder / "capture", .overwrite = true});
  run_plan({first});
  CHECK_THAT(error_of([&] { run_plan({first, second}); }), Says("another collector or process"));
  run_plan({second});
  CHECK_THAT(error_of([&] { run_plan({first}); }), Says("has changed"));
}

TEST_CASE("Names stay text in a capture") {
  const support::ScratchFolder folder;
  const std::string name = "probe/../../\"a\\b\"\n\xC3\xA9";
  tt::Collector collector({.tensors = {"probe"}, .directory = folder / "capture"});
  tt::Hooks hooks({collector}, {.batches_only = true});
  hooks.begin_batch({{name, std::vector{7}}});
  hooks.loss(0);
  hooks.end_batch();
  CHECK(tt::Store<>::load(folder / "capture")[0][name][0] == 7);
  CHECK(std::distance(fs::recursive_directory_iterator(folder / ""), {}) == 9);
}

TEST_CASE("A missing, truncated or damaged capture is an error with its path") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  CHECK_THAT(load_error(path), Says(path.string(), "does not exist"));
  CHECK_THAT(error_of([&] { tt::Store<>().save(path / "below"); }), Says("does not exist"));
  run_plan({tt::Collector({.directory = path})});

  for (const std::string file : files) {
    const std::string bytes = support::read_file(path / file);
    folder.write(path / file, bytes.substr(0, bytes.size() - 3));
    CHECK_THAT(load_error(path), Says((path / file).string()));
    fs::remove(path / file);
    CHECK_THAT(load_error(path), Says((path / file).string(), "no such file"));
    folder.write(path / file, bytes);
  }

  const xt::xarray<tt::Index> batches = tt::read_npy<tt::Index>(path / "batches.npy").xarray();
  for (const int column : {0, 4, 5, 6, 7, 8, 9}) {
    xt::xarray<tt::Index> damaged = batches;
    damaged(1, column) = GENERATE(tt::Index{-1}, std::numeric_limits<tt::Index>::max());
    tt::write_npy(path / "batches.npy", damaged);
    CHECK_THAT(load_error(path), Says(path.string(), "damaged"));
  }

  folder.write(path / "manifest.json", R"({"format": "traintap capture", "version": 2})");
  CHECK_THAT(load_error(path), Says("manifest.json", "version 2", "newer"));
}

#ifndef _WIN32
TEST_CASE("A second process cannot write a capture that is being written") {
  const support::ScratchFolder folder;
  const tt::CollectorOptions<> options{.directory = folder / "capture", .overwrite = true};
  int status = -1;
  auto intrude = tt::on_batch_end([&](const auto& e) {
    if (e.step() != 1) return;
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) {
      const std::string error = error_of([&] { run_plan({tt::Collector(options)}); });
      ::_exit(Says("another collector or process").match(error) ? 0 : 1);
    }
    ::waitpid(child, &status, 0);
  });
  tt::Collector in_memory;
  run_plan({tt::Collector(options), intrude, in_memory});
  CHECK(status == 0);
  CHECK(same_batches(tt::Store<>::load(folder / "capture"), in_memory.store()));
}

/// The error of `action` while no file may grow beyond `bytes`.
template <class Action>
std::string error_with_file_limit(rlim_t bytes, Action action) {
  rlimit original{};
  ::getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{bytes, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  std::string error = error_of(action);
  ::setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  return error;
}

TEST_CASE("When a write fails, the capture keeps its whole batches and can go on") {
  const support::ScratchFolder folder;
  tt::Collector collector({.directory = folder / "capture"});
  const std::string error =
      error_with_file_limit(10'000, [&] { run_plan({collector}, {.rows = 30, .width = 300}); });
  CHECK_THAT(error, Says("cannot write", "values.npy"));
  CHECK(tt::Store<>::load(folder / "capture").size() == 2);
  run_plan({collector});
  CHECK(tt::Store<>::load(folder / "capture")[4]["x"] == tt::Tensor<>({1, 2}, {0, 1}));
}

TEST_CASE("A batch whose record cannot be written leaves nothing in the other tables") {
  const support::ScratchFolder folder;
  tt::Collector collector({.tensors = {"y_true"}, .directory = folder / "capture"});
  // After its header of 128 bytes, batches.npy has room for ten records of 80. It fills up first.
  const std::string error =
      error_with_file_limit(1000, [&] { run_plan({collector}, {.rows = 20, .batch_size = 1}); });
  CHECK_THAT(error, Says("cannot write", "batches.npy"));
  run_plan({collector}, {.rows = 2});
  const tt::Tensor<> expected({12}, {19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 1, 0});
  CHECK(tt::Tensor<>(tt::Store<>::load(folder / "capture").concat("y_true")) == expected);
  CHECK(tt::read_npy<float>(folder / "capture/values.npy") == expected);
}
#endif

TEST_CASE("A resumed capture is byte for byte an unbroken one, and no file ever shrinks") {
  const support::ScratchFolder folder;
  const tt::Index saved_at = GENERATE(0, 2, 3, 6);
  tt::Collector unbroken({.directory = folder / "unbroken"});
  run_steps(unbroken, 0, 8);
  tt::State state;
  {
    tt::Collector killed({.directory = folder / "resumed"});
    run_steps(killed, 0, saved_at);
    killed.save_state(state);
    run_steps(killed, saved_at, 6);
  }
  const auto size = fs::file_size(folder / "resumed/values.npy");
  tt::Collector resumed({.directory = folder / "resumed"});
  resumed.load_state(state);
  CHECK(tt::Store<>::load(folder / "resumed").size() == saved_at);
  CHECK(fs::file_size(folder / "resumed/values.npy") == size);
  run_steps(resumed, saved_at, 8);
  for (const std::string file : files) {
    if (file == "manifest.json") continue;
    CHECK(support::read_file(folder / "resumed" / file) ==
          support::read_file(folder / "unbroken" / file));
  }
}

TEST_CASE("Resuming needs the run's own capture, whole, but a new directory starts afresh") {
  const support::ScratchFolder folder;
  const auto resume = [&](const char* name, const tt::State& state) {
    tt::Collector collector({.directory = folder / name});
    collector.load_state(state);
    return collector.store().size();
  };
  tt::State state;
  {
    tt::Collector collector({.directory = folder / "capture"});
    run_steps(collector, 0, 4);
    collector.save_state(state);
  }
  fs::rename(folder / "capture", folder / "moved");
  CHECK(resume("moved", state) == 4);
  CHECK(resume("new", state) == 0);
  CHECK_THAT(error_of([&] { resume("capture", state); }), Says("manifest.json"));
  run_plan({tt::Collector({.directory = folder / "capture"})});
  CHECK_THAT(error_of([&] { resume("capture", state); }), Says("but the run wrote"));
  fs::resize_file(folder / "moved/batches.npy", 300);
  CHECK_THAT(error_of([&] { resume("moved", state); }), Says("truncated"));
}

TEST_CASE("A collector in memory that resumes has no step twice") {
  tt::Collector unbroken;
  run_steps(unbroken, 0, 6);
  const tt::Index saved_at = GENERATE(0, 3);
  tt::Collector collector;
  tt::State state;
  run_steps(collector, 0, saved_at);
  collector.save_state(state);
  run_steps(collector, saved_at, 5);
  collector.load_state(state);
  run_steps(collector, saved_at, 6);
  CHECK(same_batches(collector.store(), unbroken.store()));
}

}  // namespace directory_test
