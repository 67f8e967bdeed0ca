#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/logs.hpp"
#include "traintap/core/tensor.hpp"
#include "traintap/hooks/descriptions.hpp"

namespace traintap {

/// Where a NaN or an infinity began, as `InsideLoss::first_non_finite` reports it.
struct NonFinite {
  /// A phrase that names the input column, layer or operation, and the forward or backward pass.
  std::string cause{};
  /// The ids of the rows that hold it. If it belongs to no row, these are all rows of the batch.
  std::vector<Index> row_ids{};
};

/// Which rows the result of `Loop::metrics` covers.
enum class MetricsOf {
  /// The rows of the present batch.
  batch,
  /// The rows of the epoch so far.
  epoch
};

/// Gives hooks direct access to a training loop of your own. You need one only if callbacks are to
/// set weights or gradients, or if copying values with `Hooks::publish` costs too much.
///
/// Override what your loop can provide, and pass the object's address as `HooksOptions::loop`.
/// Nothing is copied or even looked up until a hook asks for it. `ModelLoop` is a ready-made one
/// for a `Model` and a `Tape`.
template <class T = float>
class Loop {
 public:
  Loop() = default;
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  virtual ~Loop() = default;

  /// The value of that name, if it exists by now.
  virtual std::optional<Tensor<T>> find(std::string_view name);
  /// Every name for which `find` would return a value now.
  virtual std::vector<std::string> names();
  /// A hash of `names()`, which lets callbacks cache them within one pass over the data. Override
  /// it if your loop can compute one without listing the names.
  virtual std::uint64_t names_stamp();

  /// The model's layers, in the order of computing. By default there are none.
  virtual std::vector<LayerDescription> describe_layers();
  /// The model's outputs, each with the loss that read it in the present step. By default there are
  /// none.
  virtual std::vector<OutputDescription> describe_outputs();
  /// The names along the last axis of a field of the data. By default there are none.
  virtual std::vector<std::string> column_names(std::string_view field);

  /// Replaces "weight/<layer>/<weight>" or "grad/weight/<layer>/<weight>". By default it throws.
  virtual void set(std::string_view name, const Array& value);

  /// The loop's metrics besides the loss, for the present batch or for the epoch so far.
  virtual Logs metrics(MetricsOf rows);

  /// The optimizer's learning rate. A loop that returns one overrides `set_learning_rate` too.
  virtual std::optional<double> learning_rate();
  /// The optimizer's `gradient_accumulation_steps`. By default it is 1.
  virtual Index batches_per_update();

  /// Gives the optimizer a new rate. By default it throws.
  virtual void set_learning_rate(double rate);

  /// The first cause of a NaN or an infinity in the loss or in what the update would apply.
  ///
  /// If the loop names none, `Hooks` searches the published values in their order, and then the
  /// gradients from the last to the first. It treats -inf outside the weights and gradients as a
  /// mask, and mentions it only if nothing finite was computed between it and the fault.
  virtual std::optional<NonFinite> first_non_finite();

  /// Writes what it takes to run the present step again. By default it throws.
  virtual void save_step(const std::filesystem::path& path);
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/hooks/loop-inl.hpp"
#endif
