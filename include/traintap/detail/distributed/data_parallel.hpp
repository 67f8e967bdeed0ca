#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/autodiff/weight_data.hpp"
#include "traintap/detail/data/rows.hpp"
#include "traintap/detail/distributed/gradient_buffer.hpp"
#include "traintap/detail/distributed/process_group.hpp"
#include "traintap/detail/distributed/startup.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/train/replicas.hpp"

namespace traintap::detail {

/// Keeps the ranks of one run in step. It splits each batch among them, sums their gradients,
/// losses and metrics, and applies the requests of any rank's callbacks on all of them.
template <class T>
class DataParallel final : public Replicas<T> {
 public:
  DataParallel(Communicator& communicator, TrainerState<T>& trainer)
      : group_(communicator), trainer_(trainer) {}

  Index rank() const override { return group_.rank(); }
  Index ranks() const override { return group_.ranks(); }
  std::string run_id() const override { return run_id_; }
  std::vector<State> gather(std::string_view place, const State& own) override {
    return group_.gather(place, own);
  }
  void report_failure() override { group_.report_failure(); }

  void start(const Dataset<T>& data, const FitOptions<T>& options) override {
    start_call("fit", describe_job(trainer_, data, options));
  }
  void start(const Dataset<T>& data, const EvaluateOptions<T>& options) override {
    start_call("evaluate", describe_pass(trainer_, data, options.batch_size));
  }

  /// The first ranks get the rows that are left over, so rank 0 always has some.
  Shard<T> shard(const Batch<T>& whole) override {
    const Index each = whole.size() / ranks();
    const Index left_over = whole.size() % ranks();
    const RowChoice rows{.count = each + (rank() < left_over ? 1 : 0),
                         .first = rank() * each + std::min(rank(), left_over)};
    copy_rows(whole, rows, shard_);
    fraction_ = static_cast<double>(rows.count) / static_cast<double>(whole.size());
    fault_elsewhere_.reset();
    return {shard_, rows.first, fraction_};
  }

  /// Sums the ranks' results, each weighted by its fraction of the rows, or of the real steps if
  /// the loss is a mean over those. The fractions add up to one, so the penalties, which every
  /// rank's loss includes in full, count once.
  void reduce(const Batch<T>& whole, StepResult<T>& result) override {
    const bool training = result.tape.options().training;
    tape_ = &result.tape;
    if (training) gradients_.read(weights(), *tape_, fraction_);
    totals_.assign(result.metric_sums.begin(), result.metric_sums.end());
    std::optional<double>& count = recording_of(*tape_).loss_count;
    const double steps = count.value_or(0);
    totals_.insert(totals_.end(),
                   {result.loss, steps > 0 ? result.loss / fraction_ * steps : 0, steps,
                    count ? 1.0 : 0.0, result.added_losses.sums.empty() ? 0.0 : 1.0});
    group_.checked_barrier(training ? "a training batch" : "a batch to evaluate", {},
                           digest(whole.row_ids.data(), whole.size()));
    group_.sum(totals_);
    std::copy_n(totals_.begin(), result.metric_sums.size(), result.metric_sums.begin());
    const double* sums = &totals_[result.metric_sums.size()];
    if (sums[ranks_with_terms] > 0) add_up_terms(result.added_losses);
    const double all_steps = sums[real_steps];
    result.loss = loss_ = all_steps > 0 ? sums[loss_by_steps] / all_steps : sums[loss_by_rows];
    if (!training) return;

    if (all_steps > 0 && fraction_ > 0) gradients_.scale(weights(), steps / all_steps / fraction_);
    count = sums[ranks_with_masks] > 0 ? all_steps : static_cast<double>(whole.size());
    group_.sum(gradients_.values);
    if (!is_finite(result.loss) || !gradients_.all_finite()) exchange_faults();
    gradients_.write(weights(), *tape_);
  }

  /// A stop or a skip on any rank applies to all. All ranks take rank 0's learning rate, and also
  /// its weights or gradients if a hook on any rank has set some.
  void synchronize(std::string_view place, Requests& requests) override {
    bool new_weights = assignments() != assignments_;
    const std::array flags{&requests.stop, &requests.stop_for_good, &requests.skip,
                           &requests.new_gradients, &new_weights};
    BarrierMessage message{.value = trainer_.optimizer->learning_rate()};
    for (std::size_t i = 0; i < flags.size(); ++i) message.flags[i] = *flags[i];
    message = group_.checked_barrier(place, message);
    for (std::size_t i = 0; i < flags.size(); ++i) *flags[i] = message.flags[i];

    trainer_.optimizer->set_learning_rate(message.value);
    if (new_weights) take_first_weights();
    if (std::exchange(requests.new_gradients, false)) take_first_gradients();
  }

  /// Checks that the ranks' weights are still equal. Equal gradients do not make equal updates if
  /// the optimizers' options or the processors differ.
  void compare_weights() override {
    std::uint64_t sum = 0;
    for (const Weight<T>* weight : weights())
      sum = digest(weight->value().data(), weight->value().size(), sum);
    State own;
    own.set("digest", sum);
    const std::vector<State> all = group_.gather("a comparison of weights", own);
    for (std::size_t other = 1; other < all.size(); ++other) {
      if (all[other].integer("digest") == all.front().integer("digest")) continue;
      fail("ranks: rank ", other, " has come to other weights than rank 0. Give every rank the ",
           "same optimizer options, and run one binary on one kind of processor.");
    }
  }

  /// If a NaN arrived with the summed gradients, this reports its origin on the rank that made it.
  std::optional<NonFinite> first_non_finite(std::optional<NonFinite> own) const override {
    return fault_elsewhere_ && (own || !is_finite(loss_)) ? fault_elsewhere_ : own;
  }

 private:
  /// What follows the metrics' sums in `totals_`.
  enum Total { loss_by_rows, loss_by_steps, real_steps, ranks_with_masks, ranks_with_terms };

  std::span<Weight<T>* const> weights() const { return trainer_.model.weights(); }

  void start_call(std::string_view call, State setup) {
    run_id_ = start_together(group_, call, trainer_, std::move(setup));
    kernels_.emplace(narrowest_kernels(group_));
    assignments_ = assignments();
  }

  void add_up_terms(AddedLossSums<T>& terms) {
    const std::vector<State> all = group_.gather("the layers' terms of the loss", terms.saved());
    terms.clear();
    for (const State& one : all) terms.add_saved(one);
  }

  /// Sends the origin of a NaN to all ranks. After the gradients are summed, the other ranks could
  /// not trace it themselves.
  void exchange_faults() {
    State own;
    if (const auto fault = ModelLoop<T>(trainer_.model, *tape_).first_non_finite()) {
      own.set("cause", str_cat("on rank ", rank(), ", ", fault->cause));
      own.set("row_ids", Tensor<Index>(fault->row_ids));
    }
    for (const State& other : group_.gather("a NaN", own)) {
      if (!own.empty() || other.empty()) continue;
      const Tensor<Index> ids = other.tensor<Index>("row_ids");
      fault_elsewhere_ = NonFinite{other.text("cause"), {ids.begin(), ids.end()}};
      return;
    }
  }

  /// Counts the assignments to the weights, so that a hook is noticed whether it sets them on the
  /// model or through its event.
  Index assignments() const {
    Index count = 0;
    for (const Weight<T>* weight : weights()) count += data_of(*weight)->assignments;
    return count;
  }

  void take_first_weights() {
    const State own = rank() == 0 ? weights_state(weights()) : State{};
    restore_weights(weights(), group_.gather("new weights", own).front(), "ranks");
    assignments_ = assignments();
  }

  void take_first_gradients() {
    gradients_.read(weights(), *tape_, 1);
    if (rank() > 0) std::fill(gradients_.values.begin(), gradients_.values.end(), T(0));
    group_.checked_barrier("new gradients");
    group_.sum(gradients_.values);
    gradients_.write(weights(), *tape_);
  }

  ProcessGroup group_;
  TrainerState<T>& trainer_;
  std::string run_id_;
  Index assignments_ = 0;
  std::optional<KernelSelection> kernels_;

  // The present step.
  Tape<T>* tape_ = nullptr;
  Batch<T> shard_;
  double fraction_ = 1;
  GradientBuffer<T> gradients_;
  std::vector<double> totals_;
  double loss_ = 0;
  /// The origin of a NaN or an infinity in the gradients, if it is on another rank.
  std::optional<NonFinite> fault_elsewhere_;
};

}  // namespace traintap::detail
