#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <string_view>

#include <traintap/detail/formats/file.hpp>

namespace tt = traintap;

namespace fuzzing {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// This process's one scratch file, which now holds `bytes`.
inline std::filesystem::path file_with(std::string_view bytes) {
  struct Scratch {
    std::filesystem::path path = std::filesystem::temp_directory_path() /
                                 ("traintap-fuzz-" + std::to_string(std::random_device()()));
    tt::detail::File file{path, tt::detail::File::Mode::create};
    ~Scratch() {
      std::error_code ignored;
      std::filesystem::remove(path, ignored);
    }
  };
  static Scratch scratch;
  scratch.file.write_at(0, bytes);
  scratch.file.resize(std::ssize(bytes));
  return scratch.path;
}

/// Each edit is a file and an action, two bytes of place, a length, and that many bytes.
template <class Files>
Files edited(Files files, std::string_view edits) {
  while (edits.size() >= 4) {
    const auto byte = [&](std::size_t i) -> std::size_t {
      return static_cast<std::uint8_t>(edits[i]);
    };
    std::string& file = files[byte(0) % files.size()];
    const std::size_t place = (byte(1) * 256 + byte(2)) % (file.size() + 1);
    const std::string_view bytes = edits.substr(4, byte(3) % 32);
    const std::array<std::size_t, 4> removed{bytes.size(), 0, 1, std::string::npos};
    file.replace(place, removed[byte(0) / 64], bytes);
    edits.remove_prefix(4 + bytes.size());
  }
  return files;
}

inline void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "not true: " << claim << '\n';
  std::abort();
}

template <class Action>
void answer_or_refuse(Action action) {
  try {
    action();
  } catch (const tt::Error& error) {
    require(!error.message().empty(), "an error says why");
  }
}

}  // namespace fuzzing
