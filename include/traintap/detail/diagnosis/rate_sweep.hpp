#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "traintap/detail/diagnosis/trials.hpp"

namespace traintap::detail::diagnosis {

/// Trials at learning rates a factor of 10 apart.
struct RateSweep {
  /// From the lowest rate to the highest.
  std::vector<TrialResult> trials{};
  double first_loss = 0;
  /// The trial at the user's rate.
  TrialResult own{};
  TrialResult best{};
  /// The trial at the lowest rate that does nearly as well as the best, which is the safer advice.
  TrialResult good{};
  /// The trial at the best rate, with the inputs zeroed.
  TrialResult zeroed{};

  /// The loss of a model that has learned nothing from its inputs.
  double baseline() const { return std::min(first_loss, zeroed.loss); }

  /// A trial's gain over the baseline, as a fraction of the best rate's gain.
  double share_of_gain(const TrialResult& trial) const {
    return (baseline() - trial.loss) / (baseline() - best.loss);
  }

  /// Whether some rate learned from the inputs, and did not just memorise the training rows.
  bool can_learn() const {
    const double limit = zeroed.held_out_loss - 0.03 * std::abs(zeroed.held_out_loss);
    return std::any_of(trials.begin(), trials.end(),
                       [&](const TrialResult& trial) { return trial.held_out_loss < limit; });
  }

  /// Rates that are far too high or too low all give about the same loss, so the search must not
  /// stop on such a plateau.
  bool is_past_the_best(const TrialResult& next, const TrialResult& last) const {
    if (next.rate > last.rate)
      return next.loss > best.loss + 0.05 * std::abs(best.loss) || next.rate >= 10;
    const bool has_barely_begun = next.loss > last.loss && next.loss <= first_loss;
    return (has_barely_begun && next.rate < 0.01) || next.rate < 1e-9;
  }
};

/// Goes down and up from the user's rate for as long as that might help.
template <class T>
RateSweep sweep_rates(Trials<T>& trials, const TrialData<T>& data, const TrialResult& own) {
  RateSweep sweep{.trials = {own}, .first_loss = trials.first_loss(data), .own = own, .best = own};
  for (const double factor : {0.1, 10.0}) {
    TrialResult last = own;
    if (own.rate == 0) last.rate = 1e-6;
    for (int count = 0; count < 8 && (factor < 1 || !last.diverged()); ++count) {
      const TrialResult next = trials.train(data, last.rate * factor);
      sweep.trials.insert(factor < 1 ? sweep.trials.begin() : sweep.trials.end(), next);
      if (next.loss < sweep.best.loss) sweep.best = next;
      if (sweep.is_past_the_best(next, last)) break;
      last = next;
    }
  }
  sweep.zeroed = trials.train(with_zeroed_inputs(data), sweep.best.rate);
  const auto is_good = [&](const TrialResult& trial) { return sweep.share_of_gain(trial) > 0.8; };
  const auto good = std::find_if(sweep.trials.begin(), sweep.trials.end(), is_good);
  sweep.good =
      sweep.best.loss < sweep.baseline() && good != sweep.trials.end() ? *good : sweep.best;
  return sweep;
}

}  // namespace traintap::detail::diagnosis
