#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "traintap/core/batch.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/capture/rank_directories.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/unicode.hpp"
#include "traintap/detail/hooks/open_run.hpp"
#include "traintap/detail/hooks/ranks.hpp"
#include "traintap/detail/support/read_count.hpp"

namespace traintap::detail {

/// Manages a collector's archive across runs. It opens and locks the directory, if there is one,
/// and takes the archive back to where a checkpoint was written.
class CaptureSession {
 public:
  CaptureSession(const StoreLimits& limits, std::filesystem::path directory, bool overwrite)
      : recorder_(limits), root_(std::move(directory)), directory_(root_), overwrite_(overwrite) {}

  /// Makes the session write to this rank's subdirectory from now on.
  void set_rank(const Archive& archive, const Ranks& ranks) {
    if (root_.empty()) return;
    const std::filesystem::path part = root_ / part_name(ranks.rank(), ranks.ranks());
    if (!archive.directory.empty() && part != directory_) {
      fail_file("write", root_, "this collector began it with another number of ranks. Use a new ",
                "collector and directory.");
    }
    DirectoryWriter::create_if_missing(root_);
    directory_ = part;
    rank_ = ranks.rank();
    ranks_ = ranks.ranks();
    run_id_ = ranks.run_id();
  }

  /// Locks the directory and checks that it may be written, but destroys nothing in it.
  void reserve(const Archive& archive) {
    if (directory_.empty() || writer_) return;
    if (archive.directory.empty()) other_parts(OtherParts::check, archive);
    DirectoryWriter writer(directory_, scalar_size(archive));
    if (!archive.directory.empty()) {
      writer.require_unchanged(position(archive));
    } else if (!overwrite_) {
      writer.require_vacant(vacancy_advice);
    }
    writer_ = std::move(writer);
  }

  /// Replaces what a reserved directory holds by an empty capture, unless it is this archive's.
  void begin(Archive& archive) {
    if (!writer_ || !archive.directory.empty()) return;
    other_parts(OtherParts::remove, archive);
    archive = writer_->create(id());
  }

  template <class T>
  void append(Archive& archive, const BatchInfo& info, const Batch<T>& batch) {
    reserve(archive);
    begin(archive);
    recorder_.append(archive, info, batch);
    if (writer_) writer_->publish(archive, id());
  }

  /// Replaces the description of the archive's run. A directory gets it with the next batch, or at
  /// once if the run `has_ended`.
  [[gnu::cold]] void describe(Archive& archive, const OpenRun& run, bool has_ended) {
    archive.run.setup = run.describe();
    archive.run.history = has_ended ? run.history() : History{};
    if (!writer_) return;
    writer_->outdate_manifest();
    if (has_ended) writer_->publish(archive, id());
  }

  /// Gives up the lock until the next `reserve`.
  void close() { writer_.reset(); }

  void clear(Archive& archive) {
    if (archive.directory.empty()) {
      if (directory_.empty()) id_.clear();  // else a checkpoint may name the capture to come
      archive = Archive(scalar_size(archive));
      return;
    }
    id_.clear();
    if (writer_) {
      archive = writer_->create(id());
    } else {
      archive = DirectoryWriter(directory_, scalar_size(archive)).create(id());
    }
  }

  void save(Archive& archive, State& state) {
    reserve(archive);
    DirectoryWriter::sync(archive);
    const CapturePosition now = position(archive);
    state.set("id", now.id);
    state.set("records", now.records);
    state.set("names", now.names);
    state.set("directory", directory_text());
    if (!directory_.empty()) return;
    if (origin_.empty()) origin_ = now.id;
    state.set("origin", origin_);
    state.set("lost", archive.dropped.at_resume);
  }

  /// How many batches the checkpoint's collector had in memory, if this is another collector and so
  /// lacks them.
  Index lost_batches(const State& state) const {
    if (!directory_.empty() || !state.text("directory").empty() || recognizes(state)) return 0;
    if (!state.contains("origin")) return read_count(state, "records");
    if (state.text("origin") == origin_) return 0;
    return read_count(state, "records") + read_count(state, "lost");
  }

  bool recognizes(const State& state) const {
    return directory_.empty() ? state.text("id") == id_
                              : state.text("directory") == directory_text();
  }

  /// Restores the capture from a checkpoint. If neither the saved id nor the saved directory
  /// matches, the state is another collector's and is ignored.
  void load(Archive& archive, const State& state) {
    const CapturePosition saved{state.text("id"), state.integer("records"), state.integer("names")};
    if (directory_.empty()) {
      if (saved.id == id_ && saved.records <= archive.tables.end(record_table)) {
        recorder_.rewind(archive, saved.records);
      }
      return;
    }
    const bool found = id_on_disk() == saved.id;
    if (!found && state.text("directory") != directory_text()) return;
    writer_.reset();
    if (!found && saved.records == 0) {
      archive = Archive(scalar_size(archive));
      reserve(archive);
    } else {
      DirectoryWriter writer(directory_, scalar_size(archive));
      archive = writer.resume(saved, recorder_);
      writer_ = std::move(writer);
    }
    id_ = saved.id;
  }

 private:
  static constexpr const char* vacancy_advice =
      "Choose another directory, resume its run, or set {.overwrite = true}.";

  static Index scalar_size(const Archive& archive) { return archive.tables.item_size(value_table); }

  void other_parts(OtherParts action, const Archive& archive) const {
    if (rank_ > 0) return;
    handle_other_parts(action, root_, ranks_, scalar_size(archive), overwrite_, vacancy_advice);
  }

  const std::string& id() {
    if (id_.empty()) id_ = run_id_.empty() ? new_capture_id() : new_part_id(run_id_);
    return id_;
  }

  std::string id_on_disk() const {
    return holds_capture(directory_) ? Manifest::read(directory_).id : "";
  }

  CapturePosition position(const Archive& archive) {
    return {id(), archive.tables.end(record_table), std::ssize(archive.names)};
  }

  /// The directory as text that any checkpoint can hold, whatever bytes its name has.
  std::string directory_text() const {
    const std::filesystem::path normal = (directory_ / "").lexically_normal();
    std::string result;
    for (const char byte : path_text(normal.generic_string<std::filesystem::path::value_type>())) {
      append_utf8(result, static_cast<unsigned char>(byte));
    }
    return result;
  }

  Recorder recorder_;
  /// The directory that the user named, and the one to write, which for a rank is a subdirectory.
  std::filesystem::path root_;
  std::filesystem::path directory_;
  Index rank_ = 0;
  Index ranks_ = 1;
  std::string run_id_;
  bool overwrite_;
  std::string id_;
  /// The first id that was saved. Unlike `id_` it outlasts `clear`, so it identifies the collector.
  std::string origin_;
  std::optional<DirectoryWriter> writer_;
};

}  // namespace traintap::detail
