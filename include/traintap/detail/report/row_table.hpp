#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "traintap/detail/report/ranked_rows.hpp"
#include "traintap/detail/report/row_inputs.hpp"
#include "traintap/detail/report/shown_rows.hpp"

namespace traintap::detail {

/// The rows of one phase, each with its statistics, its inputs and its loss over the epochs.
template <class T>
class RowTable {
 public:
  RowTable(const ReportSource<T>& source, const RowOptions& options, Phase phase)
      : source_(source), tracker_(options), phase_(phase) {}

  Phase phase() const { return phase_; }
  const RowTracker<T>& tracker() const { return tracker_; }
  bool empty() const { return epochs_.empty(); }

  void add(const Snapshot<T>& batch) {
    if (track(tracker_, batch)) epochs_.insert(batch.epoch());
  }

  /// Reads the store again for the chosen rows. The table may take that many `thirds` of the bytes
  /// that are allowed for rows.
  std::string json(const std::vector<Index>& linked, bool is_main, std::size_t thirds) const {
    const std::size_t room = source_.share(report_room::rows) / 3 * thirds;
    const std::size_t input_room = source_.share(report_room::inputs) / 3 * thirds;
    const std::vector<Index> epochs = evenly_spaced<Index>({epochs_.begin(), epochs_.end()}, 60);
    const RankedRows<T> choice(tracker_);
    const std::vector<Index> ids = choice.choose(linked, room / (50 + 5 * epochs.size()));

    const RowInputs<T> inputs(source_, phase_, is_main);
    std::set<Index> cards;
    for (const auto& list : {choice.suspects(), choice.worst()})
      cards.insert(list.begin(), list.end());
    inputs.require(cards);

    Course course = follow(ids, epochs);
    for (const RowStatistics& row : choice.ranking()) {
      if (course.rows.contains(row.id)) course.rows[row.id].statistics = row;
    }
    return json_object(
        {{"phase", page_text(to_string(phase_))},
         {"count", std::to_string(choice.ranking().size())},
         {"hasClasses", page_flag(tracker_.predictions() != PredictionKind::values)},
         {"hasStepClasses", page_flag(course.has_step_classes)},
         {"epochs", json_integers(epochs)},
         {"epochCount", std::to_string(epochs_.size())},
         {"fields", inputs.fields_json()},
         {"suspects", json_list(choice.suspects(), page_id)},
         {"worst", json_list(choice.worst(), page_id)},
         {"cells", choice.cells_json(source_.share(3'000))},
         {"cellCount", std::to_string(choice.cell_count())},
         {"rows", rows_json(ids, course, inputs.find(ids, input_room), room, input_room)}});
  }

 private:
  struct Row {
    RowStatistics statistics{};
    /// The JSON of the row's last loss in each of the shown epochs.
    std::vector<std::string> losses{};
    Index times_not_finite = 0;
    /// Both are from the last time that it was finite or, if it never was, from the last time.
    Index epoch = 0;
    std::string last{};
    bool was_finite = false;
  };

  struct Course {
    std::map<Index, Row> rows{};
    bool has_step_classes = false;
  };

  Course follow(const std::vector<Index>& ids, const std::vector<Index>& epochs) const {
    Course course;
    for (const Index id : ids) course.rows[id].losses.assign(epochs.size(), "null");
    // From the end, so that each text is made once.
    const std::vector<Index> positions =
        source_.store.select({.phase = phase_, .allow_dropped = true});
    for (std::size_t left = positions.size(); left > 0; --left) {
      const Snapshot<T> batch =
          source_.store.snapshot(positions[left - 1], tracker_.names().patterns);
      const std::size_t column =
          to_size(std::find(epochs.begin(), epochs.end(), batch.epoch()) - epochs.begin());
      const Tensor<Index> present = batch.row_ids();
      ShownRows<T> shown(batch, tracker_.names(), tracker_.predictions());
      for (Index i = present.size() - 1; i >= 0; --i) {
        const auto entry = course.rows.find(present[i]);
        if (entry == course.rows.end() || !shown.read(i)) continue;
        course.has_step_classes = course.has_step_classes || shown.has_step_classes();
        add_earlier(entry->second, shown, batch.epoch(), column);
      }
    }
    return course;
  }

  static void add_earlier(Row& row, const ShownRows<T>& shown, Index epoch, std::size_t column) {
    if (!shown.loss()) return;
    if (column < row.losses.size() && row.losses[column] == "null")
      row.losses[column] = shown.loss_json();
    if (!shown.is_finite()) ++row.times_not_finite;
    if (row.was_finite || (!row.last.empty() && !shown.is_finite())) return;
    row.was_finite = shown.is_finite();
    row.epoch = epoch;
    row.last = shown.json();
  }

  static std::string rows_json(const std::vector<Index>& ids, const Course& course,
                               const std::map<Index, std::string>& inputs, std::size_t room,
                               std::size_t input_room) {
    std::vector<std::string> items;
    for (const Index id : ids) {
      const Row& row = course.rows.at(id);
      const RowStatistics& totals = row.statistics;
      std::string item =
          json_array({page_id(id), row.last.empty() ? R"("","",null,null)" : row.last,
                      std::to_string(row.epoch), std::to_string(totals.seen),
                      std::to_string(row.times_not_finite), page_number(totals.mean_loss, 4),
                      std::to_string(totals.preferred), page_number(totals.margin, 4),
                      page_number(totals.confidence, 3), page_number(totals.variability, 3),
                      json_array(row.losses)});
      if (!take_room(room, item)) break;
      const auto input = inputs.find(id);
      if (input != inputs.end() && take_room(input_room, input->second)) {
        item.insert(item.size() - 1, ',' + input->second);
      }
      items.push_back(std::move(item));
    }
    return json_array(items);
  }

  const ReportSource<T>& source_;
  RowTracker<T> tracker_;
  Phase phase_;
  std::set<Index> epochs_;
};

}  // namespace traintap::detail
