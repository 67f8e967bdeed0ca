#pragma once

#include <string_view>
#include <vector>

#include "traintap/core/count.hpp"
#include "traintap/core/logs.hpp"
#include "traintap/detail/support/name_map.hpp"

namespace traintap {

namespace detail {
template <class Real>
class SavedHistory;
}

/// The logs of every epoch of a run, which `Trainer::fit` returns.
///
/// ```cpp
/// const tt::History history = trainer.fit(x, y, {.epochs = 5});
/// std::cout << "The last loss was " << history["loss"].back() << '\n';
/// ```
///
/// It also has `contains(name)` and `names()`, and a loop over it gives (name, values) pairs.
class History : public detail::NameMap<std::vector<double>> {
 public:
  /// One value for each epoch, with NaN for an epoch that did not log it. An unknown name is an
  /// error that lists the names.
  std::vector<double> operator[](std::string_view name) const;

  /// The number of epochs.
  Index size() const { return std::ssize(epochs_); }

  /// Whether there are no epochs.
  bool empty() const { return epochs_.empty(); }

  /// The epoch numbers, one for each value. A Trainer keeps counting from one call of `fit` to the
  /// next.
  std::vector<Index> epochs() const;

  /// Adds the logs of one more epoch.
  void append(Index epoch, const Logs& logs);

 private:
  friend class detail::SavedHistory<double>;

  std::vector<Index> epochs_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/history-inl.hpp"
#endif
