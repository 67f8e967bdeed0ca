#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "traintap/autodiff/operations.hpp"
#include "traintap/core/random.hpp"
#include "traintap/detail/autodiff/operation.hpp"

namespace traintap::detail {

/// One output of a step, before its softmax or sigmoid if it has one.
template <class T>
struct OutputLogits {
  OutputLogits(const Tape<T>& tape, TapeNode<T>& output, OutputActivation activation)
      : activated(output.activation != OutputActivation::none),
        kind(activation),
        values(var_of(tape, activated ? *output.inputs.front() : output)) {}

  /// Whether the model applies the activation, rather than the loss.
  bool activated;
  OutputActivation kind;
  Var<T> values;

  Var<T> activate(const Var<T>& logits) const {
    return kind == OutputActivation::softmax ? softmax(logits) : sigmoid(logits);
  }

  /// The output as if the logits were divided by `temperature`, with their gradient unscaled.
  ///
  /// Where a probability rounds to 1, its logit's gradient is lost. A softmax is the same without
  /// its largest logit, and subtracting that one gives it minus the sum of the others' gradients.
  Var<T> softened(double temperature) const {
    Var<T> logits = values;
    if (temperature != 1) logits = logits + stop_gradient(values * (1 / temperature - 1));
    if (kind == OutputActivation::softmax) logits = logits - max(logits, -1, keepdims);
    return activated ? activate(logits) : logits;
  }

  /// Noise in the logits' shape, whose covariance is the Hessian of a row's cross-entropy or, if
  /// there is no activation, of its mean squared error. `weights` may be null. With a `mask`, a
  /// row's loss is the sum over the steps that it keeps.
  Tensor<T> noise(const TapeNode<T>* weights, const TapeNode<T>* mask, const Random& random) const {
    const Tensor<T> p = activate(values).value();
    const bool joint = kind == OutputActivation::softmax;
    const Index width = joint ? p.shape()[-1] : 1;
    const Index averaged = mask != nullptr ? p.size() / mask->size() : p.shape().elements(1);
    const double share = static_cast<double>(width) / static_cast<double>(averaged);
    Index draws = 0;
    Tensor<T> result;
    T* out = overwrite(result, p.shape());
    for (Index at = 0; at < p.size(); at += width) {
      if (mask != nullptr && mask->data[at / averaged] == 0) {
        std::fill_n(out + at, width, T(0));
        continue;
      }
      const double weight = weights ? std::abs(weights->data[at * weights->size() / p.size()]) : 1;
      T total = 0;
      for (Index i = at; i < at + width; ++i) {
        const double variance = kind == OutputActivation::none ? 2 : p[i] * (joint ? 1 : 1 - p[i]);
        const double sign = random.uniform(draws++) < 0.5 ? -1 : 1;
        total += out[i] = static_cast<T>(sign * std::sqrt(variance * weight * share));
      }
      for (Index i = at; joint && i < at + width; ++i) out[i] -= total * p[i];
    }
    return result;
  }
};

/// Finds the temperature for `InfluenceOptions::soften`. A classifier that has memorised its
/// training rows gives most of them no gradient, though it would be unsure of them had they been
/// left out. This finds the lowest temperature at which its doubt, which is 1 minus its highest
/// probability, is a sixth of a constant prediction's.
template <class T>
class TemperatureSearch {
 public:
  /// `mask` may be null.
  void add(const OutputLogits<T>& logits, const TapeNode<T>* mask) {
    joint_ = logits.kind == OutputActivation::softmax;
    const Index classes = logits.values.shape()[-1];
    sums_.resize(to_size(classes));
    for (std::size_t i = 0; i < doubts_.size(); ++i) {
      const Tensor<T> p = logits.activate(logits.values / temperature(i)).value();
      for (Index at = 0; at < p.size(); at += classes) {
        if (mask != nullptr && mask->data[at / classes] == 0) continue;
        doubts_[i] += doubt(p.data() + at, 1);
        if (i > 0) continue;
        for (Index unit = 0; unit < classes; ++unit) sums_[to_size(unit)] += p[at + unit];
        ++count_;
      }
    }
  }

  double result() const {
    std::size_t i = 0;
    while (count_ > 0 && i + 1 < doubts_.size() && 6 * doubts_[i] < doubt(sums_.data(), count_))
      ++i;
    return temperature(i);
  }

 private:
  static double temperature(std::size_t i) { return std::exp2(static_cast<double>(i) / 4); }

  /// `p` has a probability for each class, times `whole`.
  template <class Number>
  double doubt(const Number* p, double whole) const {
    if (joint_) return whole - *std::max_element(p, p + sums_.size());
    double sum = 0;
    for (std::size_t i = 0; i < sums_.size(); ++i) sum += std::min<double>(p[i], whole - p[i]);
    return sum;
  }

  bool joint_ = false;
  double count_ = 0;
  std::vector<double> sums_;
  std::array<double, 17> doubts_{};
};

}  // namespace traintap::detail
