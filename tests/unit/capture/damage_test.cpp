#include <traintap/detail/capture/manifest.hpp>

#include <atomic>
#include <fstream>
#include <thread>

#include "support/capture_loop.hpp"
#include "support/testing.hpp"

namespace capture_damage_test {

namespace fs = std::filesystem;
using support::run_plan;
using support::same_batches;

void flip(const fs::path& file, std::size_t place, std::size_t bit) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = stream.seekg(static_cast<std::streamoff>(place)).get();
  stream.seekp(static_cast<std::streamoff>(place)).put(static_cast<char>(byte ^ (1 << bit)));
}

/// Whether the capture can be read, and gives other batches than `expected`.
bool reads_changed(const fs::path& path, const tt::Store<>& expected) {
  try {
    const auto store = tt::Store<>::load(path);
    return store.dropped() != expected.dropped() || !same_batches(store, expected);
  } catch (const tt::Error&) {
    return false;
  }
}

TEST_CASE("A flipped bit in any byte of a capture is refused or changes nothing") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  tt::Collector memory({.tensors = {"x", "y_true"}});
  run_plan({memory, tt::Collector({.tensors = {"x", "y_true"}, .directory = path})}, {.rows = 4});
  const std::size_t count_at = support::read_file(path / "batches.npy").find("(2,") + 1;
  std::vector<std::string> unnoticed;
  for (const std::string file : {"manifest.json", "batches.npy", "tensors.npy", "row_ids.npy",
                                 "losses.npy", "checksums.npy", "values.npy"}) {
    const std::size_t size = support::read_file(path / file).size();
    for (std::size_t place = 0; place < size; ++place) {
      // Byte 8 is the length of a header. Each of its bits moves the numbers by another distance.
      for (std::size_t bit = 0; bit < 8; ++bit) {
        if (place != 8 && place != count_at && bit != place % 5) continue;
        flip(path / file, place, bit);
        if (reads_changed(path, memory.store())) unnoticed.push_back(file + std::to_string(place));
        flip(path / file, place, bit);
      }
    }
  }
  CAPTURE(unnoticed);
  CHECK(unnoticed.empty());
  CHECK(same_batches(tt::Store<>::load(path), memory.store()));
}

TEST_CASE("A lowered count of batches is refused") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  run_plan({tt::Collector({.directory = path})});
  flip(path / "batches.npy", support::read_file(path / "batches.npy").find("(3,") + 1, 0);
  CHECK_THAT(error_of([&] { tt::Store<>::load(path); }), Says("batches.npy", "missing"));
}

TEST_CASE("A capture opens whichever header its writer was killed before") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  tt::Collector collector({.directory = path});
  run_plan({collector});
  fs::copy(path, folder / "earlier");
  run_plan({collector});
  // A resume takes the counts back in this order, and a new batch raises them in the reverse.
  for (const std::string file :
       {"checksums.npy", "batches.npy", "losses.npy", "tensors.npy", "row_ids.npy", "values.npy"}) {
    folder.write(path / file, support::read_file(folder / "earlier" / file).substr(0, 128) +
                                  support::read_file(path / file).substr(128));
    CHECK(tt::Store<>::load(path).concat("y_true").size() == (file == "checksums.npy" ? 14 : 7));
  }
}

TEST_CASE("A changed value fails each query of its tensor, and no other") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  tt::Collector memory({.tensors = {"x", "y_true"}});
  run_plan({memory}, {.rows = 3});
  memory.store().save(path);
  flip(path / "values.npy", 128, 0);
  const auto store = tt::Store<>::load(path);
  CHECK(tt::Tensor<>(store.concat("y_true")) == tt::Tensor<>({3}, {2, 1, 0}));
  const auto damaged = Says("values.npy", "damaged");
  CHECK_THAT(error_of([&] { store.concat("x"); }), damaged);
  CHECK_THAT(error_of([&] { store.by_row("x"); }), damaged);
  CHECK_THAT(error_of([&] { store.row_history("x", 2); }), damaged);
  CHECK_THAT(error_of([&] { store.save(folder / "copy"); }), damaged);
}

TEST_CASE("Batches with different numbers of tensors find their checksums") {
  const support::ScratchFolder folder;
  tt::Collector memory({.tensors = {"probe"}});
  tt::Collector disk({.tensors = {"probe"}, .directory = folder / "capture"});
  tt::Hooks hooks({memory, disk}, {.batches_only = true});
  for (int step = 0; step < 8; ++step) {
    if (step % 3 == 0) {
      hooks.begin_batch({{"probe/a", std::vector{step}}, {"probe/b", std::vector{-step}}});
    } else {
      hooks.begin_batch({{"probe/a", std::vector{step}}});
    }
    hooks.loss(0);
    hooks.end_batch();
  }
  CHECK(disk.store()[6]["probe/b"][0] == -6);
  CHECK(same_batches(disk.store(), memory.store()));
  CHECK(same_batches(tt::Store<>::load(folder / "capture"), memory.store()));
}

TEST_CASE("A long capture is checked to its last row id") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  run_plan({tt::Collector({.directory = path})},
           {.rows = 11'000, .batch_size = GENERATE(700, 5000)});
  CHECK(tt::Store<>::load(path).row_ids().size() == 11'000);
  flip(path / "row_ids.npy", fs::file_size(path / "row_ids.npy") - 8, 0);
  CHECK_THAT(error_of([&] { tt::Store<>::load(path); }), Says("damaged", "row_ids.npy"));
}

TEST_CASE("The checksums that an earlier build wrote still match") {
  tt::Collector expected;
  run_plan({expected});
  const fs::path path = support::fixture("compatibility/release_0_2_0/capture");
  CHECK(same_batches(tt::Store<>::load(path), expected.store()));
}

TEST_CASE("A capture without checksums gains them when it is resumed") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  const fs::path original = support::fixture("compatibility/release_0_1_0/capture");
  fs::copy(original, path);
  // When traintap 0.1.0 continues a newer capture, it leaves outdated checksums behind.
  if (GENERATE(false, true)) {
    fs::copy(support::fixture("compatibility/release_0_2_0/capture/checksums.npy"), path);
  }
  const auto manifest = tt::detail::Manifest::read(path);
  tt::State state;
  state.set("id", manifest.id);
  state.set("records", tt::Index{4});
  state.set("names", std::ssize(manifest.names));
  state.set("directory", path.string());
  tt::Collector collector({.directory = path});
  collector.load_state(state);
  run_plan({collector}, {.rows = 2});

  const auto store = tt::Store<>::load(path);
  REQUIRE(store.size() == 5);
  CHECK(store[0]["y_true"] == tt::Tensor<>({3}, {6, 5, 4}));
  CHECK(store[4]["y_true"] == tt::Tensor<>({2}, {1, 0}));
  flip(path / "values.npy", 128, 0);
  CHECK_THAT(error_of([&] { store[0]; }), Says("damaged", "values.npy"));
  flip(path / "losses.npy", 128, 0);
  CHECK_THAT(error_of([&] { tt::Store<>::load(path); }), Says("damaged", "losses.npy"));
}

TEST_CASE("A capture whose replacement has stopped halfway says to try again") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  const tt::CollectorOptions<> options{.directory = path, .overwrite = true};
  run_plan({tt::Collector(options)});
  fs::create_directory(path / "row_ids.npy.partial");  // The new row_ids.npy cannot be written.
  CHECK_THROWS_AS(run_plan({tt::Collector(options)}), tt::Error);
  CHECK_THAT(error_of([&] { tt::Store<>::load(path); }), Says("try again", "overwrite"));
  fs::remove(path / "row_ids.npy.partial");
  run_plan({tt::Collector(options)});
  CHECK(tt::Store<>::load(path).size() == 3);
}

/// What is wrong with a capture in which "x" is as wide as each batch is long, or nothing.
std::string fault_in(const fs::path& path) {
  try {
    for (const tt::Snapshot<>& batch : tt::Store<>::load(path)) {
      const tt::Index rows = batch.row_ids().size();
      if (batch["x"].shape()[1] != rows || batch["x"][0] != 10.0F * batch["y_true"][0])
        return "a mix";
    }
  } catch (const tt::Error& error) {
    if (!Says("try again").match(error.what())) return error.what();
  }
  return "";
}

TEST_CASE("A reader gets the old capture, the new one or \"try again\" while it is replaced") {
  const support::ScratchFolder folder;
  const fs::path path = folder / "capture";
  const auto write = [&](tt::Index size) {
    tt::Collector collector({.directory = path, .overwrite = true});
    run_plan({collector}, {.rows = 3 * size, .batch_size = size, .width = size});
    if (size % 4 == 0) collector.clear();
  };
  write(1);
  std::atomic<bool> done = false;
  std::string fault;
  std::thread reader([&] {
    while (!done && fault.empty()) fault = fault_in(path);
  });
  for (tt::Index size = 2; size < 40; ++size) CHECK_NOTHROW(write(size));
  done = true;
  reader.join();
  INFO(fault);
  CHECK(fault.empty());
}

}  // namespace capture_damage_test
