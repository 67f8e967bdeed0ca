#pragma once

#include <algorithm>
#include <exception>
#include <initializer_list>
#include <limits>
#include <string_view>
#include <utility>

#include "traintap/detail/hooks/callback_list.hpp"
#include "traintap/detail/hooks/run_state.hpp"
#include "traintap/detail/hooks/saved_position.hpp"
#include "traintap/detail/hooks/stage.hpp"
#include "traintap/detail/support/finite.hpp"
#include "traintap/detail/support/read_count.hpp"
#include "traintap/hooks/hooks_options.hpp"
#include "traintap/hooks/offer.hpp"

namespace traintap::detail {

/// Moves a run through its stages and fires the hooks. `Hooks` is its public face and describes the
/// calls. The library's own loops use it directly, as they may see only a shard of each batch.
template <class T>
class HookDriver {
 public:
  using Offers = std::initializer_list<Offer>;

  /// `ranks` must outlive the driver; without it, the process is alone.
  HookDriver(Callbacks<T> callbacks, const HooksOptions<T>& options, Ranks* ranks = nullptr)
      : callbacks_(std::move(callbacks)),
        phase_(options.phase),
        batches_only_(options.batches_only),
        stage_(options.batches_only ? Stage::between_batches : Stage::created) {
    run_.loop = options.loop != nullptr ? options.loop : &no_loop_;
    run_.ranks = ranks != nullptr ? ranks : &alone_;
    run_.phase = options.phase;
    run_.epoch = options.first_epoch;
    run_.step = options.first_step;
    run_.batch = options.first_batch;
    run_.own_learning_rate = options.learning_rate;
    if (options.epochs) plan(options.first_epoch, *options.epochs);
  }
  HookDriver(const HookDriver&) = delete;
  HookDriver& operator=(const HookDriver&) = delete;
  ~HookDriver() { report_failure(); }

  const RunState<T>& run() const { return run_; }
  Stage stage() const { return stage_; }
  Requests& requests() { return run_.requests; }
  /// The rows of this pass so far.
  Index rows_seen() const { return rows_seen_; }
  bool wants(std::string_view name) const { return callbacks_.wants(name, run_.phase); }

  /// `run` must outlive the driver.
  void set_open_run(const OpenRun& run) { run_.open_run = &run; }

  /// Says when the run means to end.
  void plan(Index first_epoch, Index epochs) {
    const Index room = std::numeric_limits<Index>::max() - std::max<Index>(first_epoch, 0);
    run_.end_epoch = first_epoch + std::min(epochs, room);
  }

  /// An error that names the missing call, unless the run is at `stage`.
  void expect(Stage stage, std::string_view call) const {
    if (stage_ != stage) throw_out_of_order(call, stage_, stage);
  }

  void begin() {
    expect(Stage::created, "begin");
    stage_ = Stage::between_epochs;
    callbacks_.begin(run_);
  }

  void begin_epoch(const PassSize& size) {
    if (stage_ == Stage::created) begin();
    expect(Stage::between_epochs, "begin_epoch");
    begin_pass(phase_, size);
    callbacks_.dispatch(&Callback<T>::on_epoch_begin, run_);
  }

  /// Begins a batch that this process holds whole. The ids must last until `end_batch`.
  void begin_batch(const Tensor<Index>& row_ids, Offers fields) {
    expect(Stage::between_batches, "begin_batch");
    if (row_ids.size() == 0) {
      fail("Hooks: begin_batch() got no rows. Give it the batch's fields, or its row ids.");
    }
    publish(fields);
    for (const Offer& field : fields) check_rows(field, row_ids.size());
    begin_shard(row_ids, row_ids.size());
  }

  /// Begins some of the `whole_size` rows of a batch. If it has none, the batch is counted but no
  /// hook fires for it.
  void begin_shard(const Tensor<Index>& row_ids, Index whole_size) {
    run_.open.row_ids = &row_ids;
    run_.open.whole_size = whole_size;
    run_.requests.skip = run_.requests.new_gradients = false;
    has_rows_ = row_ids.size() > 0;
    enter(Stage::before_loss, &Callback<T>::on_batch_begin);
  }

  [[gnu::always_inline]] void publish(Offers values) {
    for (const Offer& offer : values) publish_one(offer);
  }

  void loss(double value, Offers values = {}) {
    expect(Stage::before_loss, "loss");
    publish(values);
    run_.open.loss = run_.open.whole_loss = value;
    enter(Stage::after_loss, &Callback<T>::inside_loss);
  }

  /// The loss over all shards, which the logs then show in place of this one's.
  void set_whole_loss(double value) { run_.open.whole_loss = value; }

  void gradients(Offers values = {}) {
    expect(Stage::after_loss, "gradients");
    if (run_.phase != Phase::train) {
      fail("Hooks: gradients() belongs to training, but the phase is ", run_.phase, ".");
    }
    publish(values);
    enter(Stage::after_gradients, &Callback<T>::on_gradients);
  }

  bool batch_counts() const {
    const std::optional<double>& loss = run_.open.whole_loss;
    return loss && (!run_.requests.skip || is_finite(*loss));
  }

  void end_batch(Offers values = {}) {
    if (stage_ != Stage::after_gradients) {
      expect(phase_ == Phase::predict ? Stage::before_loss : Stage::after_loss, "end_batch");
    }
    publish(values);
    const Index rows = run_.open.whole_size;
    if (batch_counts()) {
      run_.loss_sum += run_.open.whole_loss.value_or(0) * static_cast<double>(rows);
      run_.loss_rows += rows;
    }
    enter(Stage::ending_batch, &Callback<T>::on_batch_end);
    rows_seen_ += rows;
    ++run_.batch;
    if (run_.phase == Phase::train) ++run_.step;
    close_batch();
    stage_ = Stage::between_batches;
  }

  void begin_validation(const PassSize& size) {
    expect(Stage::between_batches, "begin_validation");
    if (run_.phase != Phase::train) {
      fail("Hooks: begin_validation() comes once in an epoch of training, but the phase ", "is ",
           run_.phase, ". Call end_epoch() first.");
    }
    training_logs_ = run_.running_logs();
    begin_pass(Phase::validation, size);
  }

  Logs end_epoch(const Logs& extra = {}) {
    expect(Stage::between_batches, "end_epoch");
    run_.validated = run_.phase == Phase::validation;
    run_.epoch_logs = run_.validated ? training_logs_ : Logs{};
    for (const auto& [name, value] : run_.running_logs()) {
      run_.epoch_logs.set(run_.validated ? "val_" + name : name, value);
    }
    for (const auto& [name, value] : extra) run_.epoch_logs.set(name, value);
    run_.phase = phase_;
    stage_ = Stage::between_epochs;
    callbacks_.dispatch(&Callback<T>::on_epoch_end, run_);
    ++run_.epoch;
    return run_.epoch_logs;
  }

  void finish() {
    if (stage_ == Stage::created) begin();
    expect(batches_only_ ? Stage::between_batches : Stage::between_epochs, "finish");
    stage_ = Stage::finished;
    const EndReason reason = run_.requests.stop ? EndReason::stopped : EndReason::finished;
    if (const std::exception_ptr thrown = callbacks_.end(run_, reason)) {
      std::rethrow_exception(thrown);
    }
  }

  /// Ends the run as failed. It does nothing once the run has ended.
  void report_failure() noexcept {
    run_.failed = true;
    if (run_.open.loss && has_rows_) {
      callbacks_.offer_failed_step(run_, stage_ == Stage::ending_batch);
    }
    close_batch();
    run_.phase = phase_;
    stage_ = Stage::finished;
    callbacks_.end(run_, EndReason::failed);
  }

  State save_state() {
    if (stage_ != Stage::between_epochs) expect(Stage::between_batches, "save_state");
    State state = save_position(run_);
    state.set("in_epoch", stage_ == Stage::between_batches);
    state.set("rows_seen", rows_seen_);
    state.set_part("callback", callbacks_.save());
    return state;
  }

  bool resume(const State& state, const PassSize& size) {
    const bool in_epoch = state.integer("in_epoch") != 0;
    run_.resumed = true;
    restore_position(run_, state);
    begin();
    if (in_epoch) {
      begin_epoch(size);
      restore_position(run_, state);
      rows_seen_ = read_count(state, "rows_seen");
    }
    callbacks_.load(state.part("callback"), *run_.ranks);
    return in_epoch;
  }

 private:
  [[gnu::noinline]] void publish_one(const Offer& offer) {
    if (wants(offer.name())) {
      run_.published.set(offer.name(), offer.array());
    } else {
      run_.published.decline(offer.name());
    }
  }

  template <class Hook>
  void enter(Stage stage, Hook batch_hook) {
    stage_ = stage;
    if (has_rows_) callbacks_.dispatch(batch_hook, run_);
  }

  void begin_pass(Phase phase, const PassSize& size) {
    run_.phase = phase;
    run_.pass = size;
    run_.batch = 0;
    run_.loss_sum = 0;
    run_.loss_rows = 0;
    rows_seen_ = 0;
    stage_ = Stage::between_batches;
  }

  /// Checks even a field that no callback wants, since the ids would be wrong for all the others.
  static void check_rows(const Offer& field, Index rows) {
    const Shape shape = field.shape();
    if (is_within(field.name(), value_name::weight) || (shape.rank() > 0 && shape[0] == rows))
      return;
    fail("Hooks: \"", field.name(), "\" has shape ", shape, " but the batch has ", rows,
         " rows. Give one id for each row. Rows come first, so transpose an array that ",
         "holds a row in each column.");
  }

  void close_batch() {
    run_.open = {};
    run_.published.end_step();
  }

  Loop<T> no_loop_;
  Ranks alone_;
  RunState<T> run_;
  CallbackList<T> callbacks_;
  Phase phase_;
  bool batches_only_;
  Stage stage_;
  bool has_rows_ = true;
  Index rows_seen_ = 0;
  Logs training_logs_;
};

}  // namespace traintap::detail
