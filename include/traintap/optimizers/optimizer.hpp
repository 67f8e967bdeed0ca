#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/core/state.hpp"
#include "traintap/optimizers/slot.hpp"
#include "traintap/optimizers/update.hpp"

namespace traintap {

namespace detail {
template <class T>
class OptimizerState;
struct OptimizerAccess;
}  // namespace detail

/// The options that every optimizer has. Set at most one of the three ways to clip.
struct OptimizerOptions {
  /// The step size. It must be finite and not negative.
  double learning_rate = 0.01;
  /// Scales each weight's gradient down to at most this norm.
  std::optional<double> clipnorm{};
  /// Limits each element of a gradient to this magnitude.
  std::optional<double> clipvalue{};
  /// Scales all gradients down together, so that their joint norm is at most this.
  std::optional<double> global_clipnorm{};
  /// The number of batches whose gradients are averaged into one update.
  Count gradient_accumulation_steps = 1;
};

/// The base class of every optimizer. A subclass overrides `apply`, and lists a `Slot` for each
/// array that it keeps beside a weight. This class takes care of clipping, accumulation,
/// checkpoints and frozen weights.
///
/// ```cpp
/// #include <cmath>
///
/// struct Signum : tt::Optimizer<> {
///   Signum() : Optimizer("Signum", {.learning_rate = 1e-3}, {{"momentum"}}) {}
///
///   void apply(const tt::Update<>& u) override {
///     for (tt::Index i = 0; i < u.size; ++i) {
///       float& momentum = u.slots[0][i];
///       momentum = 0.9F * momentum + u.gradient[i];
///       u.weight[i] -= std::copysign(static_cast<float>(u.learning_rate), momentum);
///     }
///   }
/// };
/// ```
///
/// One optimizer can serve several models. Each weight has its own slots and its own count of
/// updates, whatever its name. They follow a weight or a model that is moved. A copied weight or a
/// rebuilt model starts afresh, unless you call `load_state`.
template <class T = float>
class Optimizer {
 public:
  virtual ~Optimizer();

  /// Updates the trainable ones of `weights` with their gradients on `tape`, and gives statistics
  /// such as moving means the values that layers have staged. Call it after `Tape::backward`, and
  /// at most once in a step for each weight. Several optimizers may update different weights in one
  /// step. If it throws, nothing has changed.
  ///
  /// With `gradient_accumulation_steps`, it only collects the gradients until it has that many
  /// batches. Each counts by its rows or, if the loss leaves padding out, by its real steps.
  void update(std::span<Weight<T>* const> weights, Tape<T>& tape);

  /// Applies the gradients that `update` has accumulated for `weights` and not yet applied, at the
  /// learning rate of the last `update`. `fit` does this at the end of each epoch. Call it yourself
  /// after `train_on_batch` or a loop of your own.
  void flush(std::span<Weight<T>* const> weights);

  /// The name that messages and checkpoints use, such as "Adam".
  const std::string& name() const;
  /// The rate of the next update.
  double learning_rate() const;
  /// Sets a rate, which must be finite and not negative.
  void set_learning_rate(double rate);
  /// The number of updates made so far. A group of accumulated batches counts as one.
  Index iterations() const;

  /// Returns the learning rate, the iterations, each weight's slots and any accumulated gradients.
  State save_state() const;
  /// Restores what `save_state` returned, and keeps state only for these `weights`. If the state is
  /// that of another kind of optimizer, it throws and changes nothing. If several saved weights had
  /// one name, they are matched by their values, so load the weights first.
  void load_state(const State& state, std::span<Weight<T>* const> weights);

 protected:
  /// Takes the name for messages and checkpoints, the common options, and the arrays to keep beside
  /// each weight. `options` may be any struct with the fields of `OptimizerOptions`, and may lack
  /// `gradient_accumulation_steps`.
  template <class Options = OptimizerOptions>
  Optimizer(std::string name, const Options& options, std::vector<Slot> slots = {})
      : Optimizer(OptimizerOptions{options.learning_rate, options.clipnorm, options.clipvalue,
                                   options.global_clipnorm, accumulation_steps_in(options)},
                  std::move(name), std::move(slots)) {}
  /// A copy has its own rate and slots.
  Optimizer(const Optimizer& other);
  Optimizer(Optimizer&& other) noexcept;
  Optimizer& operator=(const Optimizer& other);
  Optimizer& operator=(Optimizer&& other) noexcept;

  /// Changes one weight and its slots in place. It is called for each trainable weight in each
  /// update.
  virtual void apply(const Update<T>& update) = 0;

  /// Before each update, the weights and slots are backed up in case `apply` throws. If yours
  /// cannot throw, override this to return true and skip the backup.
  virtual bool never_throws() const { return false; }

  /// Throws an `Error` that names the option, unless `value` is finite and not negative.
  void require_non_negative(std::string_view option, double value) const;
  /// Throws an `Error` that names the option, unless `value` is at least 0 and below 1.
  void require_fraction(std::string_view option, double value) const;

  /// Call this in the constructor for each option of your own. A checkpoint stores the value, and a
  /// run that resumes with another gets a warning.
  void record_option(std::string_view option, double value);
  /// Records an option that is not a number.
  void record_option(std::string_view option, std::string_view value);

 private:
  friend detail::OptimizerAccess;

  Optimizer(const OptimizerOptions& options, std::string name, std::vector<Slot> slots);

  template <class Options>
  static Index accumulation_steps_in(const Options& options) {
    if constexpr (requires { Index(options.gradient_accumulation_steps); }) {
      return Index(options.gradient_accumulation_steps);
    } else {
      return 1;
    }
  }

  /// Without a `step`, these apply only what has been collected.
  void apply_or_undo(std::span<Weight<T>* const> weights, detail::Recording<T>* step);
  void apply_all(std::span<Weight<T>* const> weights, detail::Recording<T>* step);

  /// Never null.
  std::unique_ptr<detail::OptimizerState<T>> state_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/optimizers/optimizer-inl.hpp"
#endif
