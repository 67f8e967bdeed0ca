#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/replay/step_record.hpp"
#include "traintap/detail/support/hash.hpp"

// A log holds the records of consecutive steps. It ends with the file, or at a checksum of 0.

namespace traintap::detail {

inline constexpr int checksum_bytes = sizeof(StepRecord::checksum);

/// `id` is the recording's, so a record is valid only in its own recording and place.
template <class = void>
std::uint32_t record_checksum(const StepRecord& record, std::string_view attachment,
                              std::uint64_t id, Index step) {
  const std::string_view bytes = bytes_of(&record, 1).substr(checksum_bytes);
  std::uint64_t sum = digest(bytes.data(), std::ssize(bytes), id + to_size(step));
  if (!attachment.empty()) sum = digest(attachment.data(), std::ssize(attachment), sum);
  return std::max(static_cast<std::uint32_t>(sum), std::uint32_t{1});
}

/// Adds the whole records in `bytes` to `steps`, and returns false if it meets a damaged one.
template <class = void>
bool parse_log(std::string_view bytes, std::uint64_t id, Index step,
               std::vector<RecordedStep>& steps) {
  for (; bytes.size() >= sizeof(StepRecord); ++step) {
    StepRecord record;
    std::memcpy(&record, bytes.data(), sizeof record);
    if (record.checksum == 0) return true;
    bytes.remove_prefix(sizeof record);
    const std::string_view attachment = bytes.substr(0, record.attached_bytes);
    if (record.checksum != record_checksum(record, attachment, id, step) || record.outcome > 2 ||
        record.attached_bytes != attachment.size()) {
      return false;
    }
    steps.push_back({record, step, std::string(attachment)});
    bytes.remove_prefix(attachment.size());
  }
  return bytes.substr(0, checksum_bytes).find_first_not_of('\0') == std::string_view::npos;
}

/// The records of the log that begins with step `first`. A damaged record from step `end` on is no
/// error, and just ends the log.
template <class = void>
std::vector<RecordedStep> read_log(const std::filesystem::path& path, std::uint64_t id, Index first,
                                   Index end = std::numeric_limits<Index>::max()) {
  const File file(path);
  std::vector<RecordedStep> steps;
  // A read that overlaps a write may see a part of the newest record.
  for (Index failed_at = -1;; failed_at = std::ssize(steps)) {
    std::string bytes(to_size(file.size()), '\0');
    bytes.resize(to_size(file.read_some(0, bytes.data(), std::ssize(bytes))));
    steps.clear();
    if (parse_log(bytes, id, first, steps) || first + std::ssize(steps) >= end) return steps;
    if (failed_at == std::ssize(steps)) break;
  }
  fail_file("read", path, "it is damaged at step ", first + std::ssize(steps),
            ", or belongs to another recording. Restore it from a copy, or record the run again.");
}

/// Appends records through a memory map. That needs no system call, and yet a record survives a
/// kill as soon as it is written.
template <class = void>
class LogWriter {
 public:
  /// The file grows by `reserve` bytes at a time.
  LogWriter(const std::filesystem::path& path, std::uint64_t id, Index reserve)
      : file_(path, File::Mode::create), id_(id), reserve_(reserve) {
    file_.clear();
  }
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  ~LogWriter() { unmap(); }

  /// The size of the file.
  Index bytes() const { return std::max(size_, mapped_end_); }

  /// The checksum is written last, so a record is either whole or the end of the log.
  void append(Index step, StepRecord record, std::string_view attachment) {
    if (attachment.size() > UINT32_MAX) {
      fail_file("write", file_.path(), "a step's batch and changes may take 4 GiB at most.");
    }
    record.attached_bytes = static_cast<std::uint32_t>(attachment.size());
    record.checksum = record_checksum(record, attachment, id_, step);
    const std::string_view bytes = bytes_of(&record, 1);
    const Index end = size_ + std::ssize(bytes) + std::ssize(attachment);
    if (end > mapped_end_ && end - size_ <= reserve_) map_more();
    write(size_ + checksum_bytes, bytes.substr(checksum_bytes), end);
    write(size_ + std::ssize(bytes), attachment, end);
    std::atomic_signal_fence(std::memory_order_release);
    write(size_, bytes.substr(0, checksum_bytes), end);
    size_ = end;
  }

  /// Gives back the room that was reserved, and returns the size of the file.
  Index close() {
    unmap();
    file_.resize(size_);
    return size_;
  }

 private:
  /// A multiple of every system's page size.
  static constexpr Index alignment = Index{1} << 16;

  /// `end` is where the record ends.
  void write(Index offset, std::string_view bytes, Index end) {
    if (mapped_ == nullptr || end > mapped_end_) return file_.write_at(offset, bytes);
    std::copy(bytes.begin(), bytes.end(), mapped_ + (offset - mapped_start_));
  }

  /// Writing the zeros first makes a full disk an error here, and not a signal later.
  void map_more() {
    unmap();
    file_.write_at(size_, std::string(to_size(reserve_), '\0'));
    mapped_start_ = size_ / alignment * alignment;
    mapped_end_ = size_ + reserve_;
    mapped_ = file_.map(mapped_start_, mapped_end_ - mapped_start_);
  }

  void unmap() {
    if (mapped_ != nullptr) SystemFile::unmap(mapped_, mapped_end_ - mapped_start_);
    mapped_ = nullptr;
  }

  File file_;
  std::uint64_t id_;
  Index reserve_;
  Index size_ = 0;
  /// Null where files cannot be mapped.
  char* mapped_ = nullptr;
  Index mapped_start_ = 0;
  Index mapped_end_ = 0;
};

}  // namespace traintap::detail
