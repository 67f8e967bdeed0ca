#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traintap/analysis/row_statistics.hpp"
#include "traintap/core/array.hpp"
#include "traintap/core/report.hpp"
#include "traintap/core/shape.hpp"
#include "traintap/detail/support/array_traits.hpp"

namespace traintap {

/// The options of `write_report`, `write_comparison` and `LiveReport`.
struct ReportOptions {
  /// The page's heading, shown as plain text.
  std::string title = "Training report";
  /// The name of each class, by index. A class without one is shown as its index.
  std::vector<std::string> class_names{};
  /// The result of `Coverage::report`, to be shown with the diagnosis.
  std::optional<Report> coverage{};
  /// The inputs of all rows, indexed by row id. With them, the page can draw pictures even if "x"
  /// was not collected.
  std::optional<Array> images{};
  /// How to draw a row: (height, width), or (height, width, 1 or 3). The default is the row's own
  /// shape, or a square of side 8 or more for flat rows without negative numbers. `Shape{}` draws
  /// no pictures.
  std::optional<Shape> image_shape{};
  /// How to read targets and predictions. Of several outputs, the first is shown unless this names
  /// another.
  RowOptions rows{};
  /// The findings that the page opens with. By default they are `diagnose(store)`. Pass the result
  /// of `Diagnosis::report` if you have one, since that callback sees more than was collected.
  std::optional<Report> diagnosis{};
  /// What `write_comparison` calls its two runs. By default they are "first" and "second".
  std::vector<std::string> run_names{};
};

}  // namespace traintap
