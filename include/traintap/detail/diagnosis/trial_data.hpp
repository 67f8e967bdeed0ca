#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/data/dataset.hpp"
#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/diagnosis/padding.hpp"
#include "traintap/detail/diagnosis/value_sums.hpp"
#include "traintap/detail/support/tensor_access.hpp"
#include "traintap/detail/train/trainer_state.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/model/model_loop.hpp"

// The batches that `diagnose` trains on, and the changes that its trials make to them.
namespace traintap::detail::diagnosis {

template <class T>
struct TrialData {
  std::vector<Batch<T>> training{};
  /// Empty if the data is too small to spare any.
  std::vector<Batch<T>> held_out{};
};

template <class T>
TrialData<T> read_batches(const Dataset<T>& data, Index batch_size) {
  if (!data.rereadable()) {
    fail("diagnose: this stream can be read only once, so the trials would use up its rows. Pass ",
         "data.take(2000).cache(), or give from_generator a function that starts afresh.");
  }
  TrialData<T> result;
  Batches<T> batches = data.batches({.batch_size = batch_size, .shuffle = true});
  Index rows = 0;
  while (result.training.size() < 64 || rows < 1024) {
    const Batch<T>* next = batches.next();
    if (next == nullptr) break;
    result.training.push_back(*next);
    rows += next->size();
  }
  if (rows == 0) fail("diagnose: the data has no rows.");
  if (rows >= 256) {
    const auto cut = result.training.end() - result.training.size() / 4;
    result.held_out.assign(cut, result.training.end());
    result.training.erase(cut, result.training.end());
  }
  return result;
}

/// `data` with `change(name, values)` applied to every field within `parent`.
template <class T, class Change>
TrialData<T> with_changed(TrialData<T> data, std::string_view parent, Change change) {
  for (auto* part : {&data.training, &data.held_out}) {
    for (Batch<T>& batch : *part) {
      for (auto& [name, values] : batch.fields) {
        if (is_within(name, parent)) change(name, values);
      }
    }
  }
  return data;
}

/// The extra field in which a trial's batch holds the mask of one of its inputs or targets.
inline std::string mask_field(std::string_view field) {
  return child_name(child_name(value_name::extra, value_name::mask), field);
}

/// Gives each batch the masks that the model makes for its inputs and its targets.
template <class T>
void add_masks(const TrainerState<T>& trainer, TrialData<T>& data) {
  Tape<T> tape;
  ModelLoop<T> step(std::as_const(trainer.model), tape);
  for (auto* part : {&data.training, &data.held_out}) {
    for (Batch<T>& batch : *part) {
      tape.begin();
      trainer.model.feed(tape, batch);
      trainer.model.forward(tape);
      if (!recording_of(tape).has_masks) return;
      trainer.loss(tape);
      for (const auto& [name, mask] : masks_of_fields(step).fields)
        batch.set(mask_field(name), mask);
    }
  }
}

template <class T>
TrialData<T> read_trial_data(const TrainerState<T>& trainer, const Dataset<T>& data,
                             Index batch_size) {
  TrialData<T> result = read_batches(data, batch_size);
  add_masks(trainer, result);
  return result;
}

/// As `with_changed`, but `change(name, values, is_masked)` sees padding as NaN, and cannot alter
/// it.
template <class T, class Change>
TrialData<T> with_real_steps_changed(TrialData<T> data, std::string_view parent, Change change) {
  for (auto* part : {&data.training, &data.held_out}) {
    for (Batch<T>& batch : *part) {
      for (auto& field : batch.fields) {
        if (!is_within(field.name, parent)) continue;
        const Tensor<T> before = field.values;
        const PaddedSteps<T> padding(batch.find(mask_field(field.name)), before.shape());
        padding.fill(field.values, PaddingFilter<T>::padding);
        change(field.name, field.values, padding.has_mask());
        for (Index i = 0; padding.has_mask() && i < before.size(); ++i) {
          if (padding.contains(i)) modify(field.values)[i] = before[i];
        }
      }
    }
  }
  return data;
}

/// An input with a mask gets ones, since zeros would usually make it all padding.
template <class T>
TrialData<T> with_zeroed_inputs(const TrialData<T>& data) {
  return with_real_steps_changed(
      data, value_name::x, [](const std::string& /*name*/, Tensor<T>& values, bool is_masked) {
        values = Tensor<T>::full(values.shape(), is_masked ? 1 : 0);
      });
}

/// Gives each column of the fields that `selects(name)` a mean of 0 and a deviation of 1.
template <class T, class Selects>
TrialData<T> with_standardized(const TrialData<T>& data, std::string_view parent, Selects selects) {
  std::map<std::string, ValueSums<T>, std::less<>> sums;
  with_real_steps_changed(
      data, parent, [&](const std::string& name, const Tensor<T>& values, bool /*is_masked*/) {
        sums[name].add(values, Index{1} << 40, Index{1} << 40);
      });
  return with_real_steps_changed(
      data, parent, [&](const std::string& name, Tensor<T>& values, bool /*is_masked*/) {
        if (!selects(name)) return;
        const ValueSummary all = sums[name].summary();
        T* out = modify(values);
        for (Index i = 0; i < values.size(); ++i) {
          const std::size_t unit = i % all.means.size();
          const double deviation = all.deviations[unit] > 0 ? all.deviations[unit] : 1;
          out[i] = static_cast<T>((out[i] - all.means[unit]) / deviation);
        }
      });
}

/// The first `count` rows, in as few batches as hold them.
template <class T>
TrialData<T> first_rows(const TrialData<T>& data, Index count) {
  const auto cut = [](auto& values, Index rows) {
    const auto whole = values;
    const Shape shape = whole.shape().with(0, rows);
    std::copy_n(whole.data(), shape.elements(), overwrite(values, shape));
  };
  TrialData<T> result;
  for (Batch<T> batch : data.training) {
    const Index rows = std::min(count, batch.size());
    if (rows == 0) break;
    cut(batch.row_ids, rows);
    for (auto& field : batch.fields) cut(field.values, rows);
    result.training.push_back(std::move(batch));
    count -= rows;
  }
  return result;
}

}  // namespace traintap::detail::diagnosis
