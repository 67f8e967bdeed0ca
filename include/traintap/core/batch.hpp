#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/tensor.hpp"

namespace traintap {

/// Some rows of data, as named tensors. A loop over `Dataset::batches` gives these.
///
/// In every field, row i is the source's row `row_ids[i]`. A batch owns its tensors, so you may
/// keep it for as long as you like.
///
/// ```cpp
/// for (const tt::Batch<>& batch : data.batches({.batch_size = 8})) {
///   std::cout << batch.row_ids << batch["x"].shape() << '\n';
/// }
/// ```
template <class T = float>
struct Batch {
  /// One named tensor of a batch.
  struct Field {
    /// "x", "y_true" or "sample_weight", one of their children such as "x/age", or "extra/<name>".
    std::string name{};
    /// The numbers, rows first.
    Tensor<T> values{};
  };

  /// The id that each row has in its source.
  Tensor<Index> row_ids{};
  /// The inputs, targets, sample weights and extras.
  std::vector<Field> fields{};

  /// The number of rows.
  Index size() const { return row_ids.size(); }

  /// The values of a field, or null if there is none of that name. The pointer is valid until a
  /// field is added or removed.
  const Tensor<T>* find(std::string_view name) const {
    for (const Field& field : fields) {
      if (field.name == name) return &field.values;
    }
    return nullptr;
  }

  /// Whether there is a field of that name.
  bool contains(std::string_view name) const { return find(name) != nullptr; }

  /// The values of a field. An unknown name is an error that lists the fields.
  Tensor<T> operator[](std::string_view name) const;

  /// Copies `values` into the field of that name, which is added if it is new.
  void set(std::string_view name, const Array& values);

  /// Removes a field and returns its values. An unknown name is an error.
  Tensor<T> remove(std::string_view name);

  /// The names of the fields, in order.
  std::vector<std::string> names() const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/batch-inl.hpp"
#endif
