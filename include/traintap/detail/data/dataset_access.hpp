#pragma once

#include <memory>
#include <utility>

#include "traintap/data/dataset.hpp"
#include "traintap/detail/data/source.hpp"

namespace traintap::detail {

/// What the library needs of a `Dataset` beyond its public members.
struct DatasetAccess {
  /// Whether a pass runs no user code and consumes no stream.
  template <class T>
  static bool reads_only_arrays(const Dataset<T>& data) {
    return data.source_->only_arrays;
  }

  /// The table's column names, in the form that `column_names_in` reads, or null. They live as long
  /// as any copy of the dataset.
  template <class T>
  static const State* column_names(const Dataset<T>& data) {
    return data.source_->column_names.get();
  }

  template <class T>
  static Dataset<T> with_column_names(const Dataset<T>& data, std::shared_ptr<const State> names) {
    const auto source = std::make_shared<Source<T>>(*data.source_);
    source->column_names = std::move(names);
    return Dataset<T>(source);
  }
};

}  // namespace traintap::detail
