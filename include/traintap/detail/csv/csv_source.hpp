#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/data/csv_options.hpp"
#include "traintap/data/dataset.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/csv/row_parser.hpp"
#include "traintap/detail/value_names.hpp"

// The two ways from a CSV file to a dataset: loading it and streaming it.
namespace traintap::detail {

/// What a `CsvDataset` reports about its file.
struct CsvSummary {
  std::vector<std::string> columns{};
  TableSchema schema{};
  std::vector<std::string> text_ids{};
  Index dropped_rows = 0;
  Index filled_cells = 0;
};

template <class = void>
void check_csv_options(const CsvOptions& options) {
  if (options.separator &&
      std::string_view("\"\r\n").find(*options.separator) != std::string_view::npos) {
    fail("read_csv: .separator cannot be a quote or a line end.");
  }
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',') {
    fail("read_csv: .decimal is '", *options.decimal, "'. Give '.' or ','.");
  }
  require_between("read_csv", ".skip_lines", options.skip_lines.value_or(0), 0, 1'000'000'000);
  if (options.code_page && upper_half(*options.code_page).empty()) {
    fail("read_csv: code page ", *options.code_page, " is not one of 1250 to 1254 and 1257. ",
         "Save the file as UTF-8.");
  }
}

/// Opens the file, and reads it once if it has categories or statistics to learn.
template <class T>
std::shared_ptr<CsvPlan<T>> plan_csv(const std::filesystem::path& path, const CsvOptions& options) {
  auto plan = std::make_shared<CsvPlan<T>>(path, options);
  if (options.schema) {
    plan->adopt(plan->schema);
    return plan;
  }
  SchemaLearner<> learner(plan->schema, plan->choices, plan->source());
  plan->adopt(learner.draft());
  if (!learner.needs_rows()) return plan;
  CsvRows<T> rows(plan, learner.category_limits());
  while (rows.next()) {
    for (std::size_t i = 0; i < plan->fields.size(); ++i) {
      learner.add(plan->fields[i], rows.values(i).data(), 1);
    }
  }
  plan->adopt(learner.finish(rows.encoders()));
  return plan;
}

/// Completes the summary from `rows`, which must have been read to the end, and prints its
/// warnings.
template <class T>
void summarize(const CsvPlan<T>& plan, const CsvRows<T>& rows, CsvSummary& summary) {
  rows.print_warnings();
  summary.dropped_rows = rows.dropped_rows();
  summary.filled_cells = rows.filled_cells();
  summary.schema = inputs_and_targets(plan.schema);
  if (rows.decimal_mark() == ',') summary.schema.decimal_comma = true;
  if (plan.layout.has_header) summary.columns = input_names(plan.schema);
  if (plan.has_labels) {
    TableColumn& target = summary.schema.columns.back();
    target.encoding = ColumnEncoding::ordinal;
    target.categories = rows.classes();
    if (plan.options.classes.empty()) std::sort(target.categories.begin(), target.categories.end());
  }
  if (plan.options.schema) keep_targets_of(*plan.options.schema, summary.schema);
}

/// Rows gathered field by field.
template <class T>
struct CsvTable {
  std::vector<std::vector<T>> fields{};
  std::vector<Index> ids{};

  /// Replaces the content with up to `most` further rows.
  void read(CsvRows<T>& rows, Index most) {
    for (std::vector<T>& field : fields) field.clear();
    ids.clear();
    while (std::ssize(ids) < most && rows.next()) {
      ids.push_back(rows.id());
      for (std::size_t i = 0; i < fields.size(); ++i) {
        fields[i].insert(fields[i].end(), rows.values(i).begin(), rows.values(i).end());
      }
    }
  }
};

/// Converts class indices into `from` to indices into `to`, which holds the same labels sorted.
template <class T>
void renumber(std::vector<T>& labels, const std::vector<std::string>& from,
              const std::vector<std::string>& to) {
  std::vector<T> places;
  places.reserve(from.size());
  for (const std::string& name : from) {
    places.push_back(static_cast<T>(std::lower_bound(to.begin(), to.end(), name) - to.begin()));
  }
  for (T& label : labels) label = places[static_cast<std::size_t>(label)];
}

template <class T>
Dataset<T> load_csv(const std::shared_ptr<CsvPlan<T>>& plan, CsvSummary& summary) {
  CsvRows<T> rows(plan);
  rows.collect_text_ids(summary.text_ids);
  const auto table = std::make_shared<CsvTable<T>>();
  table->fields.resize(plan->fields.size());
  table->read(rows, std::numeric_limits<Index>::max());
  summarize(*plan, rows, summary);

  const std::vector<std::string> classes = summary.schema.classes();
  std::vector<NamedArray> arrays;
  for (std::size_t i = 0; i < table->fields.size(); ++i) {
    const TableField& field = plan->fields[i];
    if (field.name == value_name::y_true && classes != rows.classes()) {
      renumber(table->fields[i], rows.classes(), classes);
    }
    const Shape shape = field.row_shape.with_rows(rows.rows());
    arrays.push_back(
        {field.name, {table->fields[i].data(), shape, Array::row_major(shape), table}});
  }
  return from_arrays<T>(std::move(arrays), {.row_ids = Array(std::move(table->ids))});
}

/// The generator of one streamed pass over a file that had `size` bytes when it was checked.
template <class T>
class CsvChunks {
 public:
  CsvChunks(const std::shared_ptr<const CsvPlan<T>>& plan, Index size)
      : plan_(plan), size_(size), rows_(plan) {
    table_.fields.resize(plan->fields.size());
    for (const TableField& field : plan->fields) width_ += field.row_shape.elements();
  }

  bool operator()(Batch<T>& chunk) {
    constexpr Index cells_in_chunk = 1 << 16;
    if (plan_->file.size() != size_) {
      fail_file("read", plan_->file.path(),
                "it has changed since read_csv checked it. Call read_csv again.");
    }
    table_.read(rows_,
                divide_up(cells_in_chunk, std::max<Index>(width_, std::ssize(plan_->columns))));
    const Index count = std::ssize(table_.ids);
    std::copy_n(table_.ids.data(), count, overwrite(chunk.row_ids, Shape{count}));
    chunk.fields.resize(table_.fields.size());
    for (std::size_t i = 0; i < table_.fields.size(); ++i) {
      const TableField& field = plan_->fields[i];
      chunk.fields[i].name = field.name;
      std::copy(table_.fields[i].begin(), table_.fields[i].end(),
                overwrite(chunk.fields[i].values, field.row_shape.with_rows(count)));
    }
    return count > 0;
  }

 private:
  std::shared_ptr<const CsvPlan<T>> plan_;
  Index size_;
  Index width_ = 0;
  CsvRows<T> rows_;
  CsvTable<T> table_;
};

/// Makes one pass now, to find the classes, the row count and any bad cell before training starts.
template <class T>
Dataset<T> stream_csv(const std::shared_ptr<CsvPlan<T>>& plan, CsvSummary& summary) {
  const Index size = plan->file.size();
  CsvRows<T> rows(plan);
  rows.collect_text_ids(summary.text_ids);
  while (rows.next()) continue;
  summarize(*plan, rows, summary);
  plan->options.classes = summary.schema.classes();
  return from_generator<T>([plan, size] { return CsvChunks<T>(plan, size); },
                           {.rows = rows.rows()});
}

}  // namespace traintap::detail
