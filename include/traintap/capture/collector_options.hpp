#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "traintap/capture/reducer.hpp"
#include "traintap/capture/snapshot.hpp"
#include "traintap/core/count.hpp"
#include "traintap/hooks/events.hpp"

namespace traintap {

/// What a `Collector` keeps, and where.
///
/// ```cpp
/// tt::Collector spikes({.when = [](const auto& e) { return e.loss() > 5; }});
/// tt::Collector gradients({.tensors = {"grad/weight"}, .every = 10, .reduce = tt::Summary()});
/// tt::Collector on_disk({.directory = "capture"});
/// ```
template <class T = float>
struct CollectorOptions {
  /// The [names](@ref hooks) of the values to keep. An empty list keeps those that exist of "x",
  /// "y_true", "y_pred", "sample_weight", "sample_loss" and "loss".
  ///
  /// A name also selects its children, so "x" selects "x/age", and `*` stands for any text. A value
  /// that is computed only on request, such as "row_gradient_norm" or "grad/x", is selected only by
  /// its full name.
  ///
  /// A name that matches nothing is an error at the first batch. A probe may appear in only some
  /// steps, so in `fit` the names of probes and their gradients are checked when the run finishes.
  std::vector<std::string> tensors{};
  /// Keeps every n-th training step, and every n-th batch of the other phases.
  Count every = 1;
  /// Keeps a batch only if this returns true. It may read any value of the step.
  std::function<bool(const BatchEnd<T>&)> when{};
  /// What to keep in place of each tensor, such as `Summary()`. By default tensors are kept whole.
  Reducer<T> reduce{};
  /// Keeps only this many of the newest batches. It cannot be combined with `directory` or `sink`.
  std::optional<Count> keep_last{};
  /// The most memory that the store may use, bookkeeping included. The default is 2 GiB.
  ///
  /// A full store drops its oldest batches and warns once on `std::cerr`. A query that covers a
  /// dropped batch is then an error, unless it sets `Filter::allow_dropped`. Batches that `every`,
  /// `when` or `keep_last` leave out do not count as dropped. A single batch that is larger than
  /// this limit is an error.
  Count max_bytes = Index{2} << 30;
  /// Whether to keep the validation batches of `fit` too.
  bool validation = false;
  /// Writes each batch to this directory as it ends, and keeps none in memory. The capture may then
  /// be larger than memory, and survives a crash. `Store::load` opens it.
  ///
  /// The directory is created, but its parent must exist. Only one run may write to it at a time.
  /// Among several ranks, each writes to a subdirectory such as "rank-1-of-3".
  std::filesystem::path directory{};
  /// A function that receives each snapshot. The store then stays empty, unless it has a directory.
  std::function<void(const Snapshot<T>&)> sink{};
  /// Whether to replace a capture that is already in the directory, which is otherwise an error. It
  /// is replaced when the first epoch begins.
  bool overwrite = false;
};

}  // namespace traintap
