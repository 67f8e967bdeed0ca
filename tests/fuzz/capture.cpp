// Damages a sound capture as the input says, then loads and queries it. Anything but an answer or a
// traintap::Error is a finding.
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include <traintap/detail/capture/manifest.hpp>
#include <traintap/detail/support/message.hpp>

#include "support/capture_loop.hpp"
#include "support/fuzzing.hpp"

namespace {

namespace fs = std::filesystem;

constexpr std::array names{"manifest.json", "batches.npy", "tensors.npy",  "row_ids.npy",
                           "losses.npy",    "values.npy",  "checksums.npy"};
using Files = std::array<std::string, names.size()>;

struct Original {
  fs::path folder = fs::temp_directory_path() / ("traintap-" + tt::detail::new_capture_id());
  Files files;

  Original() {
    support::run_plan({tt::Collector({.tensors = {"*"}, .validation = true, .directory = folder})},
                      {.rows = 4, .validation_rows = 1});
    for (std::size_t i = 0; i < names.size(); ++i) {
      std::ifstream file(folder / names[i], std::ios::binary);
      files[i].assign(std::istreambuf_iterator<char>(file), {});
    }
  }
  Original(const Original&) = delete;
  Original& operator=(const Original&) = delete;
  ~Original() { fs::remove_all(folder); }
};

using fuzzing::answer_or_refuse;

void query(const tt::Store<>& store) {
  for (const tt::Snapshot<>& snapshot : store) tt::detail::str_cat(snapshot);
  for (const std::string& name : store.names()) {
    answer_or_refuse([&] { store.concat(name); });
    answer_or_refuse([&] { store.stack(name, {.batch = 0}); });
    answer_or_refuse([&] { store.by_row(name, {.phase = tt::Phase::train}); });
    answer_or_refuse([&] { store.row_history(name, 0); });
  }
  store.row_ids();
  tt::Store<>::merge({store, store});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Original original;
  const Files files = fuzzing::edited(original.files, fuzzing::as_text(data, size));
  for (std::size_t i = 0; i < names.size(); ++i) {
    fs::remove(original.folder / names[i]);
    std::ofstream(original.folder / names[i], std::ios::binary) << files[i];
  }
  answer_or_refuse([&] { query(tt::Store<>::load(original.folder)); });
  return 0;
}
