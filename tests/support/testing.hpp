#pragma once

#include <traintap/adapters/catch2.hpp>
#include <traintap/core/random.hpp>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#if __has_include(<catch2/generators/catch_generators.hpp>)
#include <catch2/generators/catch_generators.hpp>  // GENERATE, which Catch2 3 keeps apart
#endif

namespace tt = traintap;

namespace support {

/// The message of the `tt::Error` that `action` throws.
template <class F>
std::string error_of(F action) {
  try {
    action();
  } catch (const tt::Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// Matches a text that holds every one of the phrases.
class Says : public tt::detail::CatchMatcher<std::string> {
 public:
  template <class... Phrases>
  explicit Says(const Phrases&... phrases) : phrases_{std::string(phrases)...} {}

  bool match(const std::string& text) const override {
    return std::all_of(phrases_.begin(), phrases_.end(), [&](const std::string& phrase) {
      return text.find(phrase) != std::string::npos;
    });
  }
  std::string describe() const override { return "says all of: " + tt::detail::join(phrases_); }

 private:
  std::vector<std::string> phrases_;
};

/// Seeded numbers, uniform in [low, high).
template <class T = float>
tt::Tensor<T> random_tensor(const tt::Shape& shape, tt::Count seed, double low = -1,
                            double high = 1) {
  std::vector<double> values;
  for (tt::Index i = 0; i < shape.elements(); ++i) {
    values.push_back(low + (high - low) * tt::Random(seed).uniform(i));
  }
  return tt::Tensor<T>(values).reshaped(shape);
}

template <class T>
std::vector<T> to_vector(const tt::Tensor<T>& tensor) {
  return {tensor.begin(), tensor.end()};
}

/// An empty folder that is removed with this object. Its name is not ASCII, nor in one code page.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::random_device source;
    do {
      path_ = std::filesystem::temp_directory_path() / u8"traintap-\u00e9\u0436-";
      path_ += std::to_string(source());
    } while (!std::filesystem::create_directory(path_));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A checked-in file, by its path under tests/.
inline std::filesystem::path fixture(const std::filesystem::path& name) {
  return std::filesystem::path(TRAINTAP_TESTS_DIR) / name;
}

}  // namespace support

using support::error_of;
using support::Says;
