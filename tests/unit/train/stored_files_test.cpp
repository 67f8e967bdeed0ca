#include <traintap/detail/formats/safetensors.hpp>

#include <fstream>

#include "support/training.hpp"

namespace stored_files_test {

using namespace std::string_literals;
using support::all_weights;

/// A finished run of one step, which has written each kind of file.
struct Written {
  Written() {
    auto save = tt::on_gradients([&](const auto& e) { e.save_step(folder / "step"); });
    trainer.fit(data, {.callbacks = {save, tt::BestWeights(folder / "best", {.monitor = "loss"})},
                       .verbose = false,
                       .checkpoint = {.path = folder / "checkpoint"}});
    model.save_weights(folder / "weights");
  }

  void resume(const std::filesystem::path& path) {
    trainer.fit(
        data, {.verbose = false, .checkpoint = {.path = path, .resume = true, .read_only = true}});
  }

  /// Flips one bit of every `stride`th byte in turn, and returns the places at which `open` accepts
  /// the file.
  template <class Open>
  std::vector<std::size_t> accepted_flips(const std::string& name, Open open,
                                          std::size_t stride = 1) {
    const std::string bytes = support::read_file(folder / name);
    const auto path = folder.write("flipped", bytes);
    open(path);
    std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
    std::vector<std::size_t> accepted;
    for (std::size_t at = 0; at < bytes.size(); at += stride) {
      const auto place = static_cast<std::streamoff>(at);
      file.seekp(place).put(static_cast<char>(bytes[at] ^ (1 << at % 8))).flush();
      try {
        open(path);
        accepted.push_back(at);
      } catch (const tt::Error& error) {
        CHECK_THAT(error.what(), Says("flipped"));
      }
      file.seekp(place).put(bytes[at]);
    }
    return accepted;
  }

  support::ScratchFolder folder;
  tt::Dataset<> data{tt::Tensor<>({2, 1}, {1, 2}), tt::Tensor<>({2, 1}, {3, 5})};
  tt::Model<> model = support::line_model<float>(0.5);
  tt::Trainer<> trainer{model, tt::MeanSquaredError(), tt::SGD()};
};

TEST_CASE_METHOD(Written, "a flipped bit in any byte of a stored file is refused") {
  const std::vector<std::size_t> none;
  const auto load = [&](const auto& path) { model.load_weights(path); };
  CHECK(accepted_flips("weights", load) == none);
  CHECK(accepted_flips("best", load, 7) == none);
  CHECK(accepted_flips("checkpoint", load, 31) == none);
  CHECK(accepted_flips("checkpoint", [&](const auto& path) { resume(path); }) == none);
  CHECK(accepted_flips("step", [&](const auto& path) { trainer.replay(path); }) == none);
}

TEST_CASE_METHOD(Written, "load_weights refuses a checkpoint of 0.1.0 with a flipped number") {
  std::string bytes = support::read_file(
      support::fixture("compatibility/release_0_1_0/training/checkpoint.safetensors"));
  bytes.back() ^= 0x40;
  CHECK_THAT(error_of([&] { model.load_weights(folder.write("old", bytes)); }),
             Says("old", "damaged", "checksum"));
}

TEST_CASE_METHOD(Written, "an edited file loads once its checksum is removed, as the error says") {
  const auto path = folder / "weights";
  const std::string name = model.weights()[0]->name();
  const tt::Tensor<> edited({1, 1}, {7});
  tt::State state = tt::detail::read_safetensors(path);
  state.set(name, edited);
  tt::detail::write_safetensors(path, state);
  const auto before = all_weights(model);
  CHECK_THAT(error_of([&] { model.load_weights(path); }), Says("remove \"traintap.checksum\""));
  CHECK(all_weights(model) == before);

  tt::State without;
  without.set("traintap.entries_checksum", state.text("traintap.entries_checksum"));
  for (const auto* weight : model.weights()) {
    without.set(weight->name(), state.tensor<float>(weight->name()));
  }
  tt::detail::write_safetensors(path, without);
  model.load_weights(path);
  CHECK(model.weights()[0]->value() == edited);
}

TEST_CASE_METHOD(Written, "a file of another format is named, with what to do") {
  const std::string zip = "PK\3\4\x14"s + std::string(25, '\0');
  const std::array<std::string, 3> cases[] = {
      {zip + "metadata.json", "Keras model", "from_keras.py"},
      {"\x89HDF\r\n\x1A\n", "HDF5", "from_keras.py"},
      {zip + "model/data.pkl", "PyTorch", "save_file"},
      {zip + "arr_0.npy", ".npz", "save_file"},
      {"\x80\2\x8A\nl\xFC\x9C\x46", "old PyTorch", "save_file"},
      {"\x80\4\x95\x9A\0\0\0\0"s, "pickle", "save_file"},
      {"\x93NUMPY\1\0"s, ".npy", "save_file"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS", "git lfs pull"}};
  for (const auto& [bytes, format, advice] : cases) {
    const auto path = folder.write("other", bytes);
    CHECK_THAT(error_of([&] { model.load_weights(path); }), Says("other", format, advice));
    CHECK_THAT(error_of([&] { resume(path); }), Says("other", format, advice));
    CHECK_THAT(error_of([&] { trainer.replay(path); }), Says("other", format, advice));
  }
}

TEST_CASE("a header whose length begins like a pickle is read") {
  const support::ScratchFolder folder;
  const auto path = folder.write("a", "\x80\2\0\0\0\0\0\0{}"s + std::string(638, ' '));
  CHECK(tt::detail::read_safetensors(path).empty());
}

TEST_CASE("a checkpoint of 2,300 layers is written and read") {
  const support::ScratchFolder folder;
  tt::Model<> model;
  model.input({1});
  for (int i = 0; i < 2300; ++i) model.add(tt::Dense(1));
  const tt::Tensor<> x({1, 1}, {1});
  tt::Trainer(model, tt::MeanSquaredError(), tt::Adam())
      .fit(tt::Dataset<>(x, x), {.verbose = false, .checkpoint = {.path = folder / "run"}});
  CHECK(tt::detail::read_safetensors(folder / "run").names().size() > 20'000);
  const auto trained = all_weights(model);
  model.weights().back()->assign(tt::Tensor<>({1}, {9}));
  model.load_weights(folder / "run");
  CHECK((all_weights(model) == trained));
}

}  // namespace stored_files_test
