#pragma once

#include <charconv>
#include <cmath>
#include <string>

#include "traintap/detail/support/column_names.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/number_text.hpp"
#include "traintap/detail/value_names.hpp"
#include "traintap/diagnosis/run_summary.hpp"

// The phrases that several findings share.
namespace traintap::detail::diagnosis {

/// Three significant digits, or a whole number up to a million.
inline std::string figure(double value) {
  const bool whole = std::abs(value) >= 999.5 && std::abs(value) < 1e6;
  return number_text(value, whole ? std::chars_format::fixed : std::chars_format::general,
                     whole ? 0 : 3);
}

inline std::string percent(double share) {
  return figure(std::abs(share) < 0.01 ? 100 * share : std::round(100 * share)) + '%';
}

inline std::string layer_text(const std::string& name) { return "layer \"" + name + '"'; }

inline std::string output_text(const OutputDescription& output) {
  return output.layer.empty() ? '"' + output.y_pred + '"' : layer_text(output.layer);
}

/// The name in quotes of one of a field's `width` columns, or else its position.
template <class Run>
std::string column_text(const Run& run, const std::string& field, Count column, Count width) {
  const auto names = run.column_names.find(field);
  if (names == run.column_names.end()) return str_cat(column);
  return column_label(names->second, column, width);
}

/// A phrase such as "1 to 5".
inline std::string range_text(const ValueSummary& values) {
  return figure(values.min) + " to " + figure(values.max);
}

inline std::string rate_advice(double present, double better) {
  return str_cat(
      "Give the optimizer {.learning_rate = ", number_text(better, std::chars_format::general, 2),
      "} in place of ", figure(present), '.');
}

/// Advice to multiply the learning rate by `factor`.
template <class Run>
std::string rate_advice(const Run& run, double factor) {
  if (!run.first_learning_rate) {
    return factor > 1 ? str_cat("Multiply the learning rate by ", figure(factor), '.')
                      : str_cat("Divide the learning rate by ", figure(1 / factor), '.');
  }
  if (run.learning_rate && run.learning_rate != run.first_learning_rate) {
    return str_cat("A callback has taken the learning rate from ", figure(*run.first_learning_rate),
                   " to ", figure(*run.learning_rate), ". Have it keep the rate near ",
                   number_text(std::max(*run.learning_rate, *run.first_learning_rate) * factor,
                               std::chars_format::general, 2),
                   '.');
  }
  return rate_advice(*run.first_learning_rate, *run.first_learning_rate * factor);
}

}  // namespace traintap::detail::diagnosis
