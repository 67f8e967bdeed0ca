#pragma once

#include "traintap/diagnosis/diagnosis.hpp"

#include <iostream>
#include <utility>

#include "traintap/detail/diagnosis/examination.hpp"

namespace traintap {

template <class T>
Diagnosis<T>::Diagnosis() : Diagnosis(DiagnosisOptions{}) {}

template <class T>
Diagnosis<T>::Diagnosis(const DiagnosisOptions& options)
    : options_(options), examination_(std::in_place) {}

template <class T>
Diagnosis<T>::Diagnosis(const Diagnosis&) = default;
template <class T>
Diagnosis<T>& Diagnosis<T>::operator=(const Diagnosis&) = default;
template <class T>
Diagnosis<T>::Diagnosis(Diagnosis&&) noexcept = default;
template <class T>
Diagnosis<T>& Diagnosis<T>::operator=(Diagnosis&&) noexcept = default;
template <class T>
Diagnosis<T>::~Diagnosis() = default;

template <class T>
void Diagnosis<T>::add_shared_rule(std::shared_ptr<const DiagnosisRule> rule) {
  examination_->findings.add_rule(std::move(rule));
}

template <class T>
Report Diagnosis<T>::report() const {
  if (was_completed_) return examination_->report(*was_completed_);
  detail::diagnosis::Examination<T> so_far = *examination_;
  so_far.examine(true);
  return so_far.report(true);
}

template <class T>
RunSummary Diagnosis<T>::summary() const {
  return examination_->sampler.summary(was_completed_.value_or(true));
}

template <class T>
bool Diagnosis<T>::wants(std::string_view name) const {
  return examination_->sampler.wants(name);
}

template <class T>
void Diagnosis<T>::on_train_begin(const TrainBegin<T>& e) {
  if (e.phase() != Phase::train) return;
  examination_->reset();
  was_completed_.reset();
  weights_after_epoch_.reset();
  end_epoch_ = e.end_epoch();
}

template <class T>
void Diagnosis<T>::inside_loss(const InsideLoss<T>& e) {
  if (e.phase() != Phase::train || e.rank() > 0) return;
  was_completed_.reset();
  detail::diagnosis::RunSampler<T>& sampler = examination_->sampler;
  if (end_epoch_) {
    if (const std::optional<Count> batches = e.pass().batches) {
      const double epochs = std::min(static_cast<double>(*end_epoch_ - e.epoch()), 1e9);
      sampler.plan(static_cast<Index>(epochs) * *batches - e.batch());
    }
    end_epoch_.reset();
  }
  sampler.see_weights(detail::diagnosis::StepView<T>(e));
}

template <class T>
void Diagnosis<T>::on_batch_end(const BatchEnd<T>& e) {
  if (e.phase() > Phase::validation || e.rank() > 0) return;
  if (examination_->sampler.see_step(detail::diagnosis::StepView<T>(e))) examine(e, false);
}

template <class T>
void Diagnosis<T>::keep_failed_step(const BatchEnd<T>& e) {
  if (e.phase() != Phase::train || e.rank() > 0) return;
  examination_->sampler.see_failure(e);
  on_batch_end(e);
}

template <class T>
void Diagnosis<T>::on_epoch_end(const EpochEnd<T>& e) {
  if (e.phase() != Phase::train || e.rank() > 0) return;
  weights_after_epoch_ = examination_->sampler.weight_digest(e);
  if (examination_->sampler.end_epoch(e.epoch(), e.logs())) examine(e, false);
}

template <class T>
void Diagnosis<T>::on_train_end(const TrainEnd<T>& e) {
  if (e.phase() != Phase::train) return;
  // A run that failed, or that this callback stopped, has no outcome to judge.
  const bool cut_short = e.reason() == EndReason::failed ||
                         (options_.stop_training && !examination_->findings.verdicts.empty());
  was_completed_ = !cut_short;
  const bool restored =
      weights_after_epoch_ && *weights_after_epoch_ != examination_->sampler.weight_digest(e);
  examination_->sampler.set_stopped_early(e.reason() == EndReason::stopped || restored);
  examine(e, !cut_short);
  if (e.ranks() > 1 && e.reason() != EndReason::failed) {
    examination_->findings.verdicts = e.gather(examination_->findings.verdicts).front();
  }
}

template <class T>
void Diagnosis<T>::save_state(State& state) {
  examination_->save(state);
}

template <class T>
void Diagnosis<T>::load_state(const State& state) {
  examination_->load(state);
}

template <class T>
void Diagnosis<T>::examine(const Event<T>& e, bool finished) {
  for (const auto& [check, message] : examination_->examine(finished)) {
    std::ostream& out = options_.out != nullptr ? *options_.out : std::cerr;
    if (options_.verbose)
      out << detail::str_cat("traintap: ", check, ": ", message, '\n') << std::flush;
    if (options_.stop_training && !was_completed_) e.stop_training();
  }
}

}  // namespace traintap
