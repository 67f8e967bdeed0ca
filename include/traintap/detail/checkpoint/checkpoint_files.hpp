#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "traintap/detail/checkpoint/journal.hpp"
#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/formats/writer_lock.hpp"

namespace traintap::detail {

inline constexpr const char* checkpoint_kind = "checkpoint";

/// One run's checkpoint on the disk: the file itself, its `Journal` and its lock.
///
/// A kill at any moment leaves a checkpoint that can be read whole. The journal is written before
/// the checkpoint that refers to it, and removed only after one that does not. A run's first
/// checkpoint never refers to it, so the journal of an earlier run is never written over.
template <class T>
class CheckpointFiles {
 public:
  CheckpointFiles(const std::filesystem::path& path, const TrainerState<T>& trainer)
      : path_(link_target(path)), trainer_(trainer), journal_(path_) {}
  CheckpointFiles(const CheckpointFiles&) = delete;
  CheckpointFiles& operator=(const CheckpointFiles&) = delete;

  /// Tries to merge the journal into the checkpoint when a run throws. If that fails, the run can
  /// still be resumed from the two files.
  ~CheckpointFiles() {
    try {
      if (has_written_) close();
    } catch (...) {
      return;
    }
  }

  /// Refuses to go on if another run writes this checkpoint. A folder that is missing or read-only
  /// is left for `write` to report: a callback may yet create it, or nothing may need saving.
  [[gnu::cold]] void lock() {
    bool is_free = true;
    try {
      is_free = lock_.try_acquire(path_);
    } catch (const Error&) {
      return;
    }
    if (!is_free) throw_in_use();
  }

  bool is_absent() const {
    std::error_code unreadable;  // then reading it says why
    return !std::filesystem::exists(path_, unreadable) && !unreadable;
  }

  /// All entries, with those of the journal.
  [[gnu::cold]] State read() const {
    // Unless this run has the lock, the writer may end and remove the journal between the two
    // reads.
    for (bool may_retry = !lock_.is_held();; may_retry = false) {
      State state = read_trainer_file(path_, checkpoint_kind, trainer_);
      if (!journal_.is_needed_by(state)) return state;
      try {
        return journal_.completed(state);
      } catch (const Error& error) {
        if (!may_retry) fail_file("read", path_, error.message());
      }
    }
  }

  /// Appends `additions` to the journal and writes `state`. Both come from
  /// `GrowthTracker::take_additions`.
  [[gnu::cold]] void write(State state, const State& additions) {
    if (!lock_.is_held() && !lock_.try_acquire(path_)) throw_in_use();
    journal_.append(additions, state);
    const bool whole = !journal_.is_needed_by(state);
    state.set("traintap.version", std::string(whole ? trainer_file_version : journal_file_version));
    write_with_checksums(path_, std::move(state));
    if (!std::exchange(has_written_, true) && whole) journal_.remove();
  }

  /// Merges the journal into the checkpoint, and releases the lock.
  [[gnu::cold]] void close() {
    has_written_ = false;
    if (lock_.is_held() && journal_.exists()) {
      State state = read();
      state.set("traintap.version", std::string(trainer_file_version));
      write_with_checksums(path_, std::move(state));
      journal_.remove();
    }
    lock_.release();
  }

 private:
  [[noreturn]] void throw_in_use() const {
    fail("fit: another run is writing the checkpoint \"", path_text(path_),
         "\". Wait until it has ",
         "ended, or give this run another checkpoint.path. To look at it, set "
         "checkpoint.read_only.");
  }

  std::filesystem::path path_;
  const TrainerState<T>& trainer_;
  WriterLock lock_;
  Journal<> journal_;
  bool has_written_ = false;
};

}  // namespace traintap::detail
