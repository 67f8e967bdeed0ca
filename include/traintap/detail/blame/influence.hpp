#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "traintap/blame/influential_rows.hpp"
#include "traintap/detail/blame/curvature.hpp"
#include "traintap/detail/support/sorted_order.hpp"

namespace traintap::detail {

/// One call of `influential_rows`. A row's score is -qᵀ H⁻¹ g, where q is the gradient of the
/// query's loss, g is that of the row's own, and H is the `Curvature`.
template <class T>
class Influence {
 public:
  /// With `each` there is one ranking for each query row, and otherwise one for their mean. With
  /// `each` the query rows go through the loss one at a time, since a loss may return one scalar
  /// for its whole batch.
  Influence(const TrainerState<T>& trainer, const Dataset<T>& train,
            const InfluenceOptions& options, bool each)
      : passes_(trainer, options.batch_size),
        query_passes_(trainer, each ? Index{1} : Index{options.batch_size}),
        train_(train),
        options_(options),
        each_(each) {}

  std::vector<InfluentialRows<T>> rank(const Dataset<T>& query) {
    const Index most = std::max<Index>(options_.max_bytes / Index{sizeof(T)} / size_, 1);
    queries_.reserve(to_size(size_ * (each_ ? std::min(most, query.rows().value_or(most)) : 1)));
    std::vector<Index> ids;
    query_passes_.for_each_row(query, "query", Seed::loss,
                               [&](const RowGradients<T>& row, Index id) {
                                 if (each_ && waiting() == most) score(1);
                                 if (each_ || ids.empty()) {
                                   results_.emplace_back().query_ids = Tensor<Index>({1}, {id});
                                   queries_.resize(queries_.size() + to_size(size_));
                                 }
                                 ids.push_back(id);
                                 results_.back().query_loss += query_passes_.loss_of(row);
                                 query_passes_.add_gradient(row, &*(queries_.end() - size_));
                               });
    if (!each_) {
      results_[0].query_ids = Tensor<Index>(ids);
      results_[0].query_loss /= static_cast<double>(ids.size());
    }
    score(each_ ? 1 : std::ssize(ids));
    return std::move(results_);
  }

 private:
  Index waiting() const { return std::ssize(queries_) / size_; }

  /// Ranks the training rows for the queries that are waiting, each a sum over `summed` rows.
  void score(Index summed) {
    if (options_.curvature && !curvature_) {
      if (options_.soften) passes_.soften_for(train_);
      curvature_.emplace(passes_, train_, options_.damping);
    }
    for (Index i = 0; curvature_ && i < waiting(); ++i)
      curvature_->divide(&queries_[to_size(i * size_)]);
    std::vector<Index> ids;
    const std::vector<T> products = multiply_by_rows(ids);
    for (Index i = 0; i < waiting(); ++i) {
      const auto product = [&](std::size_t row) {
        return products[row * to_size(waiting()) + to_size(i)];
      };
      InfluentialRows<T>& result = *(results_.end() - waiting() + i);
      result.reserve(ids.size());
      for (const std::size_t row :
           sorted_order(ids.size(), [&](auto a, auto b) { return product(a) < product(b); })) {
        result.push_back({ids[row], 0 - product(row) / static_cast<double>(summed)});
      }
    }
    queries_.clear();
  }

  /// The products of the training rows' gradients and the queries', in shape (rows, queries).
  std::vector<T> multiply_by_rows(std::vector<Index>& ids) {
    const Index count = waiting();
    const Index block = std::min<Index>(divide_up(count, 4), 128);
    std::vector<T> products;
    std::vector<T> rows;
    const auto flush = [&] {
      const Index held = std::ssize(rows) / size_;
      products.resize(ids.size() * to_size(count));
      T* out = products.data() + products.size() - held * count;
      if (block > 1) {
        multiply(matrix(rows.data(), held, size_),
                 matrix(queries_.data(), count, size_).transposed(), {out, count});
      } else {
        for (Index i = 0; i < count; ++i)
          out[i] = TRAINTAP_KERNEL(dot(rows.data(), queries_.data() + i * size_, size_));
      }
      rows.clear();
    };
    passes_.for_each_row(train_, "training", Seed::loss, [&](const RowGradients<T>& row, Index id) {
      if (std::ssize(rows) == block * size_) flush();
      ids.push_back(id);
      rows.resize(rows.size() + to_size(size_));
      passes_.add_gradient(row, &*(rows.end() - size_));
    });
    flush();
    return products;
  }

  RowPasses<T> passes_;
  RowPasses<T> query_passes_;
  const Dataset<T>& train_;
  InfluenceOptions options_;
  bool each_;
  Index size_ = passes_.parameters();
  std::optional<Curvature<T>> curvature_;
  /// The gradients of the queries that have no ranking yet.
  std::vector<T> queries_;
  std::vector<InfluentialRows<T>> results_;
};

}  // namespace traintap::detail
