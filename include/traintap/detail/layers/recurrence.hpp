#pragma once

#include <string>

#include "traintap/core/state.hpp"
#include "traintap/detail/ops/traversal.hpp"
#include "traintap/layers/build.hpp"
#include "traintap/layers/call.hpp"
#include "traintap/layers/recurrent.hpp"

namespace traintap::detail {

/// The properties in which an LSTM cell and a GRU cell differ. detail/ops/unrolled.hpp explains the
/// members.
template <class T>
struct CellKind {
  const char* name;
  Index gates;
  bool separate_product;
  Tensor<double> (*initial_bias)(const Shape&, const Random&);
  Var<T> (*unroll)(const Var<T>&, const Var<T>&, const Var<T>&, const Var<T>&, Traversal);
};

/// The weights of one direction of a recurrent layer, and its pass over a batch.
template <class T>
class Recurrence {
 public:
  Recurrence(const CellKind<T>& kind, Index unit_count, const RecurrentOptions& given)
      : cell(kind), units(unit_count), options(given) {}

  CellKind<T> cell;
  Index units;
  RecurrentOptions options;

  /// As `Layer::build`. The weights' names begin with `prefix`.
  Shape build(Build<T>& build, const std::string& prefix);
  Var<T> run(const Call<T>& call, bool reversed) const;
  void save_config(State& config) const;

 private:
  const Weight<T>* kernel_ = nullptr;
  const Weight<T>* recurrent_ = nullptr;
  const Weight<T>* bias_ = nullptr;
};

}  // namespace traintap::detail

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/recurrence-inl.hpp"
#endif
