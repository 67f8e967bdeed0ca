#pragma once

#include <initializer_list>
#include <memory>

#include <string_view>

#include "traintap/hooks/callback.hpp"
#include "traintap/hooks/hooks_options.hpp"
#include "traintap/hooks/offer.hpp"

namespace traintap {

namespace detail {
template <class T>
class HookDriver;
template <class T>
struct RunState;
enum class Stage;
struct HooksAccess;
}  // namespace detail

/// Fires the hooks from a training loop of your own, so that collectors and other callbacks work
/// without the Trainer. It only reads your arrays, so the weights come out as they would without
/// it.
///
/// ```cpp
/// Eigen::MatrixXf w = Eigen::MatrixXf::Zero(x.cols(), y.cols());
/// tt::Collector collector;
/// tt::Hooks hooks({collector, tt::NanGuard()});
/// for (int epoch = 0; epoch < 10 && !hooks.stop_requested(); ++epoch) {
///   hooks.begin_epoch();
///   hooks.begin_batch({{"x", x}, {"y_true", y}});
///   const Eigen::MatrixXf y_pred = x * w;
///   hooks.loss((y_pred - y).array().square().mean(), {{"y_pred", y_pred}});
///   const Eigen::MatrixXf gradient = 2 * x.transpose() * (y_pred - y) / y.size();
///   if (hooks.gradients({{"grad/weight/w", gradient}})) w -= 0.1f * gradient;
///   hooks.end_batch();
///   hooks.end_epoch();
/// }
/// hooks.finish();
/// ```
///
/// An epoch may have any number of batches, and `gradients` is optional. For validation, call
/// `begin_validation` and run its batches before `end_epoch`. A call out of order is an error that
/// names the missing one.
///
/// Each call that takes arrays copies those that some callback wants, so you may change or free
/// them at once. Rows come first, so transpose an array that holds an example in each column. A
/// name stays readable to the end of its step, and one under "weight/" until you publish it again.
/// A callback that reads a name which you never publish gets an error that says so.
///
/// Publish values, and also gradients, in the order of the forward pass, because `NanGuard` relies
/// on that order. Callbacks that set weights or gradients need a `Loop` as well.
template <class T = float>
class Hooks {
 public:
  /// Arrays by name, as in `{{"x", x}, {"y_true", y}}`. Only those that a callback wants are
  /// copied.
  using Offers = std::initializer_list<Offer>;

  /// Takes the callbacks, and fires no hook yet.
  explicit Hooks(Callbacks<T> callbacks, const HooksOptions<T>& options = {});
  Hooks(const Hooks&) = delete;
  Hooks& operator=(const Hooks&) = delete;
  /// Reports a failed run to the callbacks, unless `finish` was called.
  ~Hooks();

  /// Fires `on_train_begin`. You may leave this call out, and the first `begin_epoch` then makes
  /// it.
  void begin();
  /// Fires `on_epoch_begin`. `Coverage` and `ProgressBar` use whatever `size` provides.
  void begin_epoch(const PassSize& size = {});

  /// Publishes the batch's fields and fires `on_batch_begin`. An epoch's rows get the ids 0, 1, 2
  /// and so on as they come.
  void begin_batch(Offers fields);
  /// Publishes the fields with an id for each row, and fires `on_batch_begin`. Use this if your
  /// loop shuffles, or `Coverage` and `Store::by_row` see only positions.
  void begin_batch(Offers fields, const Array& row_ids);
  /// Fires `on_batch_begin` for a batch whose fields come from the `Loop`. The ids must last until
  /// `end_batch`.
  void begin_batch(const Tensor<Index>& row_ids);
  /// Does the same for temporary ids, which it keeps.
  void begin_batch(Tensor<Index>&& row_ids);

  /// Makes arrays readable from the next hook on.
  void publish(Offers values);
  /// Takes this batch's own mean loss, publishes `values` and fires `inside_loss`.
  void loss(double value, Offers values = {});
  /// Publishes `values` and fires `on_gradients`. It returns false if a callback asks you to skip
  /// this update.
  bool gradients(Offers values = {});
  /// Whether this batch will enter the epoch's metrics. Every batch does, unless it was skipped and
  /// its loss is not finite.
  bool batch_counts() const;
  /// Publishes `values` and fires `on_batch_end`.
  void end_batch(Offers values = {});

  /// Marks the batches from here to `end_epoch` as validation. Their metrics begin with "val_".
  void begin_validation(const PassSize& size = {});
  /// Fires `on_epoch_end` with the epoch's metrics and your own in `extra`, and returns them all.
  Logs end_epoch(const Logs& extra = {});
  /// Fires `on_train_end`, unless the option `batches_only` is set.
  void finish();

  /// Calls `loop`, and reports a failed run to the callbacks at once if it throws. The exception is
  /// then thrown on. Without this, an exception that nobody catches ends the program before the
  /// destructor can report it.
  template <class F>
  void guard(F loop) {
    try {
      loop();
    } catch (...) {
      report_failure();
      throw;
    }
  }

  /// Returns the run's position and the state of its callbacks, for `resume`. Call it between
  /// batches or epochs.
  State save_state();
  /// Continues a run from what `save_state` returned. Call it in place of `begin`.
  ///
  /// It returns true if the state was saved in the middle of an epoch. That epoch has then begun
  /// again with this `size`, so do not call `begin_epoch` for it.
  bool resume(const State& state, const PassSize& size = {});

  /// Whether the loop is now training, validating, evaluating or predicting.
  Phase phase() const;
  /// The present epoch's number.
  Index epoch() const;
  /// The present batch's position in its epoch and phase.
  Index batch() const;
  /// The training steps finished so far.
  Index step() const;

  /// Whether some callback may read `name`. If not, your loop need not compute it.
  bool wants(std::string_view name) const;
  /// Whether a callback has called `stop_training`.
  bool stop_requested() const;
  /// The learning rate, as the callbacks have left it. It is an error unless the options or the
  /// `Loop` provide one.
  double learning_rate() const;

 private:
  friend detail::HooksAccess;

  detail::Stage stage() const;
  const detail::RunState<T>& run() const;
  void report_failure() noexcept;

  std::unique_ptr<detail::HookDriver<T>> driver_;
  Tensor<Index> own_ids_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/hooks/hooks-inl.hpp"
#endif
