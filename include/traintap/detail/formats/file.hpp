#pragma once

#include <algorithm>
#include <bit>
#include <cerrno>
#include <concepts>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "traintap/core/error.hpp"
#include "traintap/detail/formats/path_text.hpp"
#include "traintap/detail/formats/sync.hpp"

#ifdef _WIN32
#include "traintap/detail/formats/windows_file.hpp"
#else
#include "traintap/detail/formats/posix_file.hpp"
#endif

namespace traintap::detail {

/// Throws an error of the form: cannot <verb> "<path>": <cause>
template <class... Cause>
[[noreturn]] void fail_file(std::string_view verb, const std::filesystem::path& path,
                            const Cause&... cause) {
  fail("cannot ", verb, " \"", path_text(path), "\": ", cause...);
}

/// Runs `parse`, and puts the file's path in front of any error from it.
template <class Parse>
auto with_path_in_errors(const std::filesystem::path& path, Parse parse) {
  try {
    return parse();
  } catch (const Error& error) {
    fail_file("read", path, error.message());
  }
}

inline std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Returns the result of a `SystemFile` call. It retries a call that a signal interrupted, and
/// turns any other failure into an error.
template <class Call>
Index checked_call(std::string_view verb, const std::filesystem::path& path, Call call) {
  Index result = call();
  while (result < 0 && errno == EINTR) result = call();
  if (result >= 0) return result;
  const int cause = errno;
  std::error_code ignored;
  if (cause == ENOSPC) fail_file(verb, path, "the disk is full.");
  if (cause == EBUSY) fail_file(verb, path, "another program is using it. Close it there.");
  if (cause != ENOENT) fail_file(verb, path, std::generic_category().message(cause), ".");
  if (std::filesystem::exists(folder_of(path), ignored)) {
    fail_file(verb, path, "there is no such file.");
  }
  fail_file(verb, path, "the folder \"", path_text(folder_of(path)), "\" does not exist.");
}

/// Rejects a directory, a pipe or a device, none of which can be read at any offset or replaced.
/// A path that does not exist passes.
inline void require_plain_file(std::string_view verb, const std::filesystem::path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (is_directory(status)) fail_file(verb, path, "it is a folder, not a file.");
  if (is_other(status)) fail_file(verb, path, "it is a pipe or a device, not a file.");
}

static_assert(std::endian::native == std::endian::little,
              "traintap reads and writes its files on little-endian processors only");

/// The bytes of `count` values, as files store them.
template <class T>
std::string_view bytes_of(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), to_size(count) * sizeof(T)};
}

/// An open file, without a buffer or a position: any number of threads may read it at once.
/// Every error names the path and the cause.
class File {
 public:
  /// `read` and `update` need the file to exist, and `create` makes it if it is missing. No mode
  /// truncates the file.
  enum class Mode { read, update, create };

  explicit File(std::filesystem::path path, Mode mode = Mode::read) : path_(std::move(path)) {
    require_plain_file("open", path_);
    checked_call("open", path_,
                 [&] { return system_->open(path_, mode != Mode::read, mode == Mode::create); });
  }

  const std::filesystem::path& path() const { return path_; }

  Index size() const {
    return checked_call("read", path_, [&] { return system_->size(); });
  }

  /// Reads `count` bytes, or fewer if the file ends first, and returns how many it read.
  Index read_some(Index offset, void* out, Index count) const {
    Index done = 0;
    for (Index got = 1; got > 0 && done < count; done += got) {
      got = checked_call("read", path_, [&] {
        return system_->read(offset + done, static_cast<char*>(out) + done, piece(count - done));
      });
    }
    return done;
  }

  /// Reads exactly `count` bytes.
  void read_at(Index offset, void* out, Index count) const {
    if (read_some(offset, out, count) < count) throw_truncated(offset + count);
  }
  std::string read_at(Index offset, Index count) const {
    require_size(offset + count);
    std::string bytes(to_size(count), '\0');
    read_at(offset, bytes.data(), count);
    return bytes;
  }

  /// Call this before allocating for a size that the file itself declares.
  void require_size(Index needed) const {
    if (size() < needed) throw_truncated(needed);
  }

  void write_at(Index offset, std::string_view bytes) {
    for (Index done = 0; done < std::ssize(bytes);) {
      done += checked_call("write", path_, [&] {
        return system_->write(offset + done, bytes.data() + done, piece(std::ssize(bytes) - done));
      });
    }
  }
  void append(std::string_view bytes) { write_at(size(), bytes); }

  /// Never shorten a file that another process may have memory-mapped: that process would crash.
  void resize(Index size) {
    checked_call("resize", path_, [&] { return system_->resize(size); });
  }

  /// Leaves an empty file alone, because ext4 flushes a file that was truncated when it is closed.
  void clear() {
    if (size() > 0) resize(0);
  }

  /// Bytes of the file as memory to write to, until `SystemFile::unmap`. Null if the system cannot
  /// do that. `offset` must be a multiple of the page size.
  char* map(Index offset, Index size) { return system_->map(offset, size); }

  /// Returns when all that was written is on the disk. A new file also needs `sync_folder`.
  void sync() {
    checked_call("write", path_, [&] { return system_->sync(); });
  }

  /// Takes the advisory lock, unless another `File` in any process has it. It is released with this
  /// object, or when the process dies.
  [[nodiscard]] bool try_lock() { return system_->try_lock(path_); }

  /// Gives this file the owner and group of `other`, as far as the process is allowed to.
  void copy_owner(const std::filesystem::path& other) { system_->copy_owner(other); }

  /// Puts this file in the place of `target`, even if that is open. The lock is still held.
  void rename(const std::filesystem::path& target) {
    checked_call("write", target, [&] { return system_->rename(path_, target); });
    path_ = target;
  }

 private:
  /// The bytes for one call of the system. macOS refuses to read or write 2 GiB at once.
  static Index piece(Index remaining) { return std::min(remaining, Index{1} << 30); }

  [[noreturn]] void throw_truncated(Index needed) const {
    fail_file("read", path_, "it is truncated: it has ", size(), " bytes but should have at least ",
              needed, ".");
  }

  std::filesystem::path path_;
  std::unique_ptr<SystemFile> system_ = std::make_unique<SystemFile>();
};

/// Makes the creation, renaming and removal of files in `folder` survive a power cut.
inline void sync_folder(const std::filesystem::path& folder) {
  checked_call("write", folder, [&] { return SystemFile::sync_folder(folder); });
}

/// The file that `path` names once all symbolic links are followed. It need not exist.
inline std::filesystem::path link_target(const std::filesystem::path& path) {
  constexpr int max_links = 40;  // as in Linux
  std::filesystem::path target = path;
  for (int links = 0; links <= max_links; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail_file("write", path, "its symbolic links form a loop.");
}

/// The temporary file of `replace_file`. It is removed unless it was committed. Its name is fixed,
/// so those that killed processes leave do not accumulate.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& path)
      : target_(link_target(path)),
        file_(std::filesystem::path(target_) += ".partial", File::Mode::create) {
    if (!file_.try_lock()) fail_file("write", path, "another thread or process is writing it.");
    std::error_code missing;
    mode_ = std::filesystem::status(target_, missing).permissions();
    if (!missing) file_.copy_owner(target_);
    // A draft that a killed process leaves must stay writable, even if the target is not.
    set_mode(file_.path(), Mode::owner_read | Mode::owner_write);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (committed_) return;
    std::error_code ignored;
    std::filesystem::remove(file_.path(), ignored);
  }

  File& file() { return file_; }

  void commit(Sync sync) {
    if (sync == Sync::now) file_.sync();
    file_.rename(target_);
    committed_ = true;
    set_mode(target_, Mode::none);
    if (sync == Sync::now) sync_folder(folder_of(target_));
  }

 private:
  using Mode = std::filesystem::perms;

  /// Gives `path` the mode of the file that is replaced, if there is one, and `extra`.
  void set_mode(const std::filesystem::path& path, Mode extra) const {
    std::error_code unsupported;  // some file systems have no modes
    if (mode_ != Mode::unknown) std::filesystem::permissions(path, mode_ | extra, unsupported);
  }

  std::filesystem::path target_;
  File file_;
  Mode mode_ = Mode::unknown;
  bool committed_ = false;
};

/// Replaces `path` atomically with what `write` puts into an empty file. Even after a power cut,
/// `path` holds all of the old bytes or all of the new. Readers that have it open keep the old
/// ones. A symbolic link is written through, and the file keeps its mode.
template <std::invocable<File&> Write>
void replace_file(const std::filesystem::path& path, Write write, Sync sync = Sync::now) {
  require_plain_file("write", path);
  Draft draft(path);
  draft.file().clear();
  write(draft.file());
  draft.commit(sync);
}

inline void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  replace_file(path, [&](File& file) { file.append(bytes); });
}

}  // namespace traintap::detail
