#pragma once

#include <optional>
#include <string>

#include "traintap/layers/initializers.hpp"
#include "traintap/layers/layer.hpp"

namespace traintap {

/// The options of `MultiHeadAttention`.
struct AttentionOptions {
  /// The length of each head's values. By default it is `key_dim`.
  std::optional<Count> value_dim{};
  /// The dropout rate for the attention scores, at least 0 and below 1.
  double dropout = 0;
  /// Whether the four projections have biases.
  bool use_bias = true;
  /// Whether a step attends only to itself and to earlier steps.
  bool use_causal_mask = false;
  /// Makes each kernel's initial value. It is given the shape of a matrix, with the heads side by
  /// side.
  Initializer kernel_initializer = GlorotUniform();
  /// Each kernel's penalty in the loss.
  Regularizer kernel_regularizer{};
  /// Whether training changes the weights. Set it to false to add the layer frozen.
  bool trainable = true;
  /// The layer's name. If it is empty, the model chooses one.
  std::string name{};
};

/// Scaled dot-product attention with several heads. With one input it is self-attention. Two inputs
/// are the query and the value, and a third is the key, as in Keras. Each has rows of shape (steps,
/// features), and the output has the query's shape and mask. This is a transformer block:
///
/// ```cpp
/// const tt::Node in = model.input({tt::any, 32});
/// model.add(tt::Add(), {in, model.add(tt::MultiHeadAttention(4, 8), in)});
/// const tt::Node mixed = model.add(tt::LayerNormalization());
/// model.add(tt::Dense(64, {.activation = tt::Activation::gelu}));
/// model.add(tt::Add(), {mixed, model.add(tt::Dense(32))});
/// model.add(tt::LayerNormalization());
/// ```
///
/// The layer does not know the order of the steps, so add positions to its input if that matters.
/// No step attends to padding. The layer takes no attention mask of your own.
///
/// Hooks read the attention weights as `probe/<layer>/attention_scores`, in shape (rows, heads,
/// query steps, key steps). They are zero for a query step that is padding.
///
/// The weights are "query_kernel", of shape (features, heads, key_dim), and "query_bias", of shape
/// (heads, key_dim). Those for "key_" are alike, and those for "value_" have value_dim in place of
/// key_dim. Last come "output_kernel", of shape (heads, value_dim, features), and "output_bias", of
/// shape (features).
template <class T = float>
class MultiHeadAttention : public Layer<T> {
 public:
  /// `key_dim` is the length of each head's queries and keys. Both numbers must be at least 1.
  MultiHeadAttention(Count heads, Count key_dim, const AttentionOptions& options = {});

  /// Makes the weights. Throws unless there are one to three inputs with rows of shape (steps,
  /// features).
  Shape build(Build<T>& build) override;
  /// Computes the output for one batch. Throws if the key and the value differ in their number of
  /// steps.
  Var<T> call(const Call<T>& call) const override;
  /// Returns the dropout rate, and whether the layer is causal, as text.
  std::string settings() const override;
  /// Saves the sizes, and the options that change the result.
  void save_config(State& config) const override;

 private:
  struct Projection {
    const Weight<T>* kernel = nullptr;
    const Weight<T>* bias = nullptr;
  };

  Projection add_projection(Build<T>& build, const std::string& name, const Shape& in,
                            const Shape& out) const;
  static Var<T> project(const Call<T>& call, const Var<T>& x, const Projection& projection);

  Index heads_;
  Index key_dim_;
  AttentionOptions options_;
  std::string probe_name_;
  Projection query_, key_, value_, output_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/layers/multi_head_attention-inl.hpp"
#endif
