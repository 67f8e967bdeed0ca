#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "traintap/core/error.hpp"
#include "traintap/detail/capture/directory.hpp"
#include "traintap/detail/capture/recorder.hpp"
#include "traintap/detail/formats/file.hpp"

namespace traintap::detail {

/// What a checkpoint records of a capture: its id, and how many records and names it had.
struct CapturePosition {
  std::string id{};
  Index records = 0;
  Index names = 0;
};

/// The one writer of a capture directory; it holds the directory's lock for as long as it lives.
class DirectoryWriter {
 public:
  static constexpr const char* lock_file = ".lock";

  DirectoryWriter(std::filesystem::path directory, Index scalar_size)
      : directory_(std::move(directory)),
        scalar_size_(scalar_size),
        lock_(create_if_missing(directory_) / lock_file, File::Mode::create) {
    if (!lock_.try_lock()) {
      fail_file("write", directory_, "another collector or process is writing this capture. ",
                "Give each one a directory of its own.");
    }
  }

  /// Refuses a directory whose contents would be lost, and adds `advice` to the message. It accepts
  /// a capture without batches, which a process leaves if it is killed at its start.
  [[gnu::cold]] void require_vacant(std::string_view advice) const {
    const auto exists = [&](const char* file) {
      std::error_code ignored;
      return std::filesystem::exists(directory_ / file, ignored);
    };
    const auto has_table = [&](Table table) { return exists(format_of(table, scalar_size_).file); };
    const bool taken = has_table(record_table)
                           ? published_records() != 0
                           : exists(Manifest::file) ||
                                 std::any_of(all_tables.begin(), all_tables.end(), has_table);
    if (taken) {
      fail_file("write", directory_, "it already holds a capture, or files of the same names. ",
                advice);
    }
  }

  /// Signals to readers that the capture's files are about to be replaced or removed.
  void withdraw() const {
    if (holds_capture(directory_)) Manifest{}.write(directory_);
  }

  /// Starts an empty capture in place of whatever was there.
  [[gnu::cold]] Archive create(const std::string& id, const DroppedBatches& dropped = {}) {
    withdraw();
    Archive archive =
        open_columns(directory_, scalar_size_, /*has_checksums=*/true, FileColumn::create);
    archive.dropped = dropped;
    write_manifest(archive, id);
    return archive;
  }

  /// Reopens the capture as it was at `saved`. Later batches are written over. The files are never
  /// truncated, because a reader may have mapped them.
  [[gnu::cold]] Archive resume(const CapturePosition& saved, Recorder& recorder) {
    Manifest manifest = Manifest::read(directory_);
    if (manifest.id != saved.id) {
      fail_file("resume", directory_, "it holds capture ", manifest.id, ", but the run wrote ",
                saved.id, ". Put the run's own capture back, or collect into a new directory.");
    }
    Archive archive =
        open_columns(directory_, scalar_size_, manifest.has_checksums, FileColumn::reopen);
    if (archive.size() < saved.records || std::ssize(manifest.names) < saved.names ||
        saved.names < 0) {
      fail_file("resume", directory_, "it is truncated: it has ", archive.size(), " batches and ",
                manifest.names.size(), " names, but the run wrote ", saved.records, " and ",
                saved.names, ".");
    }
    archive.run = manifest.run;
    archive.names.assign(manifest.names.begin(), manifest.names.begin() + saved.names);
    if (archive.tables.end(loss_table) < saved.records) {
      archive.throw_damaged("batches.npy", "points outside losses.npy");
    }
    recorder.rewind(archive, saved.records);
    if (manifest.has_checksums) {
      verify(archive, Checksums::compare);
    } else {
      add_checksums(archive);
    }
    // The counts are lowered in the reverse of the order in which they are published.
    archive.tables.column(checksum_table).publish();
    archive.tables.column(record_table).publish();
    publish(archive, saved.id);
    return archive;
  }

  /// Refuses a directory that someone else has written since `saved`.
  [[gnu::cold]] void require_unchanged(const CapturePosition& saved) {
    if (Manifest::read(directory_).id != saved.id || published_records() != saved.records) {
      fail_file("write", directory_, "the capture has changed since this collector's last run. ",
                "Call clear() to start it afresh, or use a new collector and directory.");
    }
    names_written_ = saved.names;
  }

  /// Makes the next `publish` write the manifest even if there is no new name.
  void outdate_manifest() { names_written_ = -1; }

  /// Makes the appended batches visible to readers.
  void publish(Archive& archive, const std::string& id) {
    if (names_written_ != std::ssize(archive.names)) write_manifest(archive, id);
    for (const Table table : all_tables) archive.tables.column(table).publish();
  }

  static void sync(Archive& archive) {
    for (const Table table : all_tables) archive.tables.column(table).sync();
  }

  /// Returns `directory`, for use in a member initializer.
  static const std::filesystem::path& create_if_missing(const std::filesystem::path& directory,
                                                        Sync sync = Sync::now) {
    std::error_code error;
    if (std::filesystem::create_directory(directory, error) && sync == Sync::now)
      sync_folder(directory / "..");
    if (error == std::errc::no_such_file_or_directory) {
      fail_file("create", directory, "the directory that should hold it does not exist.");
    }
    if (error) fail_file("create", directory, error.message(), ".");
    return directory;
  }

 private:
  /// Gives a capture of traintap 0.1.0 its checksums, before any manifest promises them.
  void add_checksums(Archive& archive) const {
    archive.tables.replace(checksum_table,
                           FileColumn::create(directory_, format_of(checksum_table, scalar_size_)));
    verify(archive, Checksums::append);
    archive.tables.column(checksum_table).publish();
    archive.tables.column(checksum_table).sync();
  }

  /// The number of records that a reader would see, or -1 if the file is not a capture's.
  Index published_records() const {
    try {
      const ColumnFormat format = format_of(record_table, scalar_size_);
      return FileColumn::open(directory_, format)->end() / format.row_bytes();
    } catch (const Error&) {
      return -1;
    }
  }

  void write_manifest(const Archive& archive, const std::string& id) {
    const std::string scalar(scalar_name(scalar_size_));
    Manifest{id, scalar, archive.names, archive.dropped, archive.run}.write(directory_);
    names_written_ = std::ssize(archive.names);
  }

  std::filesystem::path directory_;
  Index scalar_size_;
  File lock_;
  Index names_written_ = -1;
};

/// Copies all of `source` into a new capture directory.
template <class T>
void save_directory(const Archive& source, const std::filesystem::path& directory) {
  DirectoryWriter writer(directory, sizeof(T));
  writer.require_vacant("Remove it first, or choose another directory.");
  const std::string id = new_capture_id();
  Archive target = writer.create(id, source.dropped);
  target.run = source.run;
  writer.outdate_manifest();
  Recorder recorder;
  source.scan({}, [&](Index position, const Record& record, const std::vector<TensorSlot>&) {
    recorder.append(target, source.info(position, record),
                    source.contents<T>(position, record, {"*"}));
  });
  DirectoryWriter::sync(target);
  writer.publish(target, id);
  DirectoryWriter::sync(target);
}

}  // namespace traintap::detail
