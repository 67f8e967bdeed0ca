#pragma once

#include <torch/nn/module.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "traintap/detail/hooks/stage.hpp"
#include "traintap/detail/value_names.hpp"

namespace traintap::detail {

/// The module or parameter "encoder.0.bias" has the path "encoder/0/bias".
inline std::string torch_path(std::string name) {
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

/// One tapped value of the present batch, whose gradient somebody wants.
struct TorchGradient {
  /// "grad/output/<path>".
  std::string name{};
  /// Undefined until the backward pass has reached it.
  torch::Tensor value{};
  /// The path of the next tapped module if this value was its input, and whether that module was
  /// the only one to read it.
  std::string reader{};
  bool only_reader = false;
};

/// The taps of one `TorchHooks`, whatever its scalar. Outputs are published at once, because a
/// later layer may change them in place. Gradients are held here, to be listed in the forward
/// order.
class TorchTaps {
 public:
  explicit TorchTaps(const torch::nn::Module& root) {
    for (const auto& child : root.named_modules("", /*include_self=*/false)) {
      modules_.try_emplace(child.value().get(), Known{child.value(), torch_path(child.key())});
    }
  }
  TorchTaps(const TorchTaps&) = delete;
  TorchTaps& operator=(const TorchTaps&) = delete;
  virtual ~TorchTaps() = default;

  /// The taps that were made on this thread. Any thread may have destroyed one since.
  static std::vector<std::weak_ptr<TorchTaps>>& of_this_thread() {
    thread_local std::vector<std::weak_ptr<TorchTaps>> all;
    return all;
  }

  /// Null for a module that is not under the root.
  const std::string* path_of(const torch::nn::Module& module) const {
    const auto found = modules_.find(&module);
    return found == modules_.end() ? nullptr : &found->second.path;
  }

  /// Taps `value`, which the module at `path` computed from `input`; that may be undefined. A leaf
  /// is replaced by an alias, since a hook on it would outlive the step.
  void tap(std::string_view path, torch::Tensor& value, const torch::Tensor& input,
           bool only_reader) {
    if (stage() != Stage::before_loss) return;
    forget_earlier_batch();
    if (latest_.defined() && latest_.is_same(input)) {
      gradients_.back()->reader = path;
      gradients_.back()->only_reader = only_reader;
    }
    latest_.reset();
    if (!value.defined() || value.is_complex()) return;
    Use& use = next_use(path);
    // An unwanted name is offered once, so that errors can list it.
    if (!std::exchange(use.offered, true) || wants(use.name)) publish(use.name, value);
    if (!value.requires_grad() || !torch::GradMode::is_enabled() || !wants(use.gradient_name))
      return;
    if (value.is_leaf()) value = value.alias();
    hold_gradient(use.gradient_name, value);
  }

 protected:
  virtual Stage stage() const = 0;
  /// The phase, the epoch, the step and the batch.
  virtual std::array<Index, 4> place() const = 0;
  virtual bool wants(std::string_view name) const = 0;
  virtual void publish(std::string_view name, const torch::Tensor& value) = 0;

  /// The present batch's gradients, in the order of the forward pass.
  const std::vector<std::shared_ptr<TorchGradient>>& gradients() {
    forget_earlier_batch();
    return gradients_;
  }

  /// Null if there is none of that name.
  const TorchGradient* find_gradient(std::string_view name) {
    forget_earlier_batch();
    const auto found = gradient_by_name_.find(name);
    return found == gradient_by_name_.end() ? nullptr : found->second;
  }

 private:
  struct Known {
    /// Held so that no other module can take its address.
    std::shared_ptr<const torch::nn::Module> module{};
    std::string path{};
  };
  struct Use {
    std::string name{};
    std::string gradient_name{};
    bool offered = false;
  };
  struct Uses {
    std::vector<Use> all{};
    /// How many uses the path has had in the batch of that number.
    std::size_t count = 0;
    Index batch = -1;
  };

  void forget_earlier_batch() {
    if (std::exchange(place_, place()) == place_) return;
    ++batch_;
    gradient_by_name_.clear();
    gradients_.clear();
    latest_.reset();
  }

  /// A second use of a path within a batch is "<path>:1".
  Use& next_use(std::string_view path) {
    Uses& uses = uses_[std::string(path)];
    if (std::exchange(uses.batch, batch_) != batch_) uses.count = 0;
    if (++uses.count > uses.all.size()) {
      std::string name = child_name(value_name::output, path);
      if (uses.count > 1) name.append(":").append(std::to_string(uses.count - 1));
      uses.all.push_back({name, gradient_name(name)});
    }
    return uses.all[uses.count - 1];
  }

  /// The hook may run on one of autograd's threads, so it touches only its own entry.
  void hold_gradient(const std::string& name, const torch::Tensor& value) {
    const auto& entry =
        gradients_.emplace_back(std::make_shared<TorchGradient>(TorchGradient{name}));
    gradient_by_name_[entry->name] = entry.get();
    value.register_hook([held = std::weak_ptr(entry)](const torch::Tensor& gradient) {
      const std::shared_ptr<TorchGradient> own = held.lock();
      if (own && gradient.defined()) own->value = gradient.detach().clone();
    });
    latest_ = value;
  }

  std::unordered_map<const torch::nn::Module*, Known> modules_;
  std::unordered_map<std::string, Uses> uses_;
  std::array<Index, 4> place_{-1};
  Index batch_ = 0;
  std::vector<std::shared_ptr<TorchGradient>> gradients_;
  std::unordered_map<std::string_view, const TorchGradient*> gradient_by_name_;
  /// The tensor that the last entry of `gradients_` belongs to, if no other was tapped after it.
  torch::Tensor latest_;
};

}  // namespace traintap::detail
