#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <type_traits>
#include <vector>

#include "traintap/data/dataset.hpp"
#include "traintap/train/trainer.hpp"

namespace traintap {

/// A value in a row that lies far outside the range of its column. A NaN that the loss or a
/// `Masking` layer leaves out does not count.
struct UnusualColumn {
  /// The field, such as "x", "x/age" or "y_true".
  std::string field{};
  /// The value's row-major position in that field of the row.
  Index column = 0;
  /// The value itself.
  double value = 0;
  /// The lower end of the range that holds all but a few of the other rows near the spike.
  double usual_low = 0;
  /// The upper end of that range.
  double usual_high = 0;
};

/// A suspect row that was trained on at a spike or shortly before it.
struct SpikeRow {
  /// The row's id.
  Index id = 0;
  /// The step that trained on it.
  Index step = 0;
  /// How much its update raised the loss of ordinary rows, from the spike to five steps after it.
  /// This is measured by training with it and without the other suspects.
  ///
  /// It is 0 if the rise is within the usual variation between batches, and infinite if the loss
  /// was no longer finite.
  double score = 0;
  /// Its own weighted loss at that step. If the loss function returns one scalar, this is that.
  double loss = 0;
  /// Its "row_gradient_norm" at that step.
  double gradient_norm = 0;
  /// Its values that lie outside their columns' ranges, with the most unusual first.
  std::vector<UnusualColumn> unusual_columns{};
};

/// Why the loss was high.
enum class SpikeCause {
  /// There is no spike: the weights were not damaged, and no row of the step had an extreme loss.
  none,
  /// The update for one or more rows damaged the weights.
  row_update,
  /// A row had a high loss of its own, and its update did no harm.
  row_loss,
  /// Most rows of a batch were unlike those before them.
  batch,
  /// No row is to blame, and the spike goes away at a lower learning rate.
  learning_rate,
  /// A callback set weights or gradients.
  callback,
  /// The weights were damaged, and none of the trials prevented it.
  unknown
};

/// What `explain_spike` found.
struct Spike {
  /// The step that was asked about.
  Index step = 0;
  /// The first step that was examined.
  Index first_step = 0;
  /// The cause that the trials showed.
  SpikeCause cause = SpikeCause::none;
  /// The most suspect rows, whatever the cause. Those that did harm come first, by their score. The
  /// others follow by how much their gradient, loss or values stand out.
  std::vector<SpikeRow> rows{};
  /// The cause, the evidence and what to change, in a few sentences.
  std::string explanation{};

  /// Prints the explanation.
  friend std::ostream& operator<<(std::ostream& out, const Spike& spike) {
    return out << spike.explanation;
  }
};

/// The options of `explain_spike`.
struct SpikeOptions {
  /// How many steps to examine before the loss began to rise. The trials never begin before the
  /// call of `fit` that had the spike.
  Count steps_before = 30;
};

/// Finds out why the loss was high at a step that a `FlightRecorder` recorded in `directory`.
///
/// The rows with the highest loss in a spike are often innocent, because an earlier row damaged the
/// weights. So this trains the steps around the spike again, without each suspect row and at a
/// lower learning rate, and sees which change removes it.
///
/// ```cpp
/// const tt::Spike spike = tt::explain_spike(trainer, data, "run", 891);
/// std::cout << spike;
/// if (spike.cause == tt::SpikeCause::row_update) std::cout << "Check row " << spike.rows[0].id;
/// ```
///
/// The arguments are those of `rewind`, and the Trainer is left as it was. If the loss has been NaN
/// for several steps, the first of those is explained.
///
/// The trials repeat the run's learning rates and skipped updates, and leave out the weights and
/// gradients that callbacks set. They measure the training loss, so they miss harm that only
/// validation shows, such as damaged moving statistics.
template <class T>
Spike explain_spike(Trainer<T>& trainer, const std::type_identity_t<Dataset<T>>& data,
                    const std::filesystem::path& directory, Count step,
                    const SpikeOptions& options = {});

/// Explains a spike in a recording that was made with `FlightRecorderOptions::store_batches`, which
/// needs no data.
template <class T>
Spike explain_spike(Trainer<T>& trainer, const std::filesystem::path& directory, Count step,
                    const SpikeOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/blame/explain_spike-inl.hpp"
#endif
