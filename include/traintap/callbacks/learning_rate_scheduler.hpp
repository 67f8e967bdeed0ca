#pragma once

#include <functional>
#include <string_view>

#include "traintap/core/count.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// Sets the learning rate at the start of each epoch, as in Keras.
///
/// ```cpp
/// tt::LearningRateScheduler decay([](tt::Index epoch, double rate) {
///   return epoch < 10 ? rate : 0.9 * rate;
/// });
/// trainer.fit(data, {.epochs = 30, .callbacks = {decay}});
/// ```
template <class T = float>
class LearningRateScheduler : public Callback<T> {
 public:
  /// `schedule` receives the epoch, counted from 0, and the present rate. It returns the new rate,
  /// which must be finite and not negative.
  explicit LearningRateScheduler(std::function<double(Index epoch, double rate)> schedule);

  /// Always false, as it reads no tensor.
  bool wants(std::string_view name) const override;

  /// Sets the rate to what the schedule returns.
  void on_epoch_begin(const EpochBegin<T>& e) override;
  /// Adds "learning_rate" to the epoch's logs.
  void on_epoch_end(const EpochEnd<T>& e) override;

 private:
  std::function<double(Index, double)> schedule_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/learning_rate_scheduler-inl.hpp"
#endif
