#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "traintap/data/dataset.hpp"
#include "traintap/io/npy.hpp"

namespace traintap {

/// A .npy file and the field that it holds: `{"x", "images.npy"}`.
struct NamedFile {
  /// The field's name, such as "x" or "y_true".
  std::string name;
  /// A file from `numpy.save` whose first axis is the rows.
  std::filesystem::path path;
};

/// Streams the rows of .npy files, one file for each field, in bounded memory.
///
/// ```cpp
/// const tt::Dataset<> images = tt::stream_npy({{"x", "x.npy"}, {"y_true", "labels.npy"}});
/// ```
///
/// The files are opened and checked now, and must have the same number of rows. A pass reads about
/// a million numbers of each at a time. A stream is shuffled through a buffer. For a full
/// permutation, load the files with `read_npy` and `from_arrays` instead.
template <class T = float>
Dataset<T> stream_npy(const std::vector<NamedFile>& files);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/npy_stream-inl.hpp"
#endif
