// The README's program before <windows.h>, against which traintap's own declarations are checked.
#include <traintap/detail/formats/windows_api.hpp>

#include "readme.cpp"

#ifdef _WINDOWS_
#error "traintap must not include <windows.h>"
#endif

#include <windows.h>

#include <cstddef>

namespace ours = traintap::detail::windows;

static_assert(sizeof(ours::Position) == sizeof(OVERLAPPED));
static_assert(offsetof(ours::Position, offset) == offsetof(OVERLAPPED, Offset));
static_assert(sizeof(ours::FileInformation) == sizeof(BY_HANDLE_FILE_INFORMATION));
static_assert(offsetof(ours::FileInformation, index_high) ==
              offsetof(BY_HANDLE_FILE_INFORMATION, nFileIndexHigh));
static_assert(offsetof(ours::RenameInformation, name_bytes) ==
              offsetof(FILE_RENAME_INFO, FileNameLength));
static_assert(offsetof(ours::RenameInformation, name) == offsetof(FILE_RENAME_INFO, FileName));
