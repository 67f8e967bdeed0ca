#pragma once

#include <optional>
#include <string>

#include "traintap/layers/initializers.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `Embedding`.
struct EmbeddingOptions {
  /// Makes the table's initial value.
  Initializer embeddings_initializer = RandomUniform();
  /// The table's penalty in the loss.
  Regularizer embeddings_regularizer{};
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
  /// Whether the id 0 is padding, which later layers, the loss and the metrics then leave out.
  bool mask_zero = false;
};

/// Replaces each integer id by a learned vector, so a row of shape (...) becomes (..., output_dim).
///
/// ```cpp
/// model.input({tt::any});  // sequences of ids, of any length
/// model.add(tt::Embedding(5000, 32, {.mask_zero = true}));
/// ```
///
/// The weight is "embeddings", of shape (input_dim, output_dim). Each id must be a whole number
/// from 0 to input_dim - 1, and below 2²⁴ in a `float` model. Any other id is an error that names
/// its row.
template <class T = float>
class Embedding : public Layer<T> {
 public:
  /// `input_dim` is the largest id plus one, and `output_dim` is the length of each vector. Both
  /// must be at least 1.
  Embedding(Count input_dim, Count output_dim, const EmbeddingOptions& options = {});

  /// Makes the table of vectors.
  Shape build(Build<T>& build) override;
  /// Checks the ids of one batch and looks them up.
  Var<T> call(const Call<T>& call) const override;
  /// With `mask_zero`, returns 0 for each id of 0 and 1 for the others. Without it there is no
  /// mask.
  std::optional<Var<T>> compute_mask(const Call<T>& call, const Var<T>& output) const override;
  /// Returns "mask_zero" if that option is set, and otherwise an empty text.
  std::string settings() const override;
  /// Saves the table's shape and `mask_zero`.
  void save_config(State& config) const override;

 private:
  Index input_dim_;
  Index output_dim_;
  EmbeddingOptions options_;
  const Weight<T>* table_ = nullptr;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/embedding-inl.hpp"
#endif
