#pragma once

#include <string_view>

// Recognizes the files that are given to a reader by mistake, so that its error can name them.
namespace traintap::detail {

struct KnownFormat {
  /// The file's first bytes.
  std::string_view signature{};
  /// Completes "it is ...".
  std::string_view name{};
  /// What to do if a safetensors file was wanted.
  std::string_view tensors_advice = "Give a file that save_weights or Python's safetensors wrote.";
  /// Bytes that must also be near the start. A zip archive names its first member there.
  std::string_view mark{};
  /// What to do if a text file was wanted.
  std::string_view text_advice = "Save it as plain text in UTF-8.";
};

/// How many of a file's first bytes `known_format` needs.
inline constexpr int known_format_bytes = 256;

/// The format of a file that begins with `start`, or null.
inline const KnownFormat* known_format(std::string_view start) {
  constexpr std::string_view keras =
      "Convert it with examples/python/from_keras.py; see docs/from-keras.md.";
  constexpr std::string_view python =
      "Load it in Python, and save its arrays with safetensors' save_file, named <layer>/<weight> "
      "and in Keras's layouts; see docs/from-keras.md.";
  constexpr std::string_view fetch = "Run \"git lfs pull\" to fetch the file itself.";
  static constexpr KnownFormat formats[] = {
      {"PK\3\4", "a Keras model (.keras)", keras, "metadata.json"},
      {"PK\3\4", "a PyTorch file", python, "/data.pkl"},
      {"PK\3\4", "a NumPy archive (.npz)", python, ".npy"},
      {"PK\3\4", "a zip archive or an Excel workbook"},
      {"\x89HDF", "an HDF5 file (.h5)", keras},
      {"\x80\2", "a Python pickle or an old PyTorch file", python},
      {"\x80\3", "a Python pickle", python},
      {"\x80\4", "a Python pickle", python},
      {"\x80\5", "a Python pickle", python},
      {"\x93NUMPY", "a .npy file", python},
      {"version https://git-lfs", "a Git LFS pointer", fetch, "", fetch},
      {"\xD0\xCF\x11\xE0", "an Excel workbook"},
      {"\x1F\x8B", "compressed with gzip", "Unpack it first."},
      {"PAR1\x15", "a Parquet file"},
      {{"\xFF\xFE\0\0", 4}, "in UTF-32"},
      {{"\0\0\xFE\xFF", 4}, "in UTF-32"}};
  for (const KnownFormat& format : formats) {
    if (start.starts_with(format.signature) && start.find(format.mark) != std::string_view::npos) {
      return &format;
    }
  }
  return nullptr;
}

}  // namespace traintap::detail
