#pragma once

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "traintap/core/count.hpp"
#include "traintap/detail/formats/windows_api.hpp"

namespace traintap::detail::windows {

/// The class of posix_file.hpp, for Windows. Others may read, write, rename and remove the file
/// while it is open.
class SystemFile {
 public:
  SystemFile() = default;
  SystemFile(const SystemFile&) = delete;
  SystemFile& operator=(const SystemFile&) = delete;
  ~SystemFile() {
    // Closing would release the lock too, but Windows does not say how soon.
    if (locked_) UnlockFile(handle_, 0, Dword{locked_byte >> 32}, 1, 0);
    if (handle_ != nullptr) CloseHandle(handle_);
  }

  Index open(const std::filesystem::path& path, bool writable, bool create) {
    const Dword access = generic_read | (writable ? generic_write : 0);
    return result(open_with(path, access, create ? open_always : open_existing));
  }
  Index size() const {
    Index bytes = 0;
    return GetFileSizeEx(handle_, reinterpret_cast<_LARGE_INTEGER*>(&bytes)) ? bytes : failure();
  }
  Index read(Index offset, char* out, Index count) const {
    Dword done = 0;
    if (ReadFile(handle_, out, static_cast<Dword>(count), &done, Position(offset).get())) {
      return done;
    }
    return GetLastError() == handle_eof ? 0 : failure();
  }
  Index write(Index offset, const char* bytes, Index count) const {
    Dword done = 0;
    return WriteFile(handle_, bytes, static_cast<Dword>(count), &done, Position(offset).get())
               ? Index{done}
               : failure();
  }
  Index resize(Index size) const {
    return result(set_information(handle_, Information::end_of_file, size));
  }

  /// Files are not mapped, because `sync` would miss what was written to the map.
  char* map(Index /*offset*/, Index /*size*/) const { return nullptr; }
  static void unmap(char* /*bytes*/, Index /*size*/) {}

  Index sync() const { return result(FlushFileBuffers(handle_) != 0); }

  /// A new file has the access rights that its folder passes on.
  bool copy_owner(const std::filesystem::path& /*other*/) const { return false; }

  /// A plain move fails while anybody has `to` open. Programs such as virus scanners let go of it
  /// soon, so this tries for about a second.
  Index rename(const std::filesystem::path& from, const std::filesystem::path& to) const {
    std::error_code missing;
    const auto mode = std::filesystem::status(to, missing).permissions();
    constexpr auto writable = std::filesystem::perms::owner_write;
    const bool read_only = !missing && (mode & writable) != writable;
    if (read_only) std::filesystem::permissions(to, mode | writable, missing);
    for (Dword pause = 1;; pause *= 2) {
      if (MoveFileExW(from.c_str(), to.c_str(), replace_existing) || rename_over_open(from, to)) {
        return 0;
      }
      // That is not atomic, so a reader first gets some time to finish.
      if (pause >= 16 && rename_in_two_steps(from, to)) return 0;
      if (pause >= 1024) break;
      Sleep(pause);
    }
    const Dword cause = GetLastError();
    if (read_only) std::filesystem::permissions(to, mode, missing);
    return failure(cause);
  }

  /// Not every file system can sync a folder, and only one that the user may write to.
  static Index sync_folder(const std::filesystem::path& path) {
    SystemFile folder;
    if (folder.open_with(path, generic_write, open_existing)) FlushFileBuffers(folder.handle_);
    return 0;
  }

  bool try_lock(const std::filesystem::path& path) {
    if (!locked_ &&
        !LockFileEx(handle_, lock_exclusive_or_fail, 0, 1, 0, Position(locked_byte).get())) {
      return GetLastError() != lock_violation;
    }
    locked_ = true;
    SystemFile named;
    return named.open_with(path, 0, open_existing) && named.index() == index();
  }

 private:
  /// A lock keeps others from reading its bytes, so it is on one that no file reaches.
  static constexpr Index locked_byte = Index{1} << 62;

  bool open_with(const std::filesystem::path& path, Dword access, Dword disposition) {
    const Handle opened = CreateFileW(path.c_str(), access, share_read_write_delete, nullptr,
                                      disposition, backup_semantics, nullptr);
    if (reinterpret_cast<std::intptr_t>(opened) != -1) handle_ = opened;
    return handle_ != nullptr;
  }

  /// Tells the file from the others on its volume.
  std::uint64_t index() const {
    FileInformation information;
    GetFileInformationByHandle(handle_, information.get());
    return (std::uint64_t{information.index_high} << 32) | information.index_low;
  }

  /// An atomic rename that leaves readers the old file. It needs NTFS and Windows 10.
  static bool rename_over_open(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::error_code ignored;
    const std::wstring name = std::filesystem::absolute(to, ignored).make_preferred().native();
    const auto request = std::make_unique<RenameInformation>();
    request->flags = replace_existing | posix_semantics;
    const std::size_t length = name.copy(request->name, RenameInformation::longest);
    request->name_bytes = static_cast<Dword>(length * sizeof(wchar_t));
    SystemFile file;
    return file.open_with(from, delete_access, open_existing) &&
           set_information(file.handle_, Information::rename_with_flags, *request);
  }

  /// Moves `to` out of the way first. It disappears when its last reader closes it.
  static bool rename_in_two_steps(const std::filesystem::path& from,
                                  const std::filesystem::path& to) {
    std::filesystem::path old = to;
    old += ".old-" + std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
    if (!MoveFileExW(to.c_str(), old.c_str(), 0)) return false;
    if (!MoveFileExW(from.c_str(), to.c_str(), 0)) {
      const Dword cause = GetLastError();
      MoveFileExW(old.c_str(), to.c_str(), 0);
      SetLastError(cause);
      return false;
    }
    std::error_code ignored;
    std::filesystem::remove(old, ignored);
    return true;
  }

  static Index result(bool succeeded) { return succeeded ? 0 : failure(); }

  static Index failure(Dword cause = GetLastError()) {
    errno = errno_of(cause);
    return -1;
  }

  static int errno_of(Dword cause) {
    switch (cause) {
      case file_not_found:
      case path_not_found: return ENOENT;
      case access_denied: return EACCES;
      case write_protect: return EROFS;
      case sharing_violation:
      case lock_violation:
      case user_mapped_file: return EBUSY;
      case handle_disk_full:
      case disk_full: return ENOSPC;
      case invalid_name: return EINVAL;
      case name_too_long: return ENAMETOOLONG;
      default: return EIO;
    }
  }

  Handle handle_ = nullptr;
  bool locked_ = false;
};

}  // namespace traintap::detail::windows

namespace traintap::detail {
using windows::SystemFile;
}
