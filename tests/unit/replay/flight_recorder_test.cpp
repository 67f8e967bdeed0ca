#include <traintap/detail/replay/thinning.hpp>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/recorded_run.hpp"
#include "support/thread_ranks.hpp"

namespace flight_recorder_test {

namespace fs = std::filesystem;
using support::SmallRun;
using support::unlike;

struct Scratch {
  support::ScratchFolder folder;
  fs::path path = folder / "run";
  SmallRun<> run;
  tt::Collector<> live = support::collector_of_all();

  bool has_keyframe(tt::Index step) const {
    return fs::exists(path / ("keyframe-" + std::to_string(step) + ".safetensors"));
  }
  std::string rewinds(tt::Index step) { return unlike(run.rewind(path, step), live.store()[step]); }
  std::string error_at(tt::Index step) {
    return error_of([&] { run.rewind(path, step); });
  }
};

/// The number after "Set it to".
tt::Index advised_bytes(const std::string& error) {
  REQUIRE_THAT(error, Says("max_bytes", "Set it to "));
  return std::stoll(error.substr(error.find("Set it to ") + 10));
}

TEST_CASE_METHOD(Scratch, "A full recording thins out old keyframes and keeps every step") {
  constexpr tt::Index budget = 80'000;
  auto watch = tt::on_batch_begin([&](const auto&) { REQUIRE(support::bytes_in(path) <= budget); });
  run.fit(30, {tt::FlightRecorder({.directory = path, .max_bytes = budget, .keyframe_every = 2}),
               watch, live});
  int early = 0;
  int late = 0;
  for (tt::Index step = 0; step < 150; ++step) (step < 75 ? early : late) += has_keyframe(step);
  CHECK(early >= 2);
  CHECK(late > early);
  CHECK(support::bytes_in(path) > budget * 3 / 4);
  for (tt::Index step = 0; step < 150; step += 7) CHECK(rewinds(step) == "nothing");
}

TEST_CASE_METHOD(Scratch, "A recording whose steps alone are too large drops the oldest") {
  constexpr tt::Index budget = 30'000;
  auto watch = tt::on_batch_begin([&](const auto&) { REQUIRE(support::bytes_in(path) <= budget); });
  run.fit(30, {tt::FlightRecorder({.directory = path, .max_bytes = budget, .store_batches = true}),
               watch, live});
  CHECK_THAT(error_at(0), Says("no step 0", "to 149", "max_bytes"));
  for (tt::Index step = 135; step < 150; ++step) CHECK(rewinds(step) == "nothing");
}

TEST_CASE("A budget that is too small is refused with one that is enough") {
  const support::ScratchFolder folder;
  const auto error_with = [&](tt::Index max_bytes) {
    return error_of([&] {
      SmallRun<>().fit(
          4, {tt::FlightRecorder(
                 {.directory = folder / "run", .max_bytes = max_bytes, .keyframe_every = 3})});
    });
  };
  CHECK(error_with(advised_bytes(error_with(100))) == "(nothing was thrown)");
  CHECK(SmallRun<>().rewind(folder / "run", 19).step() == 19);
}

TEST_CASE_METHOD(Scratch,
                 "Another run's recording is replaced only with overwrite, at the first step") {
  tt::FlightRecorder recorder({.directory = path});
  run.fit(1, {recorder, live});
  CHECK_THAT(error_of([&] { SmallRun<>().fit(1, {recorder}); }), Says("another run", "overwrite"));
  SmallRun<> other(2);
  other.fit(1, {tt::FlightRecorder({.directory = folder / "its own"})});
  CHECK_THAT(error_of([&] { other.fit(1, {tt::FlightRecorder({.directory = path})}); }),
             Says("another run"));
  other.fit(0, {tt::FlightRecorder({.directory = path, .overwrite = true})});
  CHECK(rewinds(4) == "nothing");

  const auto notes = folder.write("run/keyframe-notes.txt", "mine");
  other.fit(1, {tt::FlightRecorder({.directory = path, .overwrite = true})});
  CHECK(other.rewind(path, 9).epoch() == 1);
  CHECK_THAT(error_at(4), Says("from 5 to 9", "before the recorder"));
  CHECK(support::read_file(notes) == "mine");
}

TEST_CASE_METHOD(Scratch, "A recorder goes on after steps that it did not see, and after a throw") {
  tt::FlightRecorder recorder({.directory = path});
  run.fit(1, {recorder, live});
  run.trainer.evaluate(run.data, {.callbacks = {recorder}, .verbose = false});
  run.fit(1, {live});
  auto fail = tt::on_gradients([](const auto& e) {
    if (e.step() == 12) throw tt::Error("no");
  });
  CHECK_THAT(error_of([&] { run.fit(1, {recorder, fail}); }), Says("no"));
  CHECK(run.rewind(path, 12).outcome() == tt::Outcome::failed);
  run.fit(1, {recorder, live});
  CHECK_THAT(error_at(7), Says("no step 7", "without the recorder"));
  CHECK(rewinds(4) == "nothing");
  CHECK(unlike(run.rewind(path, 12), live.store()[10]) == "nothing");
}

TEST_CASE_METHOD(Scratch,
                 "A later fit of the Trainer adds to its recording, whatever came between") {
  for (const bool overwrite : {false, false, true}) {
    run.fit(1, {tt::FlightRecorder({.directory = path, .overwrite = overwrite}), live});
    run.model.set_weight("out/bias", tt::Tensor<>({2}, {1, 2}));
  }
  for (const tt::Index step : {0, 5, 14}) CHECK(rewinds(step) == "nothing");
}

TEST_CASE_METHOD(Scratch, "A run resumes although the steps after its checkpoint are torn") {
  const tt::CheckpointOptions checkpoint{.path = folder / "checkpoint", .resume = true};
  const tt::FlightRecorderOptions options{.directory = path};
  auto fail = tt::on_batch_begin([](const auto& e) {
    if (e.step() == 8) throw tt::Error("power cut");
  });
  CHECK_THAT(error_of([&] {
               SmallRun<>().fit(2, {tt::FlightRecorder(options), fail}, checkpoint);
             }),
             Says("power cut"));
  folder.write("run/steps-0.bin", support::read_file(path / "steps-0.bin").substr(0, 6 * 64 + 20));
  SmallRun<>().fit(2, {tt::FlightRecorder(options)}, checkpoint);
  run.fit(2, {live});
  for (const tt::Index step : {4, 6, 9}) CHECK(rewinds(step) == "nothing");
}

TEST_CASE_METHOD(Scratch, "A run that the recorder cannot replay is refused") {
  tt::FlightRecorder recorder({.directory = path});
  CHECK_THAT(error_of([&] { run.trainer.train_on_batch(run.data, {.callbacks = {recorder}}); }),
             Says("only Trainer::fit", "Collector"));
  CHECK_THAT(error_of([&] { tt::Hooks({recorder}).begin_epoch(); }), Says("only Trainer::fit"));
  CHECK_THAT(error_of([&] { run.fit(1, {recorder, recorder}); }), Says("only one"));
  CHECK_THAT(error_of([] { tt::FlightRecorder(tt::FlightRecorderOptions{}); }),
             Says("no directory"));
  CHECK_THAT(error_of([&] { tt::FlightRecorder({.directory = path, .keyframe_every = 0}); }),
             Says("keyframe_every"));
  CHECK(run.trainer.step() == 0);

  const auto errors = support::on_thread_ranks(2, [&](tt::Communicator& ranks) {
    SmallRun<> own;
    own.trainer.fit(own.data, {.callbacks = {tt::FlightRecorder({.directory = path})},
                               .verbose = false,
                               .communicator = ranks});
  });
  for (const std::string& error : errors) CHECK_THAT(error, Says("several ranks"));
}

TEST_CASE_METHOD(Scratch,
                 "A recording has one writer, and each step can be read once it has ended") {
  auto look = tt::on_batch_begin([&](const auto& e) {
    if (e.step() == 0) return;
    CHECK(unlike(SmallRun<>().rewind(path, e.step() - 1), live.store()[e.step() - 1]) == "nothing");
    CHECK_THAT(error_of([&] {
                 SmallRun<>().fit(1, {tt::FlightRecorder({.directory = path, .overwrite = true})});
               }),
               Says("another recorder"));
  });
  run.fit(1, {tt::FlightRecorder({.directory = path, .keyframe_every = 3}), look, live});
}

TEST_CASE_METHOD(Scratch, "Another thread can rewind while keyframes are thinned out",
                 "[threads]") {
  std::atomic<tt::Index> ended = 0;
  std::string error;
  std::thread reader([&] {
    SmallRun<> own;
    while (ended == 0) std::this_thread::yield();
    error = error_of([&] {
      for (tt::Index step = ended; step < 200; step = ended) own.rewind(path, step - 1);
    });
  });
  auto tell = tt::on_batch_begin([&](const auto& e) { ended = e.step(); });
  run.fit(40, {tt::FlightRecorder({.directory = path, .max_bytes = 70'000, .keyframe_every = 1}),
               tell});
  ended = 200;
  reader.join();
  CHECK(error == "(nothing was thrown)");
}

TEST_CASE_METHOD(Scratch, "A changed byte of a recording gives an error that names its file") {
  run.fit(1, {tt::FlightRecorder({.directory = path, .keyframe_every = 3, .store_batches = true}),
              live});
  for (const std::string name :
       {"recording.safetensors", "keyframe-3.safetensors", "steps-3.bin"}) {
    const std::string sound = support::read_file(path / name);
    for (std::size_t i = 0; i < 40; ++i) {
      std::string bytes = sound;
      bytes[i * (sound.size() - 1) / 39] ^= 4;
      folder.write("run/" + name, bytes);
      CHECK_THAT(error_at(4), Says(name));
    }
    folder.write("run/" + name, sound);
  }
}

TEST_CASE_METHOD(Scratch, "A damaged keyframe can be removed, unless a fit begins with it") {
  tt::FlightRecorder recorder({.directory = path, .keyframe_every = 3});
  run.fit(1, {recorder, live});
  run.fit(1, {recorder, live});
  folder.write(path / "keyframe-3.safetensors",
               support::read_file(path / "keyframe-0.safetensors"));
  CHECK_THAT(error_at(4), Says("keyframe-3", "remove it"));
  fs::remove(path / "keyframe-3.safetensors");
  CHECK(rewinds(4) == "nothing");
  fs::remove(path / "keyframe-5.safetensors");
  CHECK_THAT(error_at(6), Says("keyframe-5", "missing"));
}

struct TestClock {
  using time_point = std::chrono::time_point<TestClock, std::chrono::duration<double>>;
  static inline double seconds = 0;
  static time_point now() { return time_point(std::chrono::duration<double>(seconds)); }
};

/// The steps between the last two of ten keyframes.
tt::Index spacing_for(double step_seconds, double keyframe_seconds) {
  tt::detail::KeyframeSpacing<TestClock> spacing(std::nullopt);
  tt::Index step = 0;
  tt::Index last = 0;
  for (int keyframes = 0; keyframes < 10; ++keyframes) {
    spacing.measure(last = step, [&] { TestClock::seconds += keyframe_seconds; });
    for (; !spacing.is_due(step); ++step) TestClock::seconds += step_seconds;
  }
  return step - last;
}

TEST_CASE("Keyframes are spaced by what they and the steps cost") {
  CHECK(spacing_for(0x1p-10, 0x1p-10) == 450);
  CHECK(spacing_for(0x1p-10, 0x1p-6) == 800);
  CHECK(spacing_for(1, 0x1p-6) == 10);
  CHECK(spacing_for(0x1p-16, 0x1p-16) == 6554);
}

}  // namespace flight_recorder_test
