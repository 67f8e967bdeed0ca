#pragma once

#include <string>

#include "traintap/autodiff/var.hpp"

namespace traintap {

/// The mean of max(1 - y_true · y_pred, 0) over the last axis.
struct Hinge {
  /// Computes the loss. The arguments must have the same shape. Labels are -1 and 1. As in Keras, a
  /// label 0 stands for -1 if the whole batch holds only 0s and 1s.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "Hinge"; }
};

/// The mean of max(1 - y_true · y_pred, 0)² over the last axis.
struct SquaredHinge {
  /// Computes the loss. It takes the same arguments as `Hinge`.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "SquaredHinge"; }
};

/// The hinge loss for several classes: max(1 + wrong - right, 0). Here `right` is the score of the
/// right class, Σ y_true · y_pred over the last axis, and `wrong` is the largest of (1 - y_true) ·
/// y_pred.
struct CategoricalHinge {
  /// Computes the loss. The targets are one-hot and have the predictions' shape, with at least two
  /// classes.
  template <class T>
  Var<T> operator()(const Var<T>& y_true, const Var<T>& y_pred) const;

  /// Returns the name of this loss, which has no options.
  std::string settings() const { return "CategoricalHinge"; }
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/losses/hinge-inl.hpp"
#endif
