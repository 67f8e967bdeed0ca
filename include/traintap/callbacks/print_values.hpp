#pragma once

#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/core/print.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// What `PrintValues` prints, how often and where.
struct PrintValuesOptions {
  /// The names to print, as in `CollectorOptions::tensors`. The default is "y_true", "y_pred" and
  /// "loss". A name that matches nothing in the first printed batch is an error.
  std::vector<std::string> tensors{std::string(detail::value_name::y_true),
                                   std::string(detail::value_name::y_pred),
                                   std::string(detail::value_name::loss)};
  /// Prints every n-th training step, and every n-th batch of the other phases.
  Count every = 1;
  /// Whether to print the validation batches of `fit` too.
  bool validation = false;
  /// How to shorten tensors. The default is shorter than NumPy's, as this prints again and again.
  PrintOptions format{.threshold = 100, .precision = 4};
  /// The stream to print to. It must outlive the run.
  std::ostream* out = &std::cout;
};

/// Prints the chosen [values](@ref hooks) of each step, shortened as NumPy does. Among several
/// ranks, each prints its own rows under its number.
///
/// ```cpp
/// trainer.fit(data, {.callbacks = {tt::PrintValues({.tensors = {"y_pred"}, .every = 100})}});
/// ```
template <class T = float>
class PrintValues : public Callback<T> {
 public:
  /// Prints the targets, predictions and loss of every step to standard output.
  PrintValues() = default;
  /// A null stream, or an `every` below 1, is an error.
  explicit PrintValues(PrintValuesOptions options);

  /// Returns the option `validation`.
  bool wants_validation() const override;
  /// True for the names in `tensors`.
  bool wants(std::string_view name) const override;

  /// Asks for the chosen gradients, because one that training does not need exists only then.
  void on_gradients(const Gradients<T>& e) override;
  /// Prints the batch if `every` selects it.
  void on_batch_end(const BatchEnd<T>& e) override;
  /// Prints a step that threw, whatever `every` says.
  void keep_failed_step(const BatchEnd<T>& e) override;

 private:
  /// The event's names, with the chosen ones that are computed only on request.
  std::vector<std::string> readable_names(const BatchEnd<T>& e) const;
  void check(const std::vector<std::string>& names);
  void print(const BatchEnd<T>& e) const;

  PrintValuesOptions options_;
  bool checked_ = false;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/print_values-inl.hpp"
#endif
