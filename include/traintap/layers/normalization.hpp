#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/array.hpp"
#include "traintap/core/batch.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

template <class T>
class Dataset;

/// Standardizes each feature of the last axis with fixed statistics: (x - mean) / √variance. The
/// shape is unchanged, and a mask is passed on.
///
/// ```cpp
/// model.input({4});
/// model.add(tt::Normalization().adapt(data));
/// ```
///
/// The statistics come from `adapt`, and are 0 and 1 without it. Unlike in Keras, `adapt` must come
/// before the layer is added to a model, and there is no "count" weight. The statistics are saved
/// with the weights, and training does not change them.
template <class T = float>
class Normalization : public Layer<T> {
 public:
  /// Starts with mean 0 and variance 1.
  explicit Normalization(const LayerOptions& options = {});

  /// Computes the statistics of an array whose first axis is the rows, and returns this layer. As
  /// in Keras, a constant feature gets the variance 0 and the divisor 1e-7, so any other value of
  /// it becomes huge. Throws if the data is empty or not finite, or if the layer has already been
  /// added to a model.
  Normalization& adapt(const Array& data);

  /// Computes the statistics of one field of a dataset, which it reads once, a batch at a time. A
  /// constant feature gets the variance 1, so a rare category that these rows lack keeps a normal
  /// scale in other rows. Steps that the dataset has added as padding are left out.
  template <std::same_as<T> Scalar>
  Normalization& adapt(const Dataset<Scalar>& data, std::string_view field = "x") {
    if (data.endless()) {
      detail::fail("Normalization: adapt reads all rows, but this dataset repeats without end. ",
                   "Adapt before repeat(), or to take(n).");
    }
    auto batches = data.batches({.batch_size = 1024});
    return adapt_to([&] { return batches.next(); }, field, data.column_names(field),
                    data.padding());
  }

  /// Makes "mean" and "variance", each of shape (features). Throws if the layer was adapted to
  /// another number of features.
  Shape build(Build<T>& build) override;
  /// Normalizes one batch.
  Var<T> call(const Call<T>& call) const override;

 private:
  void require_not_added() const;
  Normalization& adapt_to(const std::function<const Batch<T>*()>& next, std::string_view field,
                          const std::vector<std::string>& column_names,
                          std::optional<double> padding);

  Tensor<double> adapted_mean_;
  Tensor<double> adapted_variance_;
  /// All copies point to one flag, so the user's object knows when a model has built its own copy.
  /// Null in a layer that was moved from.
  std::shared_ptr<bool> added_;
  const Weight<T>* mean_ = nullptr;
  const Weight<T>* variance_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/normalization-inl.hpp"
#endif
