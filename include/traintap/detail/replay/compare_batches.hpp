#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/replay/difference_text.hpp"
#include "traintap/detail/replay/tensor_gap.hpp"
#include "traintap/detail/support/sorted_order.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// The kinds of value, in the order in which a step computes them.
enum class Cause { input, field, forward, loss, gradient, weight_gradient, on_request, weight };

constexpr Cause cause_of(std::string_view name) {
  using namespace value_name;
  if (is_within(name, x)) return Cause::input;
  if (is_within(name, y_true) || is_within(name, sample_weight) || is_within(name, extra)) {
    return Cause::field;
  }
  if (is_on_request(name)) return Cause::on_request;
  if (is_within(name, loss)) return Cause::loss;
  if (is_within(name, weight)) return Cause::weight;
  if (is_weight_or_its_gradient(name)) return Cause::weight_gradient;
  return is_within(name, gradient) ? Cause::gradient : Cause::forward;
}

/// A batch lists its values in the order of the forward pass. Gradients come about in the reverse
/// order, though those of one layer's weights keep theirs.
template <class = void>
std::vector<std::size_t> order_of_cause(const std::vector<std::string>& names) {
  std::vector<std::size_t> group(names.size());
  const auto layer = [&](std::size_t i) { return names[i].substr(0, names[i].rfind('/')); };
  for (std::size_t i = 1; i < names.size(); ++i) {
    const bool joins = cause_of(names[i]) == Cause::weight_gradient && layer(i) == layer(i - 1);
    group[i] = joins ? group[i - 1] : i;
  }
  return sorted_order(names.size(), [&](std::size_t a, std::size_t b) {
    const Cause cause = cause_of(names[a]);
    if (cause != cause_of(names[b])) return cause < cause_of(names[b]);
    return (cause == Cause::gradient || cause == Cause::weight_gradient) && group[a] > group[b];
  });
}

template <class T>
BatchInfo info_of(const Snapshot<T>& batch) {
  return {batch.phase(), batch.epoch(), batch.step(), batch.batch(), batch.outcome()};
}

/// Compares one batch of two runs, which may differ in their scalar.
template <class A, class B>
class BatchComparison {
 public:
  BatchComparison(const Snapshot<A>& a, const Snapshot<B>& b, const DifferenceOptions& options)
      : a_(a), b_(b), options_(options) {}

  std::optional<Difference> first() const {
    if (auto found = row_ids()) return found;
    if (auto found = difference_in_epoch(info_of(a_), info_of(b_))) return found;
    if (auto found = values(Cause::input, Cause::loss)) return found;
    // A batch has its loss even if that name was not collected.
    if (a_.phase() != Phase::predict) {
      const auto loss_a = Tensor<A>::full({}, a_.loss());
      if (auto found = value(value_name::loss, loss_a, Tensor<B>::full({}, b_.loss())))
        return found;
    }
    if (auto found = values(Cause::gradient, Cause::on_request)) return found;
    if (auto found = difference_in_outcome(info_of(a_), info_of(b_))) return found;
    return values(Cause::weight, Cause::weight);
  }

 private:
  std::optional<Difference> row_ids() const {
    const Tensor<Index> a = a_.row_ids();
    const Tensor<Index> b = b_.row_ids();
    if (a == b) return std::nullopt;
    Difference found = difference_at(info_of(a_), "row_ids");
    for (Index i = 0; i < a.size(); ++i) {
      if (i >= b.size() || a[i] != b[i]) found.row_ids.push_back(a[i]);
    }
    found.explanation =
        a.size() != b.size()
            ? str_cat("The batch has ", a.size(), " rows against ", b.size(), ".")
            : "The second run has other rows there, or another order. The ids are the first run's.";
    return found;
  }

  std::optional<Difference> values(Cause from, Cause to) const {
    for (const std::size_t i : order_) {
      const std::string& name = names_[i];
      if (cause_of(name) < from || cause_of(name) > to) continue;
      const std::string other = options_.second_name(name);
      if (!b_.contains(other)) continue;
      if (auto found = value(name, a_[name], b_[other])) return found;
    }
    return std::nullopt;
  }

  std::optional<Difference> value(std::string_view name, const Tensor<A>& a,
                                  const Tensor<B>& b) const {
    if (a.shape() != b.shape()) {
      return difference_at(info_of(a_), name,
                           str_cat("It has shape ", a.shape(), " against ", b.shape(), "."));
    }
    const bool has_rows =
        !is_weight_or_its_gradient(name) && a.shape().rank() > 0 && a.shape()[0] == a_.size();
    const double epsilon =
        std::max<double>(std::numeric_limits<A>::epsilon(), std::numeric_limits<B>::epsilon());
    Difference found = difference_at(info_of(a_), name);
    if (!measure_gap(a, b, has_rows ? a_.row_ids() : Tensor<Index>(), epsilon, options_, found)) {
      return std::nullopt;
    }
    return found;
  }

  const Snapshot<A>& a_;
  const Snapshot<B>& b_;
  const DifferenceOptions& options_;
  std::vector<std::string> names_ = a_.names();
  std::vector<std::size_t> order_ = order_of_cause(names_);
};

}  // namespace traintap::detail
