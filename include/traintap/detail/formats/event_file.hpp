#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/formats/event_encoding.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/unicode.hpp"

namespace traintap::detail {

/// The values that TensorBoard gets for one step. Concatenating the bytes of several summaries
/// gives one summary with all their values.
class StepSummary {
 public:
  void add_scalar(std::string_view tag, double value) {
    add(tagged(tag).real(2, static_cast<float>(value)));
  }
  void add_histogram(std::string_view tag, std::vector<double> values) {
    add(tagged(tag).nested(5, histogram_message(std::move(values)).bytes()));
  }

  const std::string& bytes() const { return message_.bytes(); }

 private:
  static ProtobufMessage tagged(std::string_view tag) {
    if (find_invalid_utf8(tag) != std::string_view::npos) {
      fail("TensorBoard: names must be UTF-8, but \"", tag, "\" is not.");
    }
    return ProtobufMessage().nested(1, tag);
  }
  void add(const ProtobufMessage& value) { message_.nested(1, value.bytes()); }

  ProtobufMessage message_;
};

/// A new event file. TensorBoard reads it after the files already in the directory. It begins with
/// a marker at which the Python loader discards their values for `first_step` and later steps. The
/// default loader ignores that, and discards a tag's values only from a step that is written again.
class EventFile {
 public:
  EventFile(const std::filesystem::path& directory, Index first_step)
      : file_(next_path(directory), File::Mode::create) {
    write(event(0).nested(3, "brain.Event:2"));
    write(event(first_step).nested(7, ProtobufMessage().integer(1, 1).bytes()));
  }

  static void create_folder(const std::filesystem::path& directory) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) fail_file("create", directory, error.message(), ".");
  }

  /// Whether the directory has a file that TensorBoard would read, whoever wrote it.
  static bool exists_in(const std::filesystem::path& directory) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
      if (path_text(entry.path().filename()).find("tfevents") != std::string::npos) return true;
    }
    return false;
  }

  void add(Index step, std::string_view summary) {
    if (!summary.empty()) write(event(step).nested(5, summary));
  }

  void sync() {
    file_.sync();
    sync_folder(folder_of(file_.path()));
  }

 private:
  static Index microseconds() {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  }

  /// TensorBoard reads files in the order of their names, so the new name must sort last even if
  /// the clock was set back.
  static std::filesystem::path next_path(const std::filesystem::path& directory) {
    const std::string prefix = "events.out.tfevents.";
    create_folder(directory);
    std::error_code error;
    Index stamp = microseconds();
    for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
      const std::string name = path_text(entry.path().filename());
      if (!name.starts_with(prefix) || !name.ends_with(".traintap")) continue;
      Index earlier = 0;
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), earlier);
      if (earlier < std::numeric_limits<Index>::max()) stamp = std::max(stamp, earlier + 1);
    }
    return directory / str_cat(prefix, stamp, ".traintap");
  }

  static ProtobufMessage event(Index step) {
    return ProtobufMessage().real(1, static_cast<double>(microseconds()) / 1e6).integer(2, step);
  }

  /// If a write fails halfway, the next record overwrites it. A partial record would hide all the
  /// records after it.
  void write(const ProtobufMessage& message) {
    const std::string record = event_record(message.bytes());
    file_.write_at(end_, record);
    end_ += std::ssize(record);
  }

  File file_;
  Index end_ = 0;
};

}  // namespace traintap::detail
