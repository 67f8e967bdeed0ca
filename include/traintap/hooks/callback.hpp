#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/hooks/built_in_key.hpp"
#include "traintap/detail/hooks/signature_checks.hpp"
#include "traintap/hooks/events.hpp"

namespace traintap {

/// The base class of everything that watches or steers a run. Override the hooks that you need, and
/// list the object in the option `callbacks`.
///
/// ```cpp
/// struct KeepPredictions : tt::Callback<> {
///   std::vector<tt::Tensor<>> predictions;
///   void on_batch_end(const BatchEnd& e) override { predictions.push_back(e.y_pred()); }
/// };
///
/// KeepPredictions keep;
/// trainer.fit(x, y, {.epochs = 5, .callbacks = {keep}});
/// ```
///
/// The hooks run on the calling thread, in the order in which they are declared here. [Hooks and
/// events](@ref hooks) lists the values that they can read. With a `Model<double>`, derive from
/// `Callback<double>`.
///
/// Write `override` on each hook, because one with the wrong signature is never called. The
/// compiler warns of that where you list the callback, but not if the member is private or the
/// callback is passed as a `Callback&`.
///
/// To keep state across a checkpoint, override `save_state`, `load_state` and `state_key`:
///
/// ```cpp
/// struct CountSpikes : tt::Callback<> {
///   tt::Index count = 0;
///   void on_batch_end(const BatchEnd& e) override { count += e.loss() > 5; }
///   void save_state(tt::State& state) override { state.set("count", count); }
///   void load_state(const tt::State& state) override { count = state.integer("count"); }
///   std::string state_key() const override { return "spikes"; }
/// };
/// ```
template <class T = float>
class Callback {
 public:
  /// The scalar of the models that this callback can watch.
  using Scalar = T;
  /// The event of `on_train_begin`. These aliases spare an override from repeating the scalar.
  using TrainBegin = traintap::TrainBegin<T>;
  /// The event of `on_epoch_begin`.
  using EpochBegin = traintap::EpochBegin<T>;
  /// The event of `on_batch_begin`.
  using BatchBegin = traintap::BatchBegin<T>;
  /// The event of `inside_loss`.
  using InsideLoss = traintap::InsideLoss<T>;
  /// The event of `on_gradients`.
  using Gradients = traintap::Gradients<T>;
  /// The event of `on_batch_end`.
  using BatchEnd = traintap::BatchEnd<T>;
  /// The event of `on_epoch_end`.
  using EpochEnd = traintap::EpochEnd<T>;
  /// The event of `on_train_end`.
  using TrainEnd = traintap::TrainEnd<T>;

  virtual ~Callback() = default;

  /// Fires once, at the start of `fit`, `evaluate` or `predict`.
  virtual void on_train_begin(const TrainBegin& /*e*/) {}
  /// Fires before an epoch's first batch.
  virtual void on_epoch_begin(const EpochBegin& /*e*/) {}
  /// Fires when the batch is ready and nothing has run on it.
  virtual void on_batch_begin(const BatchBegin& /*e*/) {}
  /// Fires when the loss is computed, before the backward pass. It does not fire in `predict`.
  virtual void inside_loss(const InsideLoss& /*e*/) {}
  /// Fires when the gradients are computed and not yet clipped or applied, in training only.
  virtual void on_gradients(const Gradients& /*e*/) {}
  /// Fires after the weights are updated. The step's other values are still readable.
  virtual void on_batch_end(const BatchEnd& /*e*/) {}
  /// Fires after the epoch's validation.
  virtual void on_epoch_end(const EpochEnd& /*e*/) {}
  /// Fires at the end of every run in which `on_train_begin` fired, even after an exception.
  virtual void on_train_end(const TrainEnd& /*e*/) {}

  /// Return true to receive the batch hooks for the validation batches of `fit` too.
  virtual bool wants_validation() const { return false; }

  /// Return false for the names that this callback never reads. A loop of your own that uses
  /// `Hooks` then need not copy those values. By default every name is wanted.
  virtual bool wants(std::string_view /*name*/) const { return true; }

  /// Receives a step that threw after its loss was computed, if the step did not reach this
  /// callback's `on_batch_end`. That is how a collector keeps the faulty step. An exception from
  /// this function is ignored.
  virtual void keep_failed_step(const BatchEnd& /*e*/) {}

  /// Adds to `state` whatever a checkpoint should keep of this callback. It is called between
  /// steps. Save the whole state each time: of a tensor or a text that only grows at its end, the
  /// library writes just the new part.
  virtual void save_state(State& /*state*/) {}
  /// Restores that state when a run resumes.
  ///
  /// A resumed run first fires `on_train_begin` again, and in the middle of an epoch also
  /// `on_epoch_begin`. This function is called after them, so they may safely reset what it
  /// restores.
  virtual void load_state(const State& /*state*/) {}
  /// Return true if `state`, which was saved under this callback's key, is its own. Override this
  /// only if several callbacks with one key may change places between runs.
  ///
  /// A callback that recognizes no state gets the one that was saved from its position among the
  /// callbacks of its key, unless another callback recognizes that one.
  virtual bool recognizes(const State& /*state*/) const { return false; }
  /// The name under which a checkpoint keeps this callback's state. It may be any text.
  ///
  /// The default is empty, which stands for the class's name as the compiler spells it, so renaming
  /// the class then loses the state. A callback that gains a key still finds the state that it
  /// saved without one. Saved state that no callback takes gives a warning.
  virtual std::string state_key() const { return {}; }

 protected:
  Callback() = default;
  Callback(const Callback&) = default;
  Callback(Callback&&) noexcept = default;
  Callback& operator=(const Callback&) = default;
  Callback& operator=(Callback&&) noexcept = default;
};

/// An entry of a list of callbacks. Any `Callback` converts to it, so you never need to name it.
template <class T = float>
class CallbackHandle {
 public:
  /// Borrows a named callback, which must outlive the call, and owns a temporary.
  template <class C, class Plain = std::remove_cvref_t<C>>
    requires(std::derived_from<Plain, Callback<float>> ||
             std::derived_from<Plain, Callback<double>>) &&
            std::is_void_v<detail::MisdeclaredHook<Plain, Callback<T>>>
  CallbackHandle(C&& callback) {
    take(std::forward<C>(callback));
  }

  // The same, with a compiler warning, for a callback that has a public member with a hook's name
  // and another signature. It is the constructor that warns, because a warning from inside a system
  // header would be hidden.
#define TRAINTAP_WARNING_CONSTRUCTOR(hook)                                                        \
  template <class C>                                                                              \
    requires std::same_as<detail::MisdeclaredHook<std::remove_cvref_t<C>, Callback<T>>,           \
                          detail::misdeclared::hook>                                              \
  [[deprecated("traintap: this callback's " #hook                                                 \
               " has the wrong signature, so it is never called. "                                \
               "Declare it as Callback does, and add override.")]] CallbackHandle(C&& callback) { \
    take(std::forward<C>(callback));                                                              \
  }
  TRAINTAP_FOR_EACH_HOOK(TRAINTAP_WARNING_CONSTRUCTOR)
#undef TRAINTAP_WARNING_CONSTRUCTOR

  /// A bare function is no callback. This only says so.
  template <class F>
    requires detail::BareFunction<std::decay_t<F>, CallbackHandle, Callback<float>,
                                  Callback<double>>
  /// Never compiles. It exists to give a clear error for a bare lambda in a list of callbacks.
  CallbackHandle(F&& /*function*/) {
    static_assert(detail::never<F>,
                  "traintap: say which hook this function is for: wrap it in "
                  "tt::on_batch_end(...), tt::on_epoch_end(...) or the like.");
  }

  /// The callback.
  Callback<T>& operator*() const { return *callback_; }
  /// The callback's members.
  Callback<T>* operator->() const { return callback_; }

 private:
  template <class C>
  void take(C&& callback) {
    using Plain = std::remove_cvref_t<C>;
    if constexpr (!std::derived_from<Plain, Callback<T>>) {
      static_assert(detail::never<C>,
                    "traintap: this callback's scalar is not the model's. With a Model<double>, "
                    "derive from Callback<double> and write Collector<double>, "
                    "on_batch_end<double>(...) and so on.");
    } else if constexpr (std::is_const_v<std::remove_reference_t<C>>) {
      static_assert(detail::never<C>, "traintap: hooks change their callback. Drop its const.");
    } else if constexpr (std::is_lvalue_reference_v<C>) {
      callback_ = std::addressof(callback);
    } else {
      callback_ = new Plain(std::forward<C>(callback));
      owner_.reset(callback_);
    }
  }

  Callback<T>* callback_ = nullptr;
  std::shared_ptr<Callback<T>> owner_;
};

/// The callbacks of a run, in the order in which their hooks fire. The list borrows a named
/// callback, which must outlive the call, and owns a temporary.
template <class T = float>
using Callbacks = std::vector<CallbackHandle<T>>;

}  // namespace traintap
