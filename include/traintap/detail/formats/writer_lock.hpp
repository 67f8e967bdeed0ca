#pragma once

#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include "traintap/detail/formats/file.hpp"

namespace traintap::detail {

/// Makes one run the only writer of a file, among all threads and processes. Readers ignore it.
///
/// The file itself cannot carry the lock, since `replace_file` puts another in its place. So an
/// empty file beside it does. The one that a killed process leaves is unlocked, and blocks nobody.
class WriterLock {
 public:
  WriterLock() = default;
  /// The lock stays with its holder: it is neither copied nor assigned.
  WriterLock(const WriterLock& /*other*/) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  WriterLock& operator=(const WriterLock& /*other*/) { return *this; }
  ~WriterLock() { release(); }

  bool is_held() const { return file_ != nullptr; }

  /// False if somebody else holds the lock of `path`. It is an error if no file can be made there.
  [[nodiscard, gnu::cold]] bool try_acquire(const std::filesystem::path& path) {
    release();
    // The first attempt also fails if it meets a holder who is just removing the file.
    for (int attempt = 0; attempt < 2 && !is_held(); ++attempt) {
      auto file = std::make_unique<File>(link_target(path) += ".traintap-lock", File::Mode::create);
      if (file->try_lock()) file_ = std::move(file);
    }
    return is_held();
  }

  void release() noexcept {
    if (!is_held()) return;
    std::error_code ignored;
    std::filesystem::remove(file_->path(), ignored);
    file_.reset();
  }

 private:
  std::unique_ptr<File> file_;
};

}  // namespace traintap::detail
