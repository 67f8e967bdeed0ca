#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "traintap/core/batch.hpp"
#include "traintap/detail/diagnosis/step_view.hpp"
#include "traintap/detail/support/padded_steps.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/hooks/descriptions.hpp"
#include "traintap/hooks/loop.hpp"

// Finds the mask that goes with each value of a step.
namespace traintap::detail::diagnosis {

/// The name of each value's mask, by the value's name. It is empty if no layer has a mask.
template <class = void>
std::map<std::string, std::string> mask_names(const std::vector<std::string>& names,
                                              const std::vector<LayerDescription>& layers) {
  std::map<std::string, std::string> masks;
  for (const std::string& name : names) {
    if (const auto layer = child_part(name, value_name::mask)) {
      masks[child_name(value_name::output, *layer)] = name;
    }
  }
  if (masks.empty()) return masks;
  for (const LayerDescription& layer : layers) {
    const auto own = masks.find(child_name(value_name::output, layer.name));
    if (own == masks.end() || layer.inputs.size() != 1) continue;
    masks.emplace(layer.inputs.front(), own->second);  // the layer that made the mask
  }
  for (const std::string& name : names) {
    if (!is_within(name, value_name::y_true) && !is_within(name, value_name::y_pred)) continue;
    masks[name] = std::string(value_name::counted_mask) + name.substr(value_name::y_true.size());
  }
  return masks;
}

/// The masks of a batch's inputs and targets, under the names of those. The step must have computed
/// its loss.
template <class T>
Batch<T> masks_of_fields(Loop<T>& step) {
  Batch<T> masks;
  for (const auto& [name, mask_name] : mask_names(step.names(), step.describe_layers())) {
    if (!is_within(name, value_name::x) && !is_within(name, value_name::y_true)) continue;
    if (const auto mask = step.find(mask_name)) masks.fields.push_back({name, *mask});
  }
  return masks;
}

/// Reads a step's values with NaN in place of padding, since every summary leaves a NaN out.
template <class T>
class PaddingFilter {
 public:
  PaddingFilter() = default;
  PaddingFilter(const StepView<T>& step, const std::vector<LayerDescription>& layers)
      : masks_(mask_names(step.names(), layers)) {}

  bool has_masks() const { return !masks_.empty(); }

  /// As `StepView::find_rows`.
  std::optional<Tensor<T>> find(const StepView<T>& step, const std::string& name) const {
    std::optional<Tensor<T>> value = step.find_rows(name);
    const auto entry = masks_.find(name);
    const auto mask = value && entry != masks_.end() ? step.find_rows(entry->second) : std::nullopt;
    if (mask) PaddedSteps<T>(&*mask, value->shape()).fill(*value, padding);
    return value;
  }

  static constexpr T padding = std::numeric_limits<T>::quiet_NaN();

 private:
  std::map<std::string, std::string> masks_;
};

}  // namespace traintap::detail::diagnosis
