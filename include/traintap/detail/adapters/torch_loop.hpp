#pragma once

#include <torch/utils.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/adapters/torch.hpp"
#include "traintap/detail/adapters/torch_host.hpp"
#include "traintap/detail/adapters/torch_taps.hpp"
#include "traintap/detail/hooks/hooks_access.hpp"
#include "traintap/detail/hooks/non_finite_search.hpp"
#include "traintap/detail/support/name_matching.hpp"

namespace traintap::detail {

/// The `Loop` of a `TorchHooks`. It reads values from the module and its taps.
template <class T>
class TorchLoop final : public Loop<T>, public TorchTaps {
 public:
  explicit TorchLoop(const torch::nn::Module& module) : TorchTaps(module) {
    for (const auto& parameter : module.named_parameters()) {
      if (is_statistic(parameter.value(), false)) add_weight(parameter.key(), parameter.value());
    }
    parameters_ = weights_.size();
    for (const auto& buffer : module.named_buffers()) {
      if (is_statistic(buffer.value(), true)) add_weight(buffer.key(), buffer.value());
    }
  }

  /// Call this first. `hooks` must outlive every later call on this object.
  void attach(Hooks<T>& hooks) { hooks_ = &hooks; }

  std::optional<Tensor<T>> find(std::string_view name) override {
    const torch::Tensor found = find_tensor(name);
    return found.defined() ? std::optional(Tensor<T>(found)) : std::nullopt;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    all.reserve(weights_.size());
    for (const Weight& weight : weights_) all.push_back(weight.name);
    for_each_gradient([&](const std::string& name, const torch::Tensor&) { all.push_back(name); });
    return all;
  }

  void set(std::string_view name, const Array& value) override {
    const auto of_gradient = child_part(name, value_name::gradient);
    Weight* weight = find_weight(of_gradient.value_or(name));
    if (weight == nullptr) throw_no_weight(of_gradient.value_or(name));
    torch::Tensor& target = weight->tensor;
    if (const Shape shape = ArrayTraits<torch::Tensor>::shape(target); value.shape() != shape) {
      fail("hooks: \"", name, "\" has shape ", shape, ", but its new value has ", value.shape(),
           ".");
    }
    if (of_gradient && !target.requires_grad()) {
      fail("hooks: cannot set \"", name, "\", as that weight does not require a gradient.");
    }
    if (!of_gradient && stage() == Stage::after_loss && hooks_->phase() == Phase::train) {
      fail("hooks: cannot set \"", name, "\" in inside_loss, as libtorch still needs it for the ",
           "backward pass. Set it in another hook.");
    }
    const torch::NoGradGuard outside_the_graph;
    const torch::Tensor numbers = to_torch(Tensor<double>(value));
    if (of_gradient) {
      target.mutable_grad() = torch::empty_like(target).copy_(numbers);
    } else {
      target.copy_(numbers);
    }
  }

  /// A gradient counts only if it reaches a weight.
  std::optional<NonFinite> first_non_finite() override {
    const RunState<T>& run = HooksAccess::run(*hooks_);
    if (is_finite(run.open.loss.value_or(0)) && !has_bad_gradient()) return std::nullopt;
    std::vector<typename Published<T>::Entry> values;
    const auto add = [&](const std::string& name, const torch::Tensor& tensor) {
      values.push_back({name, Tensor<T>(tensor)});
    };
    // The buffers are left out, as the forward pass has changed them.
    for (std::size_t i = 0; i < parameters_; ++i) add(weights_[i].name, weights_[i].tensor);
    values.insert(values.end(), run.published.entries().begin(), run.published.entries().end());
    if (auto found = search_forward<T>(values, run.open)) return found;
    for_each_gradient(add);
    const NonFinitePlace<T> fault = search_backward<T>(values);
    if (!fault) return std::nullopt;
    return NonFinite{
        str_cat(fault.text(), ", from the backward pass of ", source_of(fault.value->name)),
        fault.rows(*run.open.row_ids)};
  }

 private:
  struct Weight {
    std::string name{};
    std::string gradient_name{};
    torch::Tensor tensor{};
  };

  Stage stage() const override { return HooksAccess::stage(*hooks_); }
  std::array<Index, 4> place() const override {
    return {static_cast<Index>(hooks_->phase()), hooks_->epoch(), hooks_->step(), hooks_->batch()};
  }
  bool wants(std::string_view name) const override { return hooks_->wants(name); }
  void publish(std::string_view name, const torch::Tensor& value) override {
    hooks_->publish({{name, value}});
  }

  void add_weight(const std::string& key, const torch::Tensor& tensor) {
    const std::string name = child_name(value_name::weight, torch_path(key));
    weight_places_[name] = weights_.size();
    weights_.push_back({name, gradient_name(name), tensor});
  }

  Weight* find_weight(std::string_view name) {
    const auto found = weight_places_.find(name);
    return found == weight_places_.end() ? nullptr : &weights_[found->second];
  }

  [[noreturn]] void throw_no_weight(std::string_view name) const {
    std::vector<std::string> known;
    known.reserve(weights_.size());
    for (const Weight& weight : weights_) known.push_back(weight.name);
    fail_unknown("hooks", "weight", name, known);
  }

  /// Earlier in a step, a parameter may still hold the gradient of the step before.
  bool has_gradients() const {
    return hooks_->phase() == Phase::train &&
           (stage() == Stage::after_gradients || stage() == Stage::ending_batch);
  }

  /// Undefined if there is none.
  torch::Tensor find_tensor(std::string_view name) {
    const auto of_gradient = child_part(name, value_name::gradient);
    if (of_gradient && !has_gradients()) return {};
    if (const Weight* weight = find_weight(of_gradient.value_or(name))) {
      return of_gradient ? weight->tensor.grad() : weight->tensor;
    }
    const TorchGradient* tapped = of_gradient ? find_gradient(name) : nullptr;
    return tapped != nullptr ? tapped->value : torch::Tensor();
  }

  template <class Visit>
  void for_each_gradient(Visit visit) {
    if (!has_gradients()) return;
    for (const auto& tapped : gradients()) {
      if (tapped->value.defined()) visit(tapped->name, tapped->value);
    }
    for (const Weight& weight : weights_) {
      if (weight.tensor.grad().defined()) visit(weight.gradient_name, weight.tensor.grad());
    }
  }

  bool has_bad_gradient() const {
    return has_gradients() && std::any_of(weights_.begin(), weights_.end(), [](const Weight& one) {
             const torch::Tensor& gradient = one.tensor.grad();
             if (!gradient.defined()) return false;
             return !(gradient.is_sparse() ? gradient._values() : gradient)
                         .isfinite()
                         .all()
                         .template item<bool>();
           });
  }

  /// What computed the gradient of that name.
  std::string source_of(const std::string& name) {
    const std::string_view value = child_part(name, value_name::gradient).value_or(name);
    if (const auto path = child_part(value, value_name::weight)) {
      const std::size_t slash = path->rfind('/');
      if (slash != path->npos) return str_cat("layer \"", path->substr(0, slash), '"');
    }
    const TorchGradient* tapped = find_gradient(name);
    const std::string reads = str_cat(" that reads \"", value, '"');
    if (tapped == nullptr || tapped->reader.empty()) return "the loss or another operation" + reads;
    return str_cat("layer \"", tapped->reader, '"',
                   tapped->only_reader ? "" : " or of another operation" + reads);
  }

  Hooks<T>* hooks_ = nullptr;
  /// The parameters, and then the buffers.
  std::vector<Weight> weights_;
  std::size_t parameters_ = 0;
  std::map<std::string, std::size_t, std::less<>> weight_places_;
};

/// The first base of `TorchHooks`, so that the loop outlives the `Hooks`, whose destructor reports
/// a failed step.
template <class T>
class TorchLoopOwner {
 protected:
  TorchLoopOwner(const torch::nn::Module& module, const HooksOptions<T>& options)
      : loop_(std::make_shared<TorchLoop<T>>(module)) {
    if (options.loop != nullptr) {
      fail("TorchHooks: it has a loop of its own. Leave out .loop, or use Hooks.");
    }
  }

  HooksOptions<T> with_loop(HooksOptions<T> options) const {
    options.loop = loop_.get();
    return options;
  }

  void attach(Hooks<T>& hooks) {
    loop_->attach(hooks);
    auto& all = TorchTaps::of_this_thread();
    std::erase_if(all, [](const auto& taps) { return taps.expired(); });
    all.emplace_back(loop_);
  }

 private:
  std::shared_ptr<TorchLoop<T>> loop_;
};

}  // namespace traintap::detail
