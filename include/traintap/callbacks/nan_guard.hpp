#pragma once

#include <filesystem>
#include <string>

#include "traintap/core/count.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// The options of `NanGuard`.
struct NanGuardOptions {
  /// Skips the batch's update and goes on, rather than throwing. The first skip prints a warning.
  bool skip = false;
  /// Where to write the faulty step, for `Trainer::replay`. Among several ranks each writes its
  /// own rows: "step.safetensors" becomes "step.rank-1.safetensors".
  std::filesystem::path save_step{};
};

/// Throws an error before a NaN or an infinity reaches the weights. The message names the first
/// cause, the step and the rows.
///
/// ```cpp
/// trainer.fit(data, {.callbacks = {tt::NanGuard({.save_step = "bad.safetensors"})}});
/// ```
///
/// The cause is an input and its column, a weight, an operation of a layer or the loss in the
/// forward or the backward pass, or an update that would overflow. The search runs only once the
/// loss or a gradient is not finite, so a deliberate mask of -inf does not set it off. It works
/// under -ffast-math too.
///
/// List it after any callback that changes gradients. In a loop of your own it searches the
/// published values, including every `tt::tap` of a libtorch module. Among several ranks, all of
/// them name the cause and the rank that had it.
template <class T = float>
class NanGuard : public Callback<T> {
 public:
  /// Throws at the first step that is not finite.
  NanGuard() = default;
  /// The options can make it skip such steps instead, and save the first one.
  explicit NanGuard(NanGuardOptions options);

  /// The number of updates that this run has skipped. Among several ranks, read it on rank 0, which
  /// has rows in every batch.
  Index skipped() const { return skipped_; }
  /// Why the first of them was skipped. It is empty if none was.
  std::string first_cause() const { return first_cause_; }

  /// Forgets what the previous run skipped.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// Prepares for a new batch.
  void on_batch_begin(const BatchBegin<T>& e) override;
  /// Throws if the loss is not finite, unless `skip` is set.
  void inside_loss(const InsideLoss<T>& e) override;
  /// Throws, or skips the update, if the loss or what the update would apply is not finite.
  void on_gradients(const Gradients<T>& e) override;
  /// With `skip`, throws if a loop of your own never called `gradients`, as it then cannot skip.
  void on_batch_end(const BatchEnd<T>& e) override;

  /// Saves `skipped()` and `first_cause()`.
  void save_state(State& state) override;
  /// Restores them.
  void load_state(const State& state) override;
  /// Returns "NanGuard". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "NanGuard"); }

 private:
  static std::string describe(const InsideLoss<T>& e, const NonFinite& found);
  std::string try_to_save(const InsideLoss<T>& e) const;
  [[noreturn]] void stop(const InsideLoss<T>& e, const NonFinite& found) const;

  NanGuardOptions options_;
  bool saw_gradients_ = false;
  Index skipped_ = 0;
  std::string first_cause_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/nan_guard-inl.hpp"
#endif
