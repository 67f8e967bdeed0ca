#pragma once

#include "traintap/capture/store.hpp"
#include "traintap/core/report.hpp"
#include "traintap/data/dataset.hpp"
#include "traintap/train/trainer.hpp"

namespace traintap {

/// The options of `diagnose` with a Trainer.
struct DiagnoseOptions {
  /// The number of rows in each step, as in `fit`.
  Count batch_size = 32;
  /// The number of steps in each trial. There are about ten trials.
  Count steps = 300;
  /// The weight of each class, as in `fit`.
  ClassWeights class_weight{};
  /// The threads that large operations may use.
  Count threads = 1;
};

/// Finds out why a model will not learn, before you start a long run. It makes short training
/// trials on up to 64 shuffled batches of the data, and prints nothing.
///
/// ```cpp
/// std::cout << tt::diagnose(trainer, data, {.batch_size = 64});
/// ```
///
/// It applies the rules of `Diagnosis` to one trial, and then makes further ones:
///
/// - It tries learning rates a factor of 10 apart, and advises the best if yours does much worse.
/// - If inputs or targets are unscaled, it standardizes them and reports the gain.
/// - It trains on zeroed inputs. If no learning rate beats that, the finding is
///   "no better than a constant".
/// - It trains on 16 rows, to distinguish a model that cannot learn from data that has nothing to
///   teach.
/// - It compares a classifier's first loss with that of chance.
/// - It changes the other rows of a batch. If a row's values change too, the finding is
///   "rows are mixed".
///
/// The trials shuffle and have no validation, so they cannot find "sorted rows",
/// "validation differs" or "overfitting".
///
/// Each trial starts from the present weights and optimizer, and the Trainer is left as it was.
/// Only the members of an `Optimizer` subclass of your own are not restored. No other thread may
/// use the model meanwhile. Data that can be read only once is an error.
template <class T>
Report diagnose(Trainer<T>& trainer, const Dataset<T>& data, const DiagnoseOptions& options = {});

/// Makes the same trials on arrays of inputs and targets, with rows first.
template <class T>
Report diagnose(Trainer<T>& trainer, const Array& x, const Array& y,
                const DiagnoseOptions& options = {}) {
  return diagnose(trainer, Dataset<T>(x, y), options);
}

/// Applies the rules of `Diagnosis` to the training and validation batches of a capture.
///
/// The notes say what could not be checked, and which names to collect for it. A collector with
/// `{.tensors = {"*"}, .validation = true}` allows nearly all rules. The layers are taken to be a
/// chain, in the order in which their names appear.
template <class T>
Report diagnose(const Store<T>& store);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/diagnosis/diagnose-inl.hpp"
#endif
