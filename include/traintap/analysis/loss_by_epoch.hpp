#pragma once

#include <vector>

#include "traintap/analysis/suspect_labels.hpp"
#include "traintap/capture/filter.hpp"
#include "traintap/capture/store.hpp"
#include "traintap/core/count.hpp"
#include "traintap/detail/capture/result_array.hpp"

namespace traintap {

namespace detail {
template <class T>
void read_loss_by_epoch(const Store<T>& store, const Filter& filter, std::vector<Index>& row_ids,
                        std::vector<Index>& epochs, const AllocateResult<double>& allocate);
}

/// A table of losses, with a row for each row of the data and a column for each epoch.
struct LossByEpoch {
  /// The id of each of the table's rows, in rising order.
  std::vector<Index> row_ids{};
  /// The epoch of each of its columns, in rising order.
  std::vector<Index> epochs{};
  /// Each row's last "sample_loss" in each epoch, in shape (rows, epochs). It is NaN where the row
  /// was not seen.
  xt::xarray<double> loss{};
};

/// Returns the loss of every training row in every epoch. It ranks nothing and leaves no row out.
///
/// The phase is chosen as in `suspect_labels`. It is an error unless "sample_loss" was collected
/// without a reducer.
template <class T>
[[gnu::always_inline]] inline LossByEpoch loss_by_epoch(const Store<T>& store,
                                                        const Filter& filter = {}) {
  LossByEpoch result;
  result.loss = detail::result_array<double>([&](const auto& out) {
    detail::read_loss_by_epoch(store, filter, result.row_ids, result.epochs, out);
  });
  return result;
}

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/analysis/loss_by_epoch-inl.hpp"
#endif
