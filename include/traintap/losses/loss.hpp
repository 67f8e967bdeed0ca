#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "traintap/autodiff/tape.hpp"
#include "traintap/detail/losses/loss_function.hpp"

namespace traintap {

template <class T>
class Loss;

namespace detail {
template <class T>
std::vector<std::string> outputs_with_own_loss(const Loss<T>& loss,
                                               const std::vector<std::string>& outputs);
template <class T>
std::string describe_loss(const Loss<T>& loss);
template <class T>
bool is_all_built_in(const Loss<T>& loss);
}  // namespace detail

/// The argument of a loss that reads the step's values by name. Such a loss can combine several
/// outputs, and can read the data's extra fields and the layers' masks.
///
/// ```cpp
/// const auto chi_square = [](auto batch) {
///   return tt::square((batch["y_true"] - batch["y_pred"]) / batch["extra/spread"]);
/// };
/// ```
template <class T = float>
class LossInputs {
 public:
  /// The type of the numbers, `float` or `double`.
  using Scalar = T;

  /// Only the library makes this object, so this constructor is not part of the stable API.
  explicit LossInputs(const Tape<T>& tape) : tape_(&tape) {}

  /// Returns any value of the step, such as "y_pred/box" or "mask/embedding". An unknown name is an
  /// error that lists similar ones.
  Var<T> operator[](std::string_view name) const { return (*tape_)[name]; }

 private:
  const Tape<T>* tape_;
};

/// One output's loss, and its weight in the total: `{"box", MeanSquaredError(), 0.5}`.
template <class T = float>
struct OutputLoss {
  /// The name of the output's layer.
  std::string output{};
  /// A `std::function` that holds a loss of `(y_true, y_pred)`.
  detail::LossFunction<Var<T>(Var<T>&, Var<T>&)> function{};
  /// The factor of this loss in the total.
  double weight = 1;
};

/// Takes the scalar from a `std::function`.
template <class T>
OutputLoss(std::string, std::function<Var<T>(Var<T>&, Var<T>&)>, double = 1) -> OutputLoss<T>;

/// Holds a loss function, and turns its result into the one number that training minimizes. The
/// `Trainer` converts any loss function to this type, so you name it only to store a loss, or to
/// call it in a training step of your own.
///
/// For a model with several outputs, give one function for all of them, one function of
/// `LossInputs`, or a list with an `OutputLoss` for each:
///
/// ```cpp
/// const tt::Loss<> loss{{"box", tt::Huber(), 0.5},
///                       {"label", tt::SparseCategoricalCrossentropy()}};
/// ```
///
/// Unless the function reads by name, each output's own loss is logged as `<output>_loss`, and the
/// field `sample_weight/<output>` weighs that output alone. The total also includes the weights'
/// penalties and the terms of `Call::add_loss`, from all models that the step has used.
template <class T = float>
class Loss {
 public:
  /// Takes a function of `(y_true, y_pred)`, which is applied to each output, or a function of one
  /// `LossInputs`. It must return a `Var` with the rows first, or a scalar. If it has a member
  /// `std::string settings() const`, as the built-in losses do, a run that is resumed with other
  /// settings gives a warning.
  template <class F>
    requires(!std::is_same_v<F, Loss>)
  Loss(F function) {
    if constexpr (std::is_invocable_v<F&, Var<T>&, Var<T>&>) {
      adopt<std::invoke_result_t<F&, Var<T>&, Var<T>&>>(std::move(function), shared_);
    } else if constexpr (std::is_invocable_v<F&, const LossInputs<T>&>) {
      adopt<std::invoke_result_t<F&, const LossInputs<T>&>>(std::move(function), by_name_);
    } else {
      static_assert(detail::never<F>,
                    "traintap: a loss takes (y_true, y_pred), or one argument to read by name. "
                    "Declare them auto, or as Var<T> with the model's scalar T. For plain Eigen "
                    "code, see with_gradient.");
    }
  }

  /// Takes a loss for each of a model's several outputs. An output that is not listed adds nothing.
  Loss(std::initializer_list<OutputLoss<T>> losses);

  /// Computes the loss of the step on `tape`, and returns it. It reads "y_true", the latest
  /// "y_pred" and any "sample_weight", or their children for several outputs. It names the result
  /// "loss" and, unless the function returned a scalar, each row's loss "sample_loss".
  ///
  /// `Model::feed` and `Model::forward` name these arguments. After `Model::apply`, name them
  /// yourself with `Tape::name`. Among several outputs, those of a model that ran earlier in the
  /// step count too, if they are of the same batch and have targets.
  Var<T> operator()(Tape<T>& tape) const;

 private:
  friend std::vector<std::string> detail::outputs_with_own_loss<T>(
      const Loss& loss, const std::vector<std::string>& outputs);
  friend std::string detail::describe_loss<T>(const Loss& loss);
  friend bool detail::is_all_built_in<T>(const Loss& loss);

  template <class Result, class F, class Slot>
  static void adopt(F function, Slot& slot) {
    if constexpr (std::is_convertible_v<Result, Var<T>>) {
      slot = std::move(function);
    } else {
      static_assert(detail::never<F>,
                    "traintap: a loss must return a Var of the model's scalar, computed from its "
                    "arguments. A plain number or a Tensor has no gradient.");
    }
  }

  // Exactly one of these is set.
  detail::LossFunction<Var<T>(Var<T>&, Var<T>&)> shared_;
  detail::LossFunction<Var<T>(const LossInputs<T>&)> by_name_;
  std::vector<OutputLoss<T>> each_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/loss-inl.hpp"
#endif
