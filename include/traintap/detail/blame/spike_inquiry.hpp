#pragma once

#include <algorithm>
#include <vector>

#include "traintap/detail/blame/spike_trials.hpp"

namespace traintap::detail {

/// What the trials of a spike showed.
struct SpikeEvidence {
  SpikeCause cause = SpikeCause::none;
  Ordinary usual{};
  /// The loss of ordinary rows at the start, at its peak, and at its peak with the cause removed.
  double before = 0, peak = 0, cured = 0;
  /// The position in the window of the step whose batch, rate or callback is the cause.
  std::size_t place = no_position;
  /// The rate at which the spike does not happen.
  double lower_rate = 0;
  /// In the order of `Spike::rows`.
  std::vector<Suspect> rows{};
};

/// Tries one cause after another, until the removal of one takes the spike away.
template <class T>
class SpikeInquiry {
 public:
  SpikeInquiry(TrainerState<T>& trainer, SpikeWindow<T>& window)
      : steps_(window.steps), spike_(window.spike), trials_(trainer, window) {}

  SpikeEvidence run() {
    found_.usual = trials_.usual;
    const std::size_t odd_batch = find_odd_batch();
    found_.before = trials_.choose_ordinary_rows(odd_batch != no_position ? odd_batch - 1 : spike_);
    const TrialResult as_run = trials_.run({});
    const TrialResult clean = trials_.run({.without_suspects = true});
    found_.peak = as_run.peak;
    found_.before = std::min(found_.before, clean.peak);
    rank_rows(clean.peak);
    found_.cause = find_cause(as_run, clean, odd_batch);
    return std::move(found_);
  }

 private:
  bool above(double loss, double other) const { return loss > other + trials_.usual.noise; }
  bool far_above(double loss, double other) const { return loss > other + 4 * trials_.usual.noise; }

  SpikeCause find_cause(const TrialResult& as_run, const TrialResult& clean,
                        std::size_t odd_batch) {
    if (!is_finite(found_.usual.batch_loss)) return SpikeCause::unknown;
    if (callback_did_it(as_run.at_spike)) return SpikeCause::callback;
    const bool spoiled = above(found_.peak, found_.before);
    if (odd_batch != no_position &&
        (above(steps_[spike_].unspoiled.loss, found_.usual.batch_loss) ||
         (spoiled && cures(trials_.run({.skipped = odd_batch}))))) {
      found_.place = odd_batch;
      return SpikeCause::batch;
    }
    if (!spoiled) {
      const bool own_loss =
          far_above(as_run.at_spike, std::max(clean.at_spike, found_.usual.batch_loss));
      return own_loss && put_highest_loss_first() ? SpikeCause::row_loss : SpikeCause::none;
    }
    const Suspect& first = found_.rows.front();
    // A harmful row with unusual numbers is to blame even if something else adds to the loss.
    const bool bad_data = first.score > 0 && !first.unusual_columns.empty();
    if (bad_data && clean.peak < (found_.before + found_.peak) / 2) {
      found_.cured = clean.peak;
      return SpikeCause::row_update;
    }
    if (rise_of_rate_did_it()) return SpikeCause::learning_rate;
    if (first.most_odd > 1 && cures(clean)) return SpikeCause::row_update;
    found_.lower_rate = steps_[spike_].record.learning_rate / 10;
    return cures(trials_.run({.highest_rate = found_.lower_rate})) ? SpikeCause::learning_rate
                                                                   : SpikeCause::unknown;
  }

  /// A loss that grows without bound can fall by orders of magnitude and still be a spike.
  bool cures(const TrialResult& trial) {
    const double left = std::min((found_.peak - found_.before) / 2, 4 * found_.usual.noise);
    if (!is_finite(trial.peak) || trial.peak > found_.before + left) return false;
    found_.cured = trial.peak;
    return true;
  }

  /// Measures each suspect's harm with the others left out. So a row that merely came after the
  /// weights were spoiled does no harm.
  void rank_rows(double clean_peak) {
    std::vector<Suspect> rows;
    for (const Suspect& suspect : trials_.suspects) {
      if (suspect.place > spike_) continue;
      rows.push_back(suspect);
      if (!suspect.gets_trial || !above(found_.peak, clean_peak)) continue;
      const double peak = trials_.run({.without_suspects = true, .kept = &suspect}).peak;
      if (above(peak, clean_peak)) rows.back().score = peak - clean_peak;
    }
    const auto worse = [&](std::size_t i, std::size_t j) {
      const Suspect &a = rows[i], &b = rows[j];
      if (a.score != b.score) return a.score > b.score;
      if (a.unusual_columns.empty() != b.unusual_columns.empty()) return b.unusual_columns.empty();
      return a.most_odd > b.most_odd;
    };
    for (const std::size_t i : sorted_order(rows.size(), worse)) found_.rows.push_back(rows[i]);
  }

  bool put_highest_loss_first() {
    auto& rows = found_.rows;
    auto highest = rows.end();
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      const bool counts = row->place == spike_ && row->most_odd > 1;
      if (counts && (highest == rows.end() || row->loss > highest->loss)) highest = row;
    }
    if (highest == rows.end()) return false;
    if (rows.front().score == 0) std::rotate(rows.begin(), highest, highest + 1);
    return true;
  }

  /// The first batch, apart from the window's first, in which most rows have a high loss even under
  /// unspoiled weights.
  std::size_t find_odd_batch() const {
    for (std::size_t place = 1; steps_[0].seen.has_row_losses && place <= spike_; ++place) {
      const std::vector<double>& losses = steps_[place].unspoiled.losses;
      if (losses.size() >= 8 && far_above(quantile(losses, 0.5), found_.usual.batch_loss))
        return place;
    }
    return no_position;
  }

  bool callback_did_it(double loss_without) {
    if (!above(steps_[spike_].seen.loss, loss_without)) return false;
    for (std::size_t place = 0; place <= spike_; ++place) {
      for (const auto& entry : attachment_of(steps_[place].record)) {
        if (!is_child(entry.first, attached::batch)) found_.place = place;
      }
    }
    found_.cured = loss_without;
    return found_.place != no_position;
  }

  bool rise_of_rate_did_it() {
    const double rate = steps_[0].record.learning_rate;
    for (std::size_t place = 1; place <= spike_; ++place) {
      if (steps_[place].record.learning_rate <= 1.5 * rate) continue;
      if (rate == 0 || !cures(trials_.run({.highest_rate = rate}))) break;
      found_.lower_rate = rate;
      found_.place = place;
      return true;
    }
    return false;
  }

  const std::vector<WindowStep<T>>& steps_;
  std::size_t spike_;
  SpikeTrials<T> trials_;
  SpikeEvidence found_;
};

}  // namespace traintap::detail
