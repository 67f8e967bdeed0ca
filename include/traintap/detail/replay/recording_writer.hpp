#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "traintap/detail/capture/directory_writer.hpp"
#include "traintap/detail/formats/writer_lock.hpp"
#include "traintap/detail/replay/recording_reader.hpp"
#include "traintap/detail/replay/thinning.hpp"

namespace traintap::detail {

/// The one writer of a recording. It holds the lock, and keeps the files within their budget.
template <class = void>
class RecordingWriter {
 public:
  RecordingWriter(const std::filesystem::path& directory, Index max_bytes)
      : files_{DirectoryWriter::create_if_missing(directory, Sync::later)},
        budget_(max_bytes),
        reserve_(std::clamp<Index>(max_bytes / 64, 1, Index{1} << 16)) {
    if (!lock_.try_acquire(files_.manifest())) {
      fail_file("write", directory, "another recorder or process is writing this recording. ",
                "Give each one a directory of its own.");
    }
  }

  const RecordingFiles<>& files() const { return files_; }

  /// Starts an empty recording in place of whatever was there.
  void create(std::uint64_t id) {
    remove_from(0);
    State manifest;
    manifest.set("traintap.format", "recording");
    manifest.set("traintap.version", std::string(trainer_file_version));
    manifest.set("id", id);
    write_with_checksums(files_.manifest(), manifest, Sync::later);
    id_ = id;
    bytes_ = size_of(files_.manifest());
  }

  /// Goes on with the recording on the disk, of which it keeps the steps before `step`.
  void reopen(std::uint64_t id, Index step) {
    remove_from(step);
    id_ = id;
    bytes_ = size_of(files_.manifest());
    const std::vector<Index> logs = files_.logs();
    if (!logs.empty()) cut_log(logs.back(), step);
    for (const Index first : logs) {
      StepRecord record;
      File(files_.log(first)).read_some(0, &record, sizeof record);
      const Segment& added = segments_.emplace_back(Segment{first, size_of(files_.log(first)),
                                                            size_of(files_.keyframe(first)),
                                                            record.needs_keyframe != 0});
      bytes_ += added.log_bytes + added.keyframe_bytes;
    }
  }

  /// Throws unless the budget has room for three such keyframes.
  void require_room_for(const State& keyframe) const {
    const Index bytes = size_bound(keyframe);
    if (bytes <= budget_ / 3) return;
    // An optimizer makes its slots, up to three for a weight, only in its first update.
    const bool may_grow = keyframe.integer("optimizer/iterations") == 0;
    throw_too_small("three keyframes", (may_grow ? 12 : 3) * bytes);
  }

  /// Whether the log has grown so long that old steps could not be dropped without a new keyframe.
  bool log_is_full() const { return log_->bytes() > budget_ / 8; }

  /// Writes a keyframe, and begins a log with its step.
  void begin_segment(Index step, State keyframe, bool pinned) {
    close();
    keyframe.set("id", id_);
    make_room(size_bound(keyframe), step);
    write_with_checksums(files_.keyframe(step), std::move(keyframe), Sync::later);
    segments_.push_back({step, 0, size_of(files_.keyframe(step)), pinned});
    bytes_ += segments_.back().keyframe_bytes;
    log_ = std::make_unique<LogWriter<>>(files_.log(step), id_, reserve_);
  }

  void append(Index step, const StepRecord& record, std::string_view attachment) {
    const Index bytes = Index{sizeof record} + std::ssize(attachment);
    if (bytes > budget_ / 8) throw_too_small("eight steps like this one", 8 * bytes);
    if (bytes_ + bytes + reserve_ > budget_) make_room(bytes + reserve_, step);
    log_->append(step, record, attachment);
    set_log_bytes(log_->bytes());
  }

  /// Returns when all that was written is on the disk.
  void sync() {
    for (std::size_t i = segments_.size(); i-- > 0 && segments_[i].step >= synced_;) {
      File(files_.log(segments_[i].step), File::Mode::update).sync();
      if (segments_[i].keyframe_bytes == 0) continue;
      File(files_.keyframe(segments_[i].step), File::Mode::update).sync();
    }
    if (files_.exists(files_.manifest())) File(files_.manifest(), File::Mode::update).sync();
    sync_folder(files_.directory);
    sync_folder(files_.directory / "..");
    if (!segments_.empty()) synced_ = segments_.back().step;
  }

  /// Ends the present log.
  void close() {
    if (log_ != nullptr) set_log_bytes(std::exchange(log_, nullptr)->close());
  }

 private:
  /// The most that the file of `keyframe` takes.
  static Index size_bound(const State& keyframe) {
    Index bytes = 256;
    for (const auto& [name, value] : keyframe) {
      const bool is_text = std::holds_alternative<std::string>(value);
      bytes += 80 + 2 * std::ssize(name) + std::ssize(bytes_in(value)) * (is_text ? 2 : 1);
    }
    return bytes;
  }

  /// 0 for a file that is missing.
  static Index size_of(const std::filesystem::path& path) {
    return RecordingFiles<>::exists(path) ? File(path).size() : 0;
  }

  static void remove(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) fail_file("remove", path, error.message(), ".");
  }

  /// The newest go first, so that a kill leaves a recording that is only shorter.
  void remove_from(Index step) const {
    for (std::vector<Index> logs = files_.logs(); !logs.empty() && logs.back() >= step;) {
      remove(files_.log(logs.back()));
      logs.pop_back();
    }
    for (const Index first : files_.keyframes()) {
      if (!files_.exists(files_.log(first))) remove(files_.keyframe(first));
    }
    for (const Index first : files_.steps_of(files_.keyframe_prefix, ".safetensors.partial")) {
      remove(files_.keyframe(first) += ".partial");
    }
  }

  /// A power cut may have torn the records from `end` on.
  void cut_log(Index first, Index end) const {
    Index bytes = 0;
    for (const RecordedStep& step : read_log(files_.log(first), id_, first, end)) {
      if (step.step < end) bytes += Index{sizeof(StepRecord)} + step.attached_bytes;
    }
    File(files_.log(first), File::Mode::update).resize(bytes);
  }

  void set_log_bytes(Index bytes) {
    bytes_ += bytes - std::exchange(segments_.back().log_bytes, bytes);
  }

  void make_room(Index needed, Index now) {
    while (bytes_ + needed > budget_) {
      if (const std::size_t thin = keyframe_to_thin(segments_, now, budget_); thin != no_position) {
        remove_keyframe(segments_[thin]);
      } else if (!drop_oldest_steps()) {
        return;
      }
    }
  }

  void remove_keyframe(Segment& segment) {
    remove(files_.keyframe(segment.step));
    bytes_ -= std::exchange(segment.keyframe_bytes, 0);
  }

  /// Drops all before the second keyframe. False if there is none.
  bool drop_oldest_steps() {
    if (segments_.empty()) return false;
    const auto next = std::find_if(segments_.begin() + 1, segments_.end(),
                                   [](const Segment& one) { return one.keyframe_bytes > 0; });
    if (next == segments_.end()) return false;
    for (auto segment = segments_.begin(); segment != next; ++segment) {
      remove(files_.log(segment->step));
      remove_keyframe(*segment);
      bytes_ -= std::exchange(segment->log_bytes, 0);
    }
    segments_.erase(segments_.begin(), next);
    return true;
  }

  [[noreturn]] void throw_too_small(std::string_view what, Index needed) const {
    fail("FlightRecorder: max_bytes is ", budget_, ", but it must hold ", what, ". Set it to ",
         needed, " or more.");
  }

  RecordingFiles<> files_;
  Index budget_;
  Index reserve_;
  WriterLock lock_;
  std::uint64_t id_ = 0;
  /// The total size of all files.
  Index bytes_ = 0;
  std::vector<Segment> segments_;
  /// The segments before this step are on the disk.
  Index synced_ = 0;
  std::unique_ptr<LogWriter<>> log_;
};

}  // namespace traintap::detail
