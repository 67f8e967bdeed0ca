// Damages a sound recording as the input says, then rewinds, compares and continues it. Anything
// but the true past or a traintap::Error is a finding. Half of the inputs get their checksums
// repaired, so that the damage reaches the code behind those; then any answer will do.

#include <traintap/detail/replay/recording_writer.hpp>

#include <array>
#include <cstring>
#include <fstream>
#include <iterator>

#include "support/fuzzing.hpp"
#include "support/stored_recording.hpp"

namespace {

namespace fs = std::filesystem;

constexpr std::array names{"steps-0.bin", "steps-3.bin", "keyframe-0.safetensors",
                           "keyframe-3.safetensors", "recording.safetensors"};
using Files = std::array<std::string, names.size()>;

struct Original {
  fs::path root = fs::temp_directory_path() / ("traintap-" + tt::detail::new_capture_id());
  fs::path sound = root / "sound";
  fs::path damaged = root / "damaged";
  Files files;
  std::uint64_t id = 0;

  Original() {
    fs::create_directory(root);
    stored_recording::Run().fit(sound, true);
    id = tt::detail::RecordingReader<>(sound).id();
    for (std::size_t i = 0; i < names.size(); ++i) {
      std::ifstream file(sound / names[i], std::ios::binary);
      files[i].assign(std::istreambuf_iterator<char>(file), {});
    }
  }
  Original(const Original&) = delete;
  Original& operator=(const Original&) = delete;
  ~Original() { fs::remove_all(root); }
};

using fuzzing::answer_or_refuse;

void repair_log(std::string& log, std::uint64_t id, tt::Index step) {
  tt::detail::StepRecord record;
  for (std::size_t at = 0; at + sizeof record <= log.size();
       at += sizeof record + record.attached_bytes) {
    std::memcpy(&record, &log[at], sizeof record);
    const std::string attachment = log.substr(at + sizeof record, record.attached_bytes);
    record.checksum = tt::detail::record_checksum(record, attachment, id, step++);
    std::memcpy(&log[at], &record, sizeof record);
  }
}

void write(const Original& original, Files files, bool repaired) {
  if (repaired) repair_log(files[0], original.id, 0);
  if (repaired) repair_log(files[1], original.id, 3);
  fs::remove_all(original.damaged);
  fs::create_directory(original.damaged);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const fs::path path = original.damaged / names[i];
    std::ofstream(path, std::ios::binary) << files[i];
    if (!repaired || i < 2 || files[i] == original.files[i]) continue;
    answer_or_refuse([&] {
      tt::detail::write_with_checksums(path, tt::detail::read_safetensors(path),
                                       tt::detail::Sync::later);
    });
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Original original;
  const bool repaired = size % 2 == 1;
  write(original, fuzzing::edited(original.files, fuzzing::as_text(data, size)), repaired);

  stored_recording::Run run;
  const std::array<double, 6> predictions{16, 12, 12, 12, 16, 12};
  for (const tt::Index step : {2, 5}) {
    answer_or_refuse([&] {
      const tt::Snapshot<double> past = tt::rewind(run.trainer, run.data, original.damaged, step);
      fuzzing::require(repaired || past["y_pred"][0] == predictions[step], "the past is true");
    });
  }
  answer_or_refuse([&] { tt::first_difference(original.damaged, original.sound); });
  answer_or_refuse(
      [&] { tt::first_difference(run.trainer, run.data, original.sound, original.damaged); });
  fuzzing::require(run.trainer.step() == 0 && run.model.weight("line/kernel") == run.kernel_of(1),
                   "the Trainer stays as it was");
  answer_or_refuse(
      [&] { tt::detail::RecordingWriter<>(original.damaged, 1 << 20).reopen(original.id, 4); });
  return 0;
}
