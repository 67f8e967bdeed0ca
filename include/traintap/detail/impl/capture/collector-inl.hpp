#pragma once

#include "traintap/capture/collector.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/detail/capture/is_due.hpp"
#include "traintap/detail/capture/name_selection.hpp"
#include "traintap/detail/capture/session.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/hooks/run_state.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap {

template <class T>
struct Collector<T>::Impl {
  explicit Impl(CollectorOptions<T> given)
      : options(checked(std::move(given))),
        selection(options.tensors),
        session({options.keep_last.value_or(detail::StoreLimits{}.keep_last), options.max_bytes},
                options.directory, options.overwrite) {}

  static CollectorOptions<T> checked(CollectorOptions<T> given) {
    detail::require_at_least("Collector", "every", given.every, 1);
    detail::require_at_least("Collector", "keep_last", given.keep_last.value_or(1), 1);
    detail::require_at_least("Collector", "max_bytes", given.max_bytes, 1);
    if (given.keep_last && (given.sink || !given.directory.empty())) {
      detail::fail("Collector: keep_last works in memory, as neither a directory nor a sink gives ",
                   "a batch back. Collect in memory, and call store().save(directory) afterwards.");
    }
    return given;
  }

  /// Hands the present batch to the archive, the sink or both.
  void keep(const BatchEnd<T>& e, detail::Archive& archive) {
    const double loss = e.phase() == Phase::predict ? 0 : loss_to_keep(e);
    const detail::BatchInfo info{e.phase(), e.epoch(), e.step(), e.batch(), e.outcome(), loss};
    fill_batch(e);
    if (!options.sink || !options.directory.empty()) session.append(archive, info, batch);
    if (options.sink) options.sink(Snapshot<T>(info, batch));
    // Release the tensors, because the loop reuses only the buffers that nobody holds.
    batch.row_ids = {};
    for (auto& field : batch.fields) field.values = {};
  }

  /// `Store::merge` weighs the ranks' losses by their rows. That is wrong for means over real
  /// steps, so there each rank keeps the whole batch's loss.
  static double loss_to_keep(const BatchEnd<T>& e) {
    if (e.ranks() == 1 || !e.find(detail::value_name::counted_mask)) return e.loss();
    return detail::EventAccess::run(e).open.whole_loss.value_or(e.loss());
  }

  /// Puts the selected values into `batch`, reduced, with the gradients last.
  void fill_batch(const BatchEnd<T>& e) {
    const std::vector<std::string>& names = selection.at_end(e);
    const std::vector<std::string>& held = selection.last_gradients();
    std::size_t count = 0;
    const auto add = [&](const std::string& name, Tensor<T> values) {
      options.reduce.apply(name, values);
      if (count == batch.fields.size()) batch.fields.emplace_back();
      batch.fields[count].name = name;
      batch.fields[count++].values = std::move(values);
    };
    for (const std::string& name : names) {
      if (selection.gradient_position(name) < gradients.size()) continue;
      if (std::optional<Tensor<T>> values = e.find(name)) add(name, *std::move(values));
    }
    for (std::size_t i = 0; i < gradients.size(); ++i) add(held[i], gradients[i]);
    batch.fields.resize(count);
    batch.row_ids = e.row_ids();
  }

  /// Marks all that came before the start of this resumed run as dropped.
  void drop_earlier(detail::DroppedBatches& dropped, Index batches) const {
    if (batches == 0) return;
    batches = std::min<Index>(batches, options.keep_last.value_or(batches));
    dropped.count += batches - dropped.at_resume;
    dropped.at_resume = batches;
    const bool trains = start.phase == Phase::train;
    dropped.include_up_to(start.phase, start.in_epoch ? start.epoch : start.epoch - 1,
                          trains ? start.step - 1 : start.step);
    if (trains && options.validation) {
      dropped.include_up_to(Phase::validation, start.epoch - 1, start.step);
    }
  }

  /// Where the run began. A run that resumes within an epoch begins that before `load_state`.
  struct Start {
    Phase phase = Phase::train;
    Index epoch = 0;
    Index step = 0;
    bool in_epoch = false;
  };

  CollectorOptions<T> options;
  detail::NameSelection selection;
  detail::CaptureSession session;
  Start start;

  /// False in `train_on_batch`, which calls neither `on_train_begin` nor `on_train_end`.
  bool in_run = false;
  /// Whether the present run has had a batch.
  bool has_batches = false;
  Phase phase = Phase::train;
  /// This step's gradients, in the order of `selection.last_gradients()`.
  std::vector<Tensor<T>> gradients;
  /// Kept between steps so that its names and its list of fields are allocated once.
  Batch<T> batch;
};

template <class T>
Collector<T>::Collector() : Collector(CollectorOptions<T>{}) {}

template <class T>
Collector<T>::Collector(CollectorOptions<T> options) : impl_(std::in_place, std::move(options)) {}

template <class T>
Collector<T>::Collector(Collector&&) noexcept = default;
template <class T>
Collector<T>& Collector<T>::operator=(Collector&&) noexcept = default;
template <class T>
Collector<T>::~Collector() = default;

template <class T>
void Collector<T>::clear() {
  impl_->session.clear(archive());
}

template <class T>
bool Collector<T>::wants_validation() const {
  return impl_->options.validation;
}

template <class T>
bool Collector<T>::wants(std::string_view name) const {
  return impl_->options.when || impl_->selection.selects(name);
}

template <class T>
void Collector<T>::on_train_begin(const TrainBegin<T>& e) {
  impl_->in_run = true;
  impl_->has_batches = false;
  if (e.ranks() > 1) impl_->session.set_rank(archive(), *detail::EventAccess::run(e).ranks);
  if (!e.resumed()) impl_->session.reserve(archive());
  impl_->start = {e.phase(), e.epoch(), e.step()};
}

template <class T>
void Collector<T>::on_epoch_begin(const EpochBegin<T>& /*e*/) {
  impl_->start.in_epoch = true;
  impl_->session.begin(archive());
}

template <class T>
void Collector<T>::on_batch_begin(const BatchBegin<T>& e) {
  Impl& impl = *impl_;
  if (e.batch() == 0 || !impl.in_run || e.phase() != impl.phase) impl.selection.clear_cache();
  impl.phase = e.phase();
  impl.gradients.clear();
  if (std::exchange(impl.has_batches, true)) return;
  if (const detail::OpenRun* run = detail::EventAccess::run(e).open_run) {
    impl.session.describe(archive(), *run, /*has_ended=*/false);
  }
}

// Some gradients exist only if they are asked for here, which is before `when` has decided.
template <class T>
void Collector<T>::on_gradients(const Gradients<T>& e) {
  detail::NameSelection& selection = impl_->selection;
  if (!selection.may_select_gradients()) return;
  const bool due = detail::is_due(e, impl_->options.every);
  if (!due && selection.all_matched()) return;
  const std::vector<std::string>& names = selection.gradients(e);
  if (!due) return;
  for (const std::string& name : names) impl_->gradients.push_back(e.tensor(name));
}

template <class T>
void Collector<T>::on_batch_end(const BatchEnd<T>& e) {
  Impl& impl = *impl_;
  if (!impl.selection.all_matched() && e.phase() != Phase::validation) {
    impl.selection.at_end(e);
    impl.selection.require_matches(/*probes_too=*/!impl.in_run);
  }
  if (detail::is_due(e, impl.options.every) && (!impl.options.when || impl.options.when(e))) {
    impl.keep(e, archive());
  }
  impl.gradients.clear();
}

template <class T>
void Collector<T>::keep_failed_step(const BatchEnd<T>& e) {
  impl_->keep(e, archive());
}

template <class T>
void Collector<T>::on_train_end(const TrainEnd<T>& e) {
  impl_->in_run = false;
  impl_->gradients.clear();
  try {
    if (e.reason() != EndReason::failed) impl_->session.begin(archive());
    const detail::OpenRun* run = detail::EventAccess::run(e).open_run;
    if (run != nullptr && impl_->has_batches) {
      impl_->session.describe(archive(), *run, /*has_ended=*/true);
    }
  } catch (...) {
    impl_->session.close();
    throw;
  }
  impl_->session.close();
  if (e.reason() == EndReason::finished) impl_->selection.require_matches(/*probes_too=*/true);
}

template <class T>
void Collector<T>::save_state(State& state) {
  impl_->session.save(archive(), state);
}

template <class T>
bool Collector<T>::recognizes(const State& state) const {
  return impl_->session.recognizes(state);
}

template <class T>
void Collector<T>::load_state(const State& state) {
  impl_->session.load(archive(), state);
  impl_->drop_earlier(archive().dropped, impl_->session.lost_batches(state));
  for (const std::string& name : archive().names) impl_->selection.count_as_matched(name);
}

}  // namespace traintap
