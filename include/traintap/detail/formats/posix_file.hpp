#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "traintap/core/count.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap::detail {

/// The calls to the operating system behind `File`. Each returns a negative number and sets errno
/// if it fails.
class SystemFile {
 public:
  SystemFile() = default;
  SystemFile(const SystemFile&) = delete;
  SystemFile& operator=(const SystemFile&) = delete;
  ~SystemFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  Index open(const std::filesystem::path& path, bool writable, bool create) {
    const int flags = (writable ? O_RDWR : O_RDONLY) | (create ? O_CREAT : 0) | O_CLOEXEC;
    return descriptor_ = ::open(path.c_str(), flags, 0666);
  }
  Index size() const { return ::lseek(descriptor_, 0, SEEK_END); }
  Index read(Index offset, char* out, Index count) const {
    return ::pread(descriptor_, out, to_size(count), offset);
  }
  Index write(Index offset, const char* bytes, Index count) const {
    return ::pwrite(descriptor_, bytes, to_size(count), offset);
  }
  Index resize(Index size) const { return ::ftruncate(descriptor_, size); }

  /// Null if the file system cannot map files.
  char* map(Index offset, Index size) const {
    void* at = ::mmap(nullptr, to_size(size), PROT_WRITE, MAP_SHARED, descriptor_, offset);
    return at == MAP_FAILED ? nullptr : static_cast<char*>(at);
  }

  static void unmap(char* bytes, Index size) { ::munmap(bytes, to_size(size)); }

  /// Some file systems have no way to sync a folder, and say so with EINVAL.
  Index sync() const {
#ifdef F_FULLFSYNC
    // On macOS, fsync leaves the bytes in the drive's cache. Not every file system has this call.
    if (::fcntl(descriptor_, F_FULLFSYNC) == 0) return 0;
#endif
    return ::fsync(descriptor_) == 0 || errno == EINVAL ? 0 : -1;
  }

  /// Gives this file the owner of `other`, or else its group. False if neither is allowed.
  bool copy_owner(const std::filesystem::path& other) const {
    struct stat status {};
    return ::stat(other.c_str(), &status) == 0 &&
           (::fchown(descriptor_, status.st_uid, status.st_gid) == 0 ||
            ::fchown(descriptor_, static_cast<uid_t>(-1), status.st_gid) == 0);
  }

  /// Renames this file, whose name is `from`, over `to`. It stays open and locked.
  Index rename(const std::filesystem::path& from, const std::filesystem::path& to) const {
    return std::rename(from.c_str(), to.c_str());
  }

  static Index sync_folder(const std::filesystem::path& path) {
    SystemFile folder;
    return folder.open(path, false, false) < 0 ? -1 : folder.sync();
  }

  /// Also fails if the lock's previous holder renamed or removed the file, since `path` then names
  /// another file. On a file system without locks it always succeeds.
  bool try_lock(const std::filesystem::path& path) const {
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK;
    struct stat held {};
    struct stat named {};
    return ::fstat(descriptor_, &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
           held.st_ino == named.st_ino;
  }

 private:
  int descriptor_ = -1;
};

}  // namespace traintap::detail
