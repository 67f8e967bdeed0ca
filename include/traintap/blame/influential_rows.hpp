#pragma once

#include <cstddef>
#include <iosfwd>
#include <vector>

#include "traintap/data/dataset.hpp"
#include "traintap/train/trainer.hpp"

namespace traintap {

/// The effect of one training row on the loss of a query.
struct RowInfluence {
  /// The row's id in the training data.
  Index id = 0;
  /// An estimate of how much higher the query's loss is than it would be after training without
  /// this row. It is negative for a row that helps.
  double score = 0;
};

/// The result of `influential_rows`: a vector of all training rows, from the one that raises the
/// query's loss most to the one that lowers it most.
template <class T = float>
struct InfluentialRows : std::vector<RowInfluence> {
  /// The ids of the query's rows.
  Tensor<Index> query_ids{};
  /// The query's loss, without penalties. With a mask or an `ignore_class` it is the mean over the
  /// time steps that count, whereas the scores are for their sum.
  double query_loss = 0;

  /// Prints the loss, and the five rows at each end.
  friend std::ostream& operator<<(std::ostream& out, const InfluentialRows& rows) {
    return rows.print(out);
  }

 private:
  std::ostream& print(std::ostream& out) const;
};

/// The options of `influential_rows`.
struct InfluenceOptions {
  /// Whether to allow for the curvature of the training loss. If not, a score is the plain product
  /// of two gradients, which is quicker and much less accurate.
  bool curvature = true;
  /// How far each weight's curvature is drawn towards its mean. Near 0, the curvature is used as it
  /// is, which suits a linear model that has converged.
  double damping = 1;
  /// Whether to raise the temperature of a classifier's predictions on its training rows, if it is
  /// very sure of them. Otherwise the rows that it has memorised have almost no gradient, and seem
  /// to have no effect. This needs `curvature`.
  bool soften = true;
  /// The number of rows that go through the model at a time.
  Count batch_size = 64;
  /// The memory for the queries' gradients, each of which is as large as the trainable weights. If
  /// they need more, `train` is read more often. The default is 1 GiB.
  Count max_bytes = Index{1} << 30;
  /// The number of threads that large operations may use.
  Count threads = 1;
};

/// Ranks the rows of `train` by their effect on the mean loss of `query`, which is any rows with
/// targets. It needs only the trained model and no recording, and does not change the Trainer.
///
/// ```cpp
/// const auto rows = tt::influential_rows(trainer, data, validation.skip(17).take(1));
/// std::cout << rows.front().id << " harms most, and " << rows.back().id << " helps most.\n";
/// ```
///
/// Trust the order more than the size of the scores, and look at the rows that it names. For a deep
/// network, the scores agree only in part with real retraining.
///
/// A score is an influence function: the product of two gradients through the inverse of the loss's
/// curvature, which is approximated by EK-FAC (George et al., 2018). The curvature is that of a
/// cross-entropy for logits, a softmax or a sigmoid, and that of a mean squared error for any other
/// output. Dropout is off. Penalties and `class_weight` are left out, so give the data a sample
/// weight instead.
///
/// `train` is read four times. The time grows with its rows, the queries and the trainable weights,
/// so in a large model freeze the layers that do not interest you.
template <class T>
InfluentialRows<T> influential_rows(const Trainer<T>& trainer, const Dataset<T>& train,
                                    const Dataset<T>& query, const InfluenceOptions& options = {});

/// Returns one ranking for each row of `queries`, in their order. This is much quicker than calling
/// `influential_rows` for each.
template <class T>
std::vector<InfluentialRows<T>> influential_rows_for_each(const Trainer<T>& trainer,
                                                          const Dataset<T>& train,
                                                          const Dataset<T>& queries,
                                                          const InfluenceOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/blame/influential_rows-inl.hpp"
#endif
