#pragma once

#include <filesystem>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "traintap/capture/store.hpp"
#include "traintap/train/trainer.hpp"

namespace traintap {

/// What `first_difference` counts as equal. By default numbers must be exactly the same, and one
/// NaN equals another.
///
/// Rounding errors grow as training goes on, so two runs that round differently will exceed any
/// tolerance in the end.
struct DifferenceOptions {
  /// The gap that is allowed between two numbers, as a fraction of the larger one.
  double relative = 0;
  /// The gap that is allowed on top of that, which matters near zero.
  double absolute = 0;
  /// Pairs a name of the first run with the name that the second run uses for it.
  /// `{{"hidden", "fc1"}}` renames that layer in every name, and
  /// `{{"probe/error", "probe/residual"}}` renames one value and its gradient.
  std::map<std::string, std::string> names{};

  /// The second run's name for `name`. An entry of `names` replaces whole parts between slashes,
  /// and the longest one that fits is used.
  template <class = void>
  std::string second_name(const std::string& name) const;
};

/// The first place at which two runs differ, as `first_difference` returns it.
struct Difference {
  /// The phase of the batch. This and the next three fields are those of the first run that has the
  /// batch.
  Phase phase = Phase::train;
  /// The batch's epoch.
  Index epoch = 0;
  /// The number of training steps that had finished before the batch.
  Index step = 0;
  /// The batch's position in its epoch and phase.
  Index batch = 0;
  /// The name of the value in the first run. It may also be "row_ids", "epoch", "outcome" or
  /// "learning_rate", or "length" if one run ends earlier.
  std::string name{};
  /// The first run's ids of the rows that differ. It is empty for a value without rows, and for
  /// recordings that were compared without their Trainer.
  std::vector<Index> row_ids{};
  /// The largest gap between two corresponding numbers of the value. It is infinite if only one run
  /// has a NaN, and 0 if there are no numbers to compare.
  double gap = 0;
  /// That gap divided by the value's largest number.
  double relative_gap = 0;
  /// Whether rounding could explain the gap. That is so if `relative_gap` is at most 64 times the
  /// scalar's epsilon.
  bool looks_like_rounding = false;
  /// One phrase for each setting in which the runs differ, such as the seed or an option. Different
  /// settings alone do not count as a difference.
  std::vector<std::string> setup{};
  /// All of this in a few sentences, which begin with the settings.
  std::string explanation{};

  /// Prints the explanation.
  friend std::ostream& operator<<(std::ostream& out, const Difference& difference) {
    return out << difference.explanation;
  }
  /// Prints the explanation, or that the runs do not differ.
  friend std::ostream& operator<<(std::ostream& out, const std::optional<Difference>& difference) {
    return difference ? out << *difference : out << "The runs do not differ.\n";
  }
};

/// Finds the first batch in which two captures differ, and the first value that differs in it. The
/// result is empty if they agree.
///
/// ```cpp
/// const auto difference = tt::first_difference(store, tt::Store<>::load("yesterday"));
/// std::cout << difference;
/// if (difference) std::cout << difference->step << ' ' << difference->name << '\n';
/// ```
///
/// Within a step it looks at causes before effects. The order is the row ids, the batch's fields,
/// the outputs layer by layer, the loss, the gradients from the last layer back, whether the update
/// was skipped, and the updated weights.
///
/// It compares only the batches and the names that both have, so collect "*" to leave nothing out.
template <class T>
std::optional<Difference> first_difference(const Store<T>& a, const Store<T>& b,
                                           const DifferenceOptions& options = {});

/// Compares two capture directories, or two recordings of a `FlightRecorder`. One capture may be in
/// float and the other in double.
///
/// A recording holds hashes and not tensors, so this finds the step and only the kind of value. The
/// kinds are "row_ids", "x", "y_true" for all other fields, "loss", "sample_loss", "outcome",
/// "learning_rate", "weight", and a value that a callback set. With a tolerance, only the row ids,
/// the loss, the outcome and the learning rate are compared.
///
/// Each step's hash covers 4,096 numbers of each weight, in turn. So a change to a few numbers of a
/// larger weight may show some steps late, if no callback made it and it changes no loss. The
/// overloads that take a Trainer find the exact step.
template <class = void>
std::optional<Difference> first_difference(const std::filesystem::path& a,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options = {});

/// Compares two recordings, and rewinds both to find the tensor and its rows. The Trainer and the
/// data must suit both, as for `rewind`.
template <class T>
std::optional<Difference> first_difference(Trainer<T>& trainer,
                                           const std::type_identity_t<Dataset<T>>& data,
                                           const std::filesystem::path& a,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options = {});

/// Compares and rewinds two recordings that each need their own Trainer or data.
template <class T>
std::optional<Difference> first_difference(Trainer<T>& trainer_a,
                                           const std::type_identity_t<Dataset<T>>& data_a,
                                           const std::filesystem::path& a, Trainer<T>& trainer_b,
                                           const std::type_identity_t<Dataset<T>>& data_b,
                                           const std::filesystem::path& b,
                                           const DifferenceOptions& options = {});

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/replay/first_difference-inl.hpp"
#endif
