#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/capture/store.hpp"
#include "traintap/detail/diagnosis/examination.hpp"
#include "traintap/detail/model/input_readers.hpp"

namespace traintap::detail::diagnosis {

/// Gives a capture's batches to an `Examination`, as the hooks of its run would have.
template <class T>
class StoreExamination {
 public:
  explicit StoreExamination(const Store<T>& store)
      : store_(store), names_(store.names({.allow_dropped = true})) {}

  Report run() {
    examination_.findings.replace_rule(unscaled_inputs_);
    examination_.sampler.name_columns(store_.setup());
    examination_.sampler.plan(
        std::ssize(store_.select({.phase = Phase::train, .allow_dropped = true})));
    for (Index position = 0; position < store_.size(); ++position) {
      const Snapshot<T> batch = store_.snapshot(position, {});
      if (batch.phase() > Phase::validation) continue;
      if (batch.epoch() != epoch_) end_epoch();
      epoch_ = batch.epoch();
      see(store_.snapshot(position, wanted_names(batch)));
    }
    end_epoch();
    examination_.examine(true);
    Report report = examination_.report(true);
    if (store_.dropped() > 0) {
      report.note(str_cat("The store has dropped ", store_.dropped(),
                          " batches, so the first that ",
                          "it holds was taken for the start of the run."));
    }
    return report;
  }

 private:
  struct MeanLoss {
    double sum = 0;
    double rows = 0;
  };

  /// The inputs whose scale is no fault, as they go only to layers that scale them or look them
  /// up, and those in which padding cannot be told from real steps.
  std::vector<std::string> exempt_inputs() const {
    const auto is_mask = [](const std::string& name) { return is_child(name, value_name::mask); };
    const bool has_masks = std::any_of(names_.begin(), names_.end(), is_mask);
    const State setup = store_.setup();
    std::vector<std::string> inputs;
    for (const std::string& key : setup.names()) {
      if (!key.starts_with(input_readers_key)) continue;
      const std::string input = key.substr(input_readers_key.size());
      const std::string kinds = setup.text(key) + ',';
      bool is_masked = false;
      bool takes_any_scale = true;
      for (std::size_t end = 0; (end = kinds.find(',', end + 1)) != std::string::npos;) {
        const std::string_view so_far(kinds.data(), end);
        is_masked |= so_far.ends_with("masking");
        takes_any_scale &= so_far.ends_with("masking") || so_far.ends_with("embedding") ||
                           so_far.ends_with("normalization");
      }
      // Guessed layers lead only from a single input to its mask.
      if (takes_any_scale || (is_masked && (!has_masks || input != value_name::x)))
        inputs.push_back(input);
    }
    return inputs;
  }

  /// Reading a batch from a directory costs as much as the tensors that are asked for.
  std::vector<std::string> wanted_names(const Snapshot<T>& batch) const {
    const bool wants_all = examination_.sampler.steps() == 0 || !is_finite(batch.loss());
    std::vector<std::string> wanted;
    std::copy_if(
        names_.begin(), names_.end(), std::back_inserter(wanted),
        [&](const std::string& name) { return wants_all || examination_.sampler.wants(name); });
    return wanted;
  }

  void see(const Snapshot<T>& batch) {
    const StepView<T> step(batch);
    const bool training = batch.phase() == Phase::train;
    MeanLoss& loss = training ? training_ : validation_;
    loss.sum += batch.loss() * static_cast<double>(batch.size());
    loss.rows += static_cast<double>(batch.size());
    if (training) examination_.sampler.see_weights(step);
    if (examination_.sampler.see_step(step)) examination_.examine(false);
  }

  void end_epoch() {
    if (training_.rows == 0) return;
    Logs logs{{"loss", training_.sum / training_.rows}};
    if (validation_.rows > 0) logs.set("val_loss", validation_.sum / validation_.rows);
    if (examination_.sampler.end_epoch(epoch_, logs)) examination_.examine(false);
    training_ = validation_ = {};
  }

  const Store<T>& store_;
  std::vector<std::string> names_;
  UnscaledInputs<typename RunSampler<T>::Summary> unscaled_inputs_{exempt_inputs()};
  Examination<T> examination_;
  Index epoch_ = 0;
  MeanLoss training_;
  MeanLoss validation_;
};

}  // namespace traintap::detail::diagnosis
