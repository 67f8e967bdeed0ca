#pragma once

#include "traintap/callbacks/tensorboard.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "traintap/capture/collector.hpp"
#include "traintap/core/logs.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/formats/event_file.hpp"

namespace traintap {

template <class T>
struct TensorBoard<T>::Impl {
  Impl(std::filesystem::path path, const TensorBoardOptions& options)
      : directory(std::move(path)),
        every(detail::require_at_least("TensorBoard", "every", options.every, 1)) {
    detail::require_at_least("TensorBoard", "histogram_every", options.histogram_every, 1);
    if (options.histograms.empty()) return;
    histograms.emplace(
        CollectorOptions<T>{.tensors = options.histograms, .every = options.histogram_every});
  }

  static void add_scalars(detail::StepSummary& summary, const std::string& prefix,
                          const Logs& logs) {
    for (const auto& [name, value] : logs) summary.add_scalar(prefix + name, value);
  }

  void add_histograms(detail::StepSummary& summary, const BatchEnd<T>& e) {
    histograms->on_batch_end(e);
    if (histograms->store().empty()) return;
    const Snapshot<T> batch = histograms->store()[0];
    histograms->clear();
    for (const std::string& name : batch.names()) {
      const Tensor<T> values = batch[name];
      summary.add_histogram(name, {values.begin(), values.end()});
    }
  }

  /// Plans a new file that begins with `summary` at `first`. Nothing is written yet, as the run's
  /// start may still be refused.
  void plan_file(Index first, std::string summary) {
    detail::EventFile::create_folder(directory);
    file.reset();
    is_planned = true;
    step = first;
    written = std::move(summary);
  }

  void start_planned_file() {
    if (!std::exchange(is_planned, false)) return;
    file.emplace(directory, step).add(step, written);
  }

  void warn_of_older_run() {
    if (has_warned || !detail::EventFile::exists_in(directory)) return;
    has_warned = true;
    detail::warn("TensorBoard: \"", detail::path_text(directory),
                 "\" holds the event files of an earlier ",
                 "run, and TensorBoard may show its points among this run's. Give each run a ",
                 "directory of its own, or remove the older files.");
  }

  /// Makes `next` the step that `write` adds to. Going back to an earlier step takes a new file.
  void move_to(Index next) {
    start_planned_file();
    const bool goes_on = file && next >= step;
    if (!goes_on) file.emplace(directory, next);
    if (!goes_on || next > step) written.clear();
    step = next;
  }

  void write(const std::string& summary) {
    file->add(step, summary);
    written += summary;
  }

  std::filesystem::path directory;
  Index every;
  /// Selects the values for histograms, and holds at most one batch.
  std::optional<Collector<T>> histograms;
  std::optional<detail::EventFile> file;
  bool is_planned = false;
  bool has_warned = false;
  /// The latest step, and all that has been written for it.
  Index step = 0;
  std::string written;
};

template <class T>
TensorBoard<T>::TensorBoard(std::filesystem::path directory, const TensorBoardOptions& options)
    : impl_(std::in_place, std::move(directory), options) {}

template <class T>
TensorBoard<T>::TensorBoard(TensorBoard&&) noexcept = default;
template <class T>
TensorBoard<T>& TensorBoard<T>::operator=(TensorBoard&&) noexcept = default;
template <class T>
TensorBoard<T>::~TensorBoard() = default;

template <class T>
bool TensorBoard<T>::wants(std::string_view name) const {
  return impl_->histograms && impl_->histograms->wants(name);
}

template <class T>
void TensorBoard<T>::on_train_begin(const TrainBegin<T>& e) {
  if (impl_->histograms) impl_->histograms->on_train_begin(e);
  if (e.phase() != Phase::train || e.resumed() || e.rank() > 0) return;
  if (impl_->file && e.step() >= impl_->step) return impl_->move_to(e.step());
  impl_->plan_file(e.step(), {});
  if (e.step() == 0) impl_->warn_of_older_run();
}

template <class T>
void TensorBoard<T>::on_batch_begin(const BatchBegin<T>& e) {
  if (impl_->histograms) impl_->histograms->on_batch_begin(e);
}

template <class T>
void TensorBoard<T>::on_gradients(const Gradients<T>& e) {
  if (impl_->histograms && e.rank() == 0) impl_->histograms->on_gradients(e);
}

template <class T>
void TensorBoard<T>::on_batch_end(const BatchEnd<T>& e) {
  if (e.phase() != Phase::train || e.rank() > 0) return;
  detail::StepSummary summary;
  if (e.step() % impl_->every == 0) Impl::add_scalars(summary, "batch/", e.logs());
  if (impl_->histograms) impl_->add_histograms(summary, e);
  impl_->move_to(e.step());
  impl_->write(summary.bytes());
}

template <class T>
void TensorBoard<T>::on_epoch_end(const EpochEnd<T>& e) {
  if (e.phase() != Phase::train || e.rank() > 0) return;
  detail::StepSummary summary;
  Impl::add_scalars(summary, "epoch/", e.logs());
  impl_->move_to(std::max({e.step() - 1, impl_->step, Index{0}}));
  impl_->write(summary.bytes());
}

template <class T>
void TensorBoard<T>::on_train_end(const TrainEnd<T>& e) {
  if (e.reason() == EndReason::failed) impl_->is_planned = false;
  impl_->start_planned_file();
  if (impl_->histograms) impl_->histograms->on_train_end(e);
}

// The epoch's metrics may still be added to the latest step after the checkpoint. So a resumed run
// has TensorBoard discard that step too, and writes again what the step had at the checkpoint.
template <class T>
void TensorBoard<T>::save_state(State& state) {
  if (!impl_->file && !impl_->is_planned) return;
  if (impl_->file) impl_->file->sync();
  const std::vector<unsigned char> bytes(impl_->written.begin(), impl_->written.end());
  state.set("step", impl_->step);
  state.set("written", Tensor<Index>(bytes));
}

template <class T>
void TensorBoard<T>::load_state(const State& state) {
  std::string bytes;
  for (const Index byte : state.tensor<Index>("written")) bytes += static_cast<char>(byte);
  impl_->plan_file(state.integer("step"), std::move(bytes));
}

}  // namespace traintap
