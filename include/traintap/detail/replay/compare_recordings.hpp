#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

#include "traintap/detail/replay/compare_batches.hpp"
#include "traintap/detail/replay/recorded_changes.hpp"
#include "traintap/detail/replay/recording_reader.hpp"
#include "traintap/detail/replay/step_digests.hpp"

namespace traintap::detail {

/// Finds the first step at which the records of two recordings differ.
template <class = void>
class RecordingComparison {
 public:
  RecordingComparison(const std::filesystem::path& a, const std::filesystem::path& b,
                      const DifferenceOptions& options)
      : a_(a), b_(b), options_(options) {}

  /// `first` sets these two. One is the step from which both recordings have every step up to the
  /// difference or to their end. The other is the last step that was compared.
  Index first_shared = -1;
  Index last_shared = -1;

  std::optional<Difference> first() {
    for (Index step = 0;;) {
      const RecordedStep* a = a_.find_from(step);
      const RecordedStep* b = b_.find_from(step);
      if (a == nullptr || b == nullptr) return change_ ? change_ : at_end(a, b);
      step = std::max(a->step, b->step);
      if (a->step != b->step) continue;
      if (first_shared < 0 || last_shared != step - 1) first_shared = step;
      last_shared = step++;
      const std::optional<Difference> found = compare(*a, *b);
      if (found && change_) return change_;
      if (found)
        return found->name == value_name::weight ? other_change(*a, *b).value_or(*found) : found;
      note_change(*a, *b);
    }
  }

  /// Completes a difference with the setups of the calls of `fit` in which it lies.
  std::optional<Difference> with_setups(std::optional<Difference> found) const {
    if (!found) return found;
    const Index step = std::min(found->step, last_shared);
    return explained(std::move(found), a_.keyframe_for(step).part("run/setup"),
                     b_.keyframe_for(step).part("run/setup"));
  }

 private:
  static BatchInfo info_of(const RecordedStep& at) {
    return {Phase::train, at.epoch, at.step, at.batch, static_cast<Outcome>(at.outcome)};
  }

  std::optional<Difference> at_end(const RecordedStep* a, const RecordedStep* b) const {
    if (first_shared < 0) {
      fail("first_difference: the recordings ", a_.files().directory, " and ", b_.files().directory,
           " have no step in common. A Trainer counts on from one fit to the next, so give each ",
           "run a new one.");
    }
    if (a == b) return std::nullopt;
    return difference_in_length(info_of(a != nullptr ? *a : *b), a != nullptr);
  }

  /// The first weight or gradient that callbacks set in only one run, or to different values in the
  /// two.
  std::optional<Difference> other_change(const RecordedStep& a, const RecordedStep& b) const {
    if (!is_exact() || a.attachment == b.attachment) return std::nullopt;
    const std::array<State, 2> changes{attachment_of(a), attachment_of(b)};
    for (const std::string_view when :
         {attached::before_forward, attached::before_update, attached::after_update}) {
      // A keyframe at the start of a run holds what was set before it.
      if (when == attached::before_forward && (a.needs_keyframe || b.needs_keyframe)) continue;
      for (const std::size_t run : {0, 1}) {
        const State other = changes[1 - run].part(when);
        for (const auto& [name, value] : changes[run].part(when)) {
          const auto is_same = [&, &own = name,
                                bytes = bytes_in(value)](const State::Entry& entry) {
            return entry.first == own && bytes_in(entry.second) == bytes;
          };
          if (std::any_of(other.begin(), other.end(), is_same)) continue;
          return difference_at(info_of(a), name,
                               str_cat("A callback of the ", run == 0 ? "first" : "second",
                                       " run set it to numbers that the other did not."));
        }
      }
    }
    return std::nullopt;
  }

  /// Remembers such a change until the digests have covered all of every weight, and so shown that
  /// it made no difference.
  void note_change(const RecordedStep& a, const RecordedStep& b) {
    if (!change_) {
      change_ = other_change(a, b);
      if (change_ && parts_ == 0) parts_ = most_digested_parts(a_.keyframe_for(a.step));
    }
    if (change_ && a.step - change_->step + 1 >= parts_) change_.reset();
  }

  static Index most_digested_parts(const State& keyframe) {
    Index most = 1;
    for (const auto& weight : keyframe.part(value_name::weight)) {
      visit_tensor(weight.second, [&](const auto& values) {
        most = std::max(most, divide_up(values.size(), digested_weight_size));
      });
    }
    return most;
  }

  bool is_exact() const { return options_.relative == 0 && options_.absolute == 0; }

  /// Digests cannot be compared within a tolerance. So if there is one, only the row ids' digest
  /// counts.
  std::optional<Difference> compare(const RecordedStep& a, const RecordedStep& b) const {
    const auto by_digest = [&](std::string_view name, const char* what) {
      return difference_at(info_of(a), name,
                           str_cat("The digests of ", what, " differ. To see the numbers, pass ",
                                   "the Trainer and the data too."));
    };
    const auto differ = [&](auto part) { return is_exact() && a.digests.*part != b.digests.*part; };
    if (a.digests.row_ids != b.digests.row_ids) return by_digest("row_ids", "the batch's ids");
    if (auto found = difference_in_epoch(info_of(a), info_of(b))) return found;
    if (differ(&StepDigests::inputs)) return by_digest(value_name::x, "the inputs");
    if (differ(&StepDigests::targets)) {
      return by_digest(value_name::y_true, "the targets, sample weights and extra fields");
    }
    if (auto found = number(a, value_name::loss, a.loss, b.loss)) return found;
    if (differ(&StepDigests::losses)) return by_digest(value_name::sample_loss, "the rows' losses");
    if (auto found = difference_in_outcome(info_of(a), info_of(b))) return found;
    if (a.updated) {
      if (auto found = number(a, "learning_rate", a.learning_rate, b.learning_rate)) return found;
    }
    if (differ(&StepDigests::weights)) return by_digest(value_name::weight, "the updated weights");
    return std::nullopt;
  }

  std::optional<Difference> number(const RecordedStep& at, std::string_view name, double a,
                                   double b) const {
    if (gap_between(a, b, options_) == 0) return std::nullopt;
    Difference found = difference_at(info_of(at), name);
    const auto measure = [&]<class T>(T first, T second) {
      measure_gap(Tensor<T>::full({}, first), Tensor<T>::full({}, second), {},
                  std::numeric_limits<T>::epsilon(), options_, found);
    };
    if (name == value_name::loss && a_.keyframe_for(at.step).text("scalar") == "float" &&
        b_.keyframe_for(at.step).text("scalar") == "float") {
      measure(static_cast<float>(a), static_cast<float>(b));
    } else {
      measure(a, b);
    }
    return found;
  }

  RecordingReader<> a_;
  RecordingReader<> b_;
  const DifferenceOptions& options_;
  std::optional<Difference> change_;
  Index parts_ = 0;
};

}  // namespace traintap::detail
