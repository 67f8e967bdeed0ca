#pragma once

#include <string>
#include <string_view>

#include "traintap/detail/distributed/state_bytes.hpp"
#include "traintap/detail/hooks/run_state.hpp"
#include "traintap/detail/replay/step_record.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap::detail {

template <class = void>
State attachment_of(const RecordedStep& step) {
  return StateReader(step.attachment, "a step of the recording is damaged.").state();
}

/// Repeats in one step the changes that the run's callbacks made to it. It is the first callback,
/// so the others see the step as the run's last callback saw it.
template <class T>
class RecordedChanges final : public Callback<T> {
 public:
  explicit RecordedChanges(const RecordedStep& step)
      : step_(step), attachment_(attachment_of(step)) {}

  /// Empty unless the recording stores batches.
  State stored_batch() const { return attachment_.part(attached::batch); }

  bool wants(std::string_view /*name*/) const override { return false; }

  void on_batch_begin(const BatchBegin<T>& e) override {
    e.set_learning_rate(step_.learning_rate);
    set_values(e, attached::before_forward);
  }
  void on_gradients(const Gradients<T>& e) override {
    set_values(e, attached::before_update);
    if (!step_.updated) e.skip_update();
  }
  void on_batch_end(const BatchEnd<T>& e) override { set_values(e, attached::after_update); }

 private:
  void set_values(const Event<T>& e, std::string_view when) const {
    for (const auto& entry : attachment_) {
      if (const auto name = child_part(entry.first, when)) {
        EventAccess::run(e).loop->set(*name, attachment_.tensor<T>(entry.first));
      }
    }
  }

  const RecordedStep& step_;
  State attachment_;
};

}  // namespace traintap::detail
