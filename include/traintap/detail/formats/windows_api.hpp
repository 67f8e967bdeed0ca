#pragma once

#include <cstdint>

// The few calls of Windows that traintap makes. <windows.h> would give the user's program thousands
// of macros, so they are declared here, with exactly its types: a program may include it as well.

struct _BY_HANDLE_FILE_INFORMATION;
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
union _LARGE_INTEGER;
struct HINSTANCE__;

namespace traintap::detail::windows {

using Handle = void*;
using Dword = unsigned long;
using Procedure = std::intptr_t(__stdcall*)();

extern "C" {
__declspec(dllimport) int __stdcall CloseHandle(Handle);
__declspec(dllimport) Handle __stdcall CreateFileW(const wchar_t*, Dword, Dword,
                                                   _SECURITY_ATTRIBUTES*, Dword, Dword, Handle);
__declspec(dllimport) int __stdcall FlushFileBuffers(Handle);
__declspec(dllimport) int __stdcall GetFileInformationByHandle(Handle,
                                                               _BY_HANDLE_FILE_INFORMATION*);
__declspec(dllimport) int __stdcall GetFileSizeEx(Handle, _LARGE_INTEGER*);
__declspec(dllimport) Dword __stdcall GetLastError();
__declspec(dllimport) HINSTANCE__* __stdcall GetModuleHandleW(const wchar_t*);
__declspec(dllimport) Procedure __stdcall GetProcAddress(HINSTANCE__*, const char*);
__declspec(dllimport) int __stdcall LockFileEx(Handle, Dword, Dword, Dword, Dword, _OVERLAPPED*);
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, Dword);
__declspec(dllimport) int __stdcall ReadFile(Handle, void*, Dword, Dword*, _OVERLAPPED*);
__declspec(dllimport) void __stdcall SetLastError(Dword);
__declspec(dllimport) void __stdcall Sleep(Dword);
__declspec(dllimport) int __stdcall UnlockFile(Handle, Dword, Dword, Dword, Dword);
__declspec(dllimport) int __stdcall WriteFile(Handle, const void*, Dword, Dword*, _OVERLAPPED*);
}

inline constexpr Dword generic_read = 0x80000000;
inline constexpr Dword generic_write = 0x40000000;
inline constexpr Dword delete_access = 0x10000;
inline constexpr Dword share_read_write_delete = 7;
inline constexpr Dword open_existing = 3;
inline constexpr Dword open_always = 4;
inline constexpr Dword backup_semantics = 0x2000000;
inline constexpr Dword lock_exclusive_or_fail = 3;
inline constexpr Dword replace_existing = 1;
inline constexpr Dword posix_semantics = 2;

/// Results of `GetLastError`.
enum Failure : Dword {
  file_not_found = 2,
  path_not_found = 3,
  access_denied = 5,
  write_protect = 19,
  sharing_violation = 32,
  lock_violation = 33,
  handle_eof = 38,
  handle_disk_full = 39,
  disk_full = 112,
  invalid_name = 123,
  name_too_long = 206,
  user_mapped_file = 1224,
};

/// OVERLAPPED, which says where in a file a call applies.
struct Position {
  explicit Position(std::int64_t at) : offset(at) {}
  _OVERLAPPED* get() { return reinterpret_cast<_OVERLAPPED*>(this); }

  std::uintptr_t status[2]{};
  std::int64_t offset;
  Handle event = nullptr;
};

/// BY_HANDLE_FILE_INFORMATION
struct FileInformation {
  _BY_HANDLE_FILE_INFORMATION* get() {
    return reinterpret_cast<_BY_HANDLE_FILE_INFORMATION*>(this);
  }

  Dword others[11]{};
  Dword index_high = 0;
  Dword index_low = 0;
};

/// FILE_RENAME_INFO, with room for the longest path.
struct RenameInformation {
  static constexpr int longest = 32767;

  Dword flags = 0;
  Handle root = nullptr;
  Dword name_bytes = 0;
  wchar_t name[longest + 1]{};
};

/// FILE_INFO_BY_HANDLE_CLASS
enum class Information { end_of_file = 6, rename_with_flags = 22 };

/// SetFileInformationByHandle. It is looked up, because its enum cannot be declared twice.
template <class Value>
bool set_information(Handle file, Information kind, Value& value) {
  static const Procedure found =
      GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "SetFileInformationByHandle");
  using Call = int(__stdcall*)(Handle, Information, void*, Dword);
  const auto call = reinterpret_cast<Call>(reinterpret_cast<void (*)()>(found));
  return call(file, kind, &value, sizeof value) != 0;
}

}  // namespace traintap::detail::windows
