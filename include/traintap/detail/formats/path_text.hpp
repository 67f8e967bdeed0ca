#pragma once

#include <filesystem>
#include <string>

namespace traintap::detail {

/// A path as text. On Windows that is UTF-8, since `string()` may throw there for a character that
/// the machine's code page lacks.
inline std::string path_text(const std::filesystem::path& path) {
#ifdef _WIN32
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
#else
  return path.string();
#endif
}

}  // namespace traintap::detail
