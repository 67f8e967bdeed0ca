#pragma once

#include <vector>

#include "traintap/analysis/row_statistics.hpp"
#include "traintap/capture/filter.hpp"
#include "traintap/capture/store.hpp"

namespace traintap {

/// Ranks the training rows of a capture by how likely their labels are to be wrong, with the most
/// suspect first.
///
/// A model learns the classes before it memorises exceptions, so a row with a wrong label keeps a
/// low margin for a long time. Without classes, the rows are ranked by their loss.
///
/// ```cpp
/// const tt::RowStatistics worst = tt::suspect_labels(store).front();
/// std::cout << "Row " << worst.id << " says " << worst.label << ", not " << worst.preferred;
/// ```
///
/// The store needs "y_true" and "y_pred", or "sample_loss", collected without a reducer. A default
/// `Collector` keeps all that is needed. The filter may choose another phase, and a store without
/// training batches is read in a phase that it has.
///
/// A row whose weight is always 0, or whose labels are all the loss's `ignore_class`, is left out.
/// Any other weight counts in full. For this to work, collect:
///
/// - "sample_weight", if rows or classes have weights;
/// - "sample_loss", if time steps or outputs have weights, or there is an `ignore_class`;
/// - "sample_weight", "y_true" and "y_pred", if time steps have weights in a loop of your own or a
///   capture of release 0.1.0.
template <class T>
std::vector<RowStatistics> suspect_labels(const Store<T>& store, const RowOptions& options = {},
                                          const Filter& filter = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/analysis/suspect_labels-inl.hpp"
#endif
