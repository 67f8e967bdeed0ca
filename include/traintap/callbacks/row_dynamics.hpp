#pragma once

#include <string_view>
#include <vector>

#include "traintap/analysis/row_statistics.hpp"
#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

namespace detail {
template <class T>
class RowTracker;
}

/// Ranks the training rows by how likely their labels are to be wrong. It gives the result of
/// `tt::suspect_labels` without keeping the batches.
///
/// ```cpp
/// tt::RowDynamics dynamics;
/// trainer.fit(data, {.epochs = 10, .callbacks = {dynamics}});
/// std::cout << "The most suspect row is " << dynamics.suspect_labels().front().id << '\n';
/// ```
///
/// Its memory grows with the rows, and not with the steps or the classes. It accumulates across
/// runs. Among several ranks it is an error, so capture the run and call `tt::suspect_labels` on
/// the merged store.
template <class T = float>
class RowDynamics : public Callback<T> {
 public:
  /// Judges a model with one output, and infers what its predictions are.
  RowDynamics();
  /// The options name one of several outputs, or say what the predictions are.
  explicit RowDynamics(const RowOptions& options);
  /// A copy is independent of the original.
  RowDynamics(const RowDynamics& other);
  RowDynamics& operator=(const RowDynamics& other);
  RowDynamics(RowDynamics&& other) noexcept;
  RowDynamics& operator=(RowDynamics&& other) noexcept;
  ~RowDynamics() override;

  /// The statistics of every row that has counted, the most suspect first.
  std::vector<RowStatistics> suspect_labels() const;

  /// True for the output's targets and predictions, and for "sample_loss" and "sample_weight".
  bool wants(std::string_view name) const override;

  /// A run on several ranks is an error, because no rank sees all of a row's history.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Adds the batch's rows. It is an error if the batch has neither targets and predictions nor a
  /// loss for each row.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Adds the rows of a step that threw.
  void keep_failed_step(const BatchEnd<T>& e) override;

  /// Saves the statistics of all rows.
  void save_state(State& state) override;
  /// Restores them.
  void load_state(const State& state) override;
  /// Returns "RowDynamics". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "RowDynamics"); }

 private:
  bool track(const BatchEnd<T>& e);

  bool names_an_output_ = false;
  detail::Boxed<detail::RowTracker<T>> tracker_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/row_dynamics-inl.hpp"
#endif
