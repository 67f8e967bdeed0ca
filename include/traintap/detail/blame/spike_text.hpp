#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "traintap/detail/blame/spike_inquiry.hpp"
#include "traintap/detail/support/column_names.hpp"

namespace traintap::detail {

/// Puts the evidence on a spike into sentences.
template <class T>
class SpikeText {
 public:
  /// `column_names` is null, or as for `column_names_in`.
  SpikeText(const SpikeWindow<T>& window, const SpikeEvidence& found, const State* column_names)
      : steps_(window.steps),
        spike_(steps_[window.spike].record),
        found_(found),
        column_names_(column_names) {}

  std::string text() const {
    return str_cat("The loss at step ", spike_.step, " is ", brief(spike_.loss),
                   ", where an ordinary batch has ", brief(found_.usual.batch_loss), ".\n",
                   cause());
  }

 private:
  static std::string brief(double value) {
    if (is_nan(value)) return "nan";
    const bool whole = std::abs(value) >= 100 && std::abs(value) < 1e6;
    return whole ? str_cat(std::llround(value)) : str_cat(std::setprecision(3), value);
  }

  std::string cause() const {
    const RecordedStep& at = found_.place != no_position ? steps_[found_.place].record : spike_;
    switch (found_.cause) {
      case SpikeCause::none:
        return "No cause stands out. The weights were not spoiled, and no row of that step has an "
               "extreme loss.\n" +
               harmless_rows();
      case SpikeCause::row_update: return harmful_rows();
      case SpikeCause::row_loss:
        return str_cat("The cause is the high loss of row ", found_.rows[0].id,
                       " itself. The weights were not spoiled, so the run needs no change.\n",
                       harmless_rows());
      case SpikeCause::batch:
        return str_cat(
            "The cause is the batch of step ", at.step, " as a whole, which begins with row ",
            steps_[found_.place].batch.row_ids[0], ". Even unspoiled weights give it a loss of ",
            brief(steps_[found_.place].unspoiled.loss),
            ".\nCheck where those rows came from, and shuffle the data if it is sorted.\n");
      case SpikeCause::learning_rate:
        return str_cat("The cause is no row but the learning rate, which ",
                       found_.place != no_position
                           ? str_cat("rose to ", brief(at.learning_rate), " at step ", at.step)
                           : "is " + brief(at.learning_rate),
                       ". ", effect("at a rate of " + brief(found_.lower_rate)),
                       "\nLower the rate.\n");
      case SpikeCause::callback:
        return str_cat("The cause is a callback that set weights or gradients, last at step ",
                       at.step, ". Without its changes the loss is ", brief(found_.cured),
                       ".\nCheck what it sets.\n");
      case SpikeCause::unknown: break;
    }
    if (!is_finite(found_.usual.batch_loss))
      return "The cause was not found: the loss was not finite from the first step that could be "
             "examined. Check the weights at that step, and the data.\n";
    return "The cause was not found: the loss rises without the suspect rows, and at a tenth of "
           "the rate too. Try a larger steps_before.\n";
  }

  std::string effect(const std::string& change) const {
    return str_cat("The loss of ordinary rows reaches ", brief(found_.peak), ", and only ",
                   brief(found_.cured), " ", change, ".");
  }

  std::string harmful_rows() const {
    std::vector<const Suspect*> culprits;  // A row counts once, though each epoch has it.
    for (const Suspect& row : found_.rows) {
      const auto same = [&](const Suspect* other) { return other->id == row.id; };
      const bool harmful = row.score > 0 || found_.rows[0].score == 0;
      if (harmful && std::none_of(culprits.begin(), culprits.end(), same)) culprits.push_back(&row);
    }
    const Suspect& first = found_.rows[0];
    const bool one = culprits.size() == 1;
    std::string text = one ? str_cat("The cause is row ", first.id, ", whose update at step ",
                                     first.step, " spoiled the weights. ")
                           : "The cause is several rows, whose updates spoiled the weights. ";
    text += effect(one ? "without it" : "without them") + "\n";
    for (std::size_t i = 0; i < std::min(culprits.size(), listed); ++i)
      text += describe(*culprits[i]) + "\n";
    if (first.score > 0) text += harmless_rows();
    return str_cat(text, "Correct or remove ", one ? "that row" : "those rows",
                   is_finite(first.gradient_norm)
                       ? ", or limit the gradients with the optimizer's global_clipnorm.\n"
                       : ".\n");
  }

  /// Describes the rows that raised their own batch's loss by much. If nothing else is to blame,
  /// the first suspect is described too.
  std::string harmless_rows() const {
    const double least = std::max(4 * found_.usual.noise, (found_.peak - found_.before) / 10);
    std::string text;
    std::vector<Index> ids;
    for (const Suspect& row : found_.rows) {
      const WindowStep<T>& step = steps_[row.place];
      const double own =
          step.unspoiled.losses[to_size(row.row)] / static_cast<double>(step.batch.size());
      const bool leads = &row == found_.rows.data() &&
                         (found_.cause == SpikeCause::row_loss || !row.unusual_columns.empty());
      const bool harmless = row.score == 0 && row.gets_trial && row.most_odd > 1;
      const bool is_new = std::find(ids.begin(), ids.end(), row.id) == ids.end();
      if (row.score > 0) ids.push_back(row.id);
      if (!harmless || !is_new || (!leads && own <= least)) continue;
      ids.push_back(row.id);
      text += describe(row) + " Its update did little or no harm.\n";
      if (std::count(text.begin(), text.end(), '\n') == listed) break;
    }
    return text;
  }

  std::string describe(const Suspect& row) const {
    std::string text = str_cat("Row ", row.id, " of step ", row.step, " has ");
    if (steps_[0].seen.has_row_losses)
      text += str_cat("a loss of ", brief(row.loss), " (usually ", brief(found_.usual.row_loss),
                      ") and ");
    text += str_cat("a gradient norm of ", brief(row.gradient_norm), " (usually ",
                    brief(found_.usual.norm), ").");
    const std::size_t count = row.unusual_columns.size();
    for (std::size_t i = 0; i < std::min(count, listed); ++i) {
      const UnusualColumn& odd = row.unusual_columns[i];
      const Index width = steps_[0].batch[odd.field].shape().elements(1);
      const auto names = column_names_in(column_names_, odd.field);
      text += str_cat(" Column ", column_label(names, odd.column, width), " of its ", odd.field,
                      " is ", brief(odd.value), ", where others have ", brief(odd.usual_low),
                      " to ", brief(odd.usual_high), ".");
    }
    return count > listed ? str_cat(text, " It has ", count, " such columns.") : text;
  }

  static constexpr std::size_t listed = 3;

  const std::vector<WindowStep<T>>& steps_;
  const RecordedStep& spike_;
  const SpikeEvidence& found_;
  const State* column_names_;
};

}  // namespace traintap::detail
