#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "traintap/core/array.hpp"
#include "traintap/data/dataset.hpp"

namespace traintap {

/// One field of `from_sequences`, such as `{"x", tokens}`. It only carries an argument, so only its
/// constructors are part of the stable API.
struct NamedSequences {
  /// Takes a vector with an array for each row, whose first axis is the steps. A row may be a
  /// `std::vector<int>` of ids, an Eigen matrix of shape (steps, features), and so on.
  template <ArrayLike Row>
    requires(!std::is_arithmetic_v<Row>)
  NamedSequences(std::string field, const std::vector<Row>& sequences) : name(std::move(field)) {
    rows.reserve(sequences.size());
    for (const Row& row : sequences) rows.emplace_back(Tensor<double>(row));
  }
  /// Takes an ordinary array with the rows first, such as one label for each sequence.
  NamedSequences(std::string field, const Array& array)
      : name(std::move(field)), whole(Tensor<double>(array)) {}

  /// The field's name, such as "x" or "y_true".
  std::string name;
  /// Copies of the rows, if they were given one by one.
  std::vector<Tensor<double>> rows;
  /// A copy of the array, if the field was given as one.
  std::optional<Tensor<double>> whole;
};

/// The options of `from_sequences`.
struct SequencesOptions {
  /// The number with which the shorter rows are padded, in every field. Give a `Masking` layer the
  /// same number as its `mask_value`.
  double padding = 0;
  /// One whole number for each row. Without them, a row's id is its position.
  std::optional<Array> row_ids{};
};

/// Makes a dataset of sequences that differ in length. Each batch pads its rows at the end, to the
/// length of its longest. The rows are copied.
///
/// ```cpp
/// const std::vector<std::vector<int>> words{{4, 9, 2}, {7}};
/// const std::vector<std::vector<int>> tags{{1, 2, 1}, {3}};
/// const tt::Dataset<> tagged = tt::from_sequences({{"x", words}, {"y_true", tags}});
/// ```
///
/// To keep the padding out of the loss and the metrics, start the model with `Masking`, or with an
/// `Embedding` that has `mask_zero`.
template <class T = float>
Dataset<T> from_sequences(const std::vector<NamedSequences>& fields,
                          const SequencesOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/data/sequences-inl.hpp"
#endif
