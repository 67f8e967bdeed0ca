#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/replay/step_log.hpp"

namespace traintap::detail {

/// The names of a recording's files. A log begins with each step that was given a keyframe.
template <class = void>
struct RecordingFiles {
  std::filesystem::path directory;

  static constexpr std::string_view keyframe_prefix = "keyframe-";
  static constexpr std::string_view log_prefix = "steps-";

  std::filesystem::path manifest() const { return directory / "recording.safetensors"; }
  std::filesystem::path log(Index step) const {
    return directory / str_cat(log_prefix, step, ".bin");
  }
  std::filesystem::path keyframe(Index step) const {
    return directory / str_cat(keyframe_prefix, step, ".safetensors");
  }

  static bool exists(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
  }

  /// The steps of the files that are named `prefix`, a step and `suffix`, in rising order.
  std::vector<Index> steps_of(std::string_view prefix, std::string_view suffix) const {
    std::vector<Index> steps;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
      const std::string name = path_text(entry.path().filename());
      if (!name.starts_with(prefix)) continue;
      Index step = -1;
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), step);
      if (step >= 0 && step <= Index{1} << 60 && name == str_cat(prefix, step, suffix)) {
        steps.push_back(step);
      }
    }
    std::sort(steps.begin(), steps.end());
    return steps;
  }
  std::vector<Index> logs() const { return steps_of(log_prefix, ".bin"); }
  std::vector<Index> keyframes() const { return steps_of(keyframe_prefix, ".safetensors"); }
};

/// Reads a recording, which a run may still be writing.
template <class = void>
class RecordingReader {
 public:
  explicit RecordingReader(const std::filesystem::path& directory) : files_{directory} {
    if (!files_.exists(files_.manifest())) {
      fail_file("read", directory, "it holds no recording. Give the directory of a ",
                "FlightRecorder whose run has taken a step.");
    }
    const State manifest = read_safetensors(files_.manifest());
    with_path_in_errors(files_.manifest(), [&] {
      check_header(manifest, "recording");
      verify_checksums(manifest);
      id_ = static_cast<std::uint64_t>(manifest.integer("id"));
    });
    logs_ = files_.logs();
  }

  const RecordingFiles<>& files() const { return files_; }
  std::uint64_t id() const { return id_; }

  /// The oldest step that is recorded, and the step after the newest. They are equal if there are
  /// none. Steps between them are missing if the Trainer took them without the recorder.
  Index first_step() const { return logs_.empty() ? 0 : logs_.front(); }
  Index end_step() {
    for (std::size_t i = logs_.size(); i-- > 0;) {
      if (!log(i).empty()) return log(i).back().step + 1;
    }
    return first_step();
  }

  /// The oldest recorded step from `step` on, or null. It is valid until this object is next used.
  const RecordedStep* find_from(Index step) {
    for (std::size_t i = std::max<std::size_t>(logs_up_to(step), 1) - 1; i < logs_.size(); ++i) {
      const Index place = std::max<Index>(step, logs_[i]) - logs_[i];
      if (place < std::ssize(log(i))) return &log(i)[to_size(place)];
    }
    return nullptr;
  }

  /// As `find_from`, but null unless that very step is recorded.
  const RecordedStep* find(Index step) {
    const RecordedStep* found = find_from(step);
    return found != nullptr && found->step == step ? found : nullptr;
  }

  /// As `find`, but a step that is not recorded is an error.
  const RecordedStep& at(Index step) {
    if (const RecordedStep* found = find(step)) return *found;
    const Index end = end_step();
    if (end == first_step()) fail_file("read", files_.directory, "it has no steps yet.");
    const char* reason = "";
    if (step >= 0 && step < first_step()) {
      reason = " Earlier ones came before the recorder, or were dropped to stay within max_bytes.";
    } else if (step >= 0 && step < end) {
      reason = " That one was taken without the recorder, or its log was removed.";
    }
    fail_file("read", files_.directory, "it has no step ", step, ". Its steps run from ",
              first_step(), " to ", end - 1, ".", reason);
  }

  /// The newest keyframe up to `step`. The writer may thin keyframes out meanwhile.
  State keyframe_for(Index step) const {
    for (std::size_t i = logs_up_to(step); i-- > 0;) {
      const std::filesystem::path path = files_.keyframe(logs_[i]);
      try {
        if (files_.exists(path)) return read_keyframe(path, logs_[i]);
      } catch (const Error&) {
        if (files_.exists(path)) throw;
      }
    }
    fail_file("read", files_.directory, "it has no keyframe for step ", step, ". It was removed, ",
              "or dropped to stay within max_bytes.");
  }

 private:
  std::size_t logs_up_to(Index step) const {
    return to_size(std::upper_bound(logs_.begin(), logs_.end(), step) - logs_.begin());
  }

  const std::vector<RecordedStep>& log(std::size_t place) {
    if (place != cached_place_) {
      cached_ = read_log(files_.log(logs_[place]), id_, logs_[place]);
      cached_place_ = place;
    }
    return cached_;
  }

  State read_keyframe(const std::filesystem::path& path, Index step) const {
    State keyframe = read_safetensors(path);
    with_path_in_errors(path, [&] {
      check_header(keyframe, "keyframe");
      if (!matches_checksums(keyframe) || keyframe.integer("step") != step ||
          keyframe.integer("id") != static_cast<Index>(id_)) {
        fail("it is damaged, or belongs to another recording. Restore it from a copy, or remove ",
             "it to replay from the keyframe before it, if its call of fit has one.");
      }
    });
    return keyframe;
  }

  RecordingFiles<> files_;
  std::uint64_t id_ = 0;
  std::vector<Index> logs_;
  std::size_t cached_place_ = no_position;
  std::vector<RecordedStep> cached_;
};

}  // namespace traintap::detail
