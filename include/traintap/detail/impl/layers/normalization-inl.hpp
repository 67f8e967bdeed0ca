#pragma once

#include "traintap/layers/normalization.hpp"

#include "traintap/detail/ops/masks.hpp"
#include "traintap/detail/ops/normalization.hpp"
#include "traintap/detail/support/column_names.hpp"
#include "traintap/detail/support/finite.hpp"

namespace traintap {

namespace detail {

/// Each feature's mean and variance over one or more batches, by Welford's method.
template <class T>
struct RunningMoments {
  std::vector<double> means{};
  std::vector<double> squares{};
  double lines = 0;

  /// Without `row_ids`, errors name a row by its position.
  void add(const Tensor<T>& values, const Tensor<Index>& row_ids,
           const std::vector<std::string>& column_names, std::optional<double> padding) {
    const Index features = values.shape().rank() == 1 ? 1 : values.shape()[-1];
    if (lines == 0) means = squares = std::vector<double>(to_size(features));
    if (features != std::ssize(means)) {
      fail("Normalization: adapt got rows of ", means.size(), " features, and then of ", features,
           ".");
    }
    const auto is_padding = [&](T value) {
      return equals_padding(value, static_cast<T>(*padding));
    };
    for (Index at = 0; at < values.size(); at += features) {
      const T* value = values.data() + at;
      if (padding && values.shape().rank() > 2 && std::all_of(value, value + features, is_padding))
        continue;
      if (const Index column = find_non_finite(value, features); column >= 0) {
        const Index row = at / values.shape().elements(1);
        fail("Normalization: adapt needs finite data, but row ",
             row_ids.size() > 0 ? row_ids[row] : row, " holds ", value[column], " in column ",
             column_label(column_names, column, features), ". Fill in or leave out such rows.");
      }
      ++lines;
      for (std::size_t i = 0; i < means.size(); ++i, ++value) {
        const double before = *value - means[i];
        means[i] += before / lines;
        squares[i] += before * (*value - means[i]);
      }
    }
  }

  std::vector<double> variances(double if_constant) const {
    std::vector<double> result = squares;
    for (double& square : result) square = square > 0 ? square / lines : if_constant;
    return result;
  }
};

/// The options of a statistic that starts as `adapted`, or from `otherwise` if that is empty.
template <class T>
WeightOptions statistic_options(const Tensor<T>& adapted, const Initializer& otherwise) {
  const Initializer given = [adapted](const Shape&, const Random&) { return adapted; };
  return {.initializer = adapted.size() > 0 ? given : otherwise, .learned = false};
}

}  // namespace detail

template <class T>
Normalization<T>::Normalization(const LayerOptions& options)
    : Layer<T>("normalization", options.name), added_(std::make_shared<bool>(false)) {}

template <class T>
void Normalization<T>::require_not_added() const {
  if (added_ == nullptr || *added_) {
    detail::fail("Normalization: adapt came after the layer was added to a model, which holds ",
                 "its own copy. Call adapt first.");
  }
}

template <class T>
Normalization<T>& Normalization<T>::adapt(const Array& data) {
  require_not_added();
  const Tensor<double> values(data);
  if (values.shape().rank() == 0 || values.size() == 0) {
    detail::fail("Normalization: adapt needs at least one row, but got shape ", values.shape(),
                 ".");
  }
  detail::RunningMoments<double> moments;
  moments.add(values, {}, {}, std::nullopt);
  adapted_mean_ = Tensor<double>(moments.means);
  adapted_variance_ = Tensor<double>(moments.variances(0));  // as in Keras
  return *this;
}

template <class T>
Normalization<T>& Normalization<T>::adapt_to(const std::function<const Batch<T>*()>& next,
                                             std::string_view field,
                                             const std::vector<std::string>& column_names,
                                             std::optional<double> padding) {
  require_not_added();
  detail::RunningMoments<T> moments;
  while (const Batch<T>* batch = next()) {
    moments.add((*batch)[field], batch->row_ids, column_names, padding);
  }
  if (moments.means.empty()) detail::fail("Normalization: adapt needs at least one row.");
  adapted_mean_ = Tensor<double>(moments.means);
  // With a variance of 0, a category that only later rows have would be scaled to 10⁷.
  adapted_variance_ = Tensor<double>(moments.variances(1));
  return *this;
}

template <class T>
Shape Normalization<T>::build(Build<T>& build) {
  const Shape shape{build.features()};
  if (adapted_mean_.size() > 0 && adapted_mean_.shape() != shape) {
    build.fail("it was adapted to ", adapted_mean_.size(), " features, but a row has shape ",
               build.input_shape(), ". Adapt it to the data that it will get.");
  }
  mean_ = build.add_weight("mean", shape, detail::statistic_options(adapted_mean_, Zeros()));
  variance_ =
      build.add_weight("variance", shape, detail::statistic_options(adapted_variance_, Ones()));
  *added_ = true;
  return build.input_shape();
}

template <class T>
Var<T> Normalization<T>::call(const Call<T>& call) const {
  return detail::normalization(call.input(), mean_->value().data(), variance_->value().data());
}

}  // namespace traintap
