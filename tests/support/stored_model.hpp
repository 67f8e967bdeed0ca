#pragma once

#include <traintap/traintap.hpp>

#include <string>
#include <vector>

#include "support/testing.hpp"

// What tests/compatibility/release_0_2_0/model.safetensors was saved from. It must stay as it is
// for that file to fit it.
namespace stored_model {

/// It has every encoding, and sets every field.
inline tt::TableSchema schema() {
  using enum tt::ColumnEncoding;
  return {.columns = {{.name = "area", .field = "x/table", .fill = 52.5},
                      {"town", "x/table", one_hot, {"Bonn", "K\xC3\xB6ln"}},
                      {"words", "x/words", index, {"a", "b", "c"}, {}, {4}, true},
                      {"sold", "y_true", ordinal, {"no", "yes"}}},
          .headerless_width = 4,
          .refuse_unseen = true,
          .decimal_comma = true};
}

using Model = tt::Model<>;
using enum tt::Activation;
using enum tt::Padding;

inline tt::Node add_table(Model& model) {
  model.input("table", {3});
  model.add(tt::Normalization());
  const tt::Node shared = model.add(tt::Dense(
      3, {.activation = gelu, .use_bias = false, .kernel_regularizer = {.l1 = 0.25, .l2 = 0.5}}));
  model.add(tt::Add(), {shared, model.reuse(shared.name(), shared)});
  model.add(tt::BatchNormalization({.momentum = 0.75, .epsilon = 0.125, .name = "frozen"}));
  model.set_trainable("frozen", false);
  model.add(tt::Dropout(0.25));
  return model.add(tt::Activate(sigmoid));
}

inline tt::Node add_words(Model& model) {
  model.input("words", {tt::any});
  model.add(tt::Embedding(4, 2, {.mask_zero = true}));
  model.add(tt::Bidirectional(tt::GRU(1, {.return_sequences = true})));
  model.add(tt::MultiHeadAttention(
      2, 1, {.value_dim = 2, .dropout = 0.25, .use_bias = false, .use_causal_mask = true}));
  const tt::Node steps = model.add(tt::LayerNormalization({.epsilon = 0.5}));
  return model.add(tt::Concatenate(), {model.add(tt::GlobalAveragePooling1D(), steps),
                                       model.add(tt::LSTM(1, {.dropout = 0.25}), steps)});
}

inline tt::Node add_image(Model& model) {
  model.input("image", {6, 8, 1});
  model.add(tt::Conv2D(2, {2, 3}, {.activation = tanh, .strides = {1, 2}, .padding = same}));
  model.add(tt::BatchNormalization({.momentum = 0.5}));
  model.add(tt::MaxPooling2D({2, 1}, {.strides = 1}));
  const tt::Node image = model.add(tt::AveragePooling2D({2, 2}, {.padding = same}));
  model.add(tt::Reshape({-1, 2}));
  model.add(tt::Conv1D(2, 2, {.padding = causal, .use_bias = false}));
  model.add(tt::MaxPooling1D(2, {.strides = 1}));
  const tt::Node line = model.add(tt::AveragePooling1D(2));
  model.add(tt::Masking({.mask_value = -1}));
  return model.add(tt::Concatenate({.axis = 1}),
                   {model.add(tt::GRU(1)), model.add(tt::GlobalMaxPooling1D(), line),
                    model.add(tt::Flatten(), line), model.add(tt::GlobalMaxPooling2D(), image),
                    model.add(tt::GlobalAveragePooling2D(), image)});
}

/// Eighths from 1/8 to 7/8, which are the same on every machine.
inline tt::Tensor<> eighths(const tt::Shape& shape, tt::Index first) {
  std::vector<float> values(shape.elements());
  for (tt::Index i = 0; i < shape.elements(); ++i)
    values[i] = static_cast<float>((first + 3 * i) % 7 + 1) / 8;
  return tt::Tensor<>(values).reshaped(shape);
}

/// It has every built-in layer, three inputs and two outputs.
inline Model model() {
  Model result({.seed = 7, .name = "everything"});
  const tt::Node table = add_table(result);
  result.add(tt::Concatenate(), {table, add_words(result), add_image(result)});
  result.set_outputs({result.add(tt::Dense(2, {.name = "last"})), table});
  tt::Index count = 0;
  for (const std::string& name : result.weight_names())
    result.set_weight(name, eighths(result.weight(name).shape(), count++));
  result.weights().back()->set_trainable(false);
  return result;
}

inline tt::Dataset<> data() {
  return tt::from_arrays({{"x/table", eighths({2, 3}, 0)},
                          {"x/words", tt::Tensor<>({2, 4}, {1, 3, 2, 0, 2, 1, 0, 0})},
                          {"x/image", eighths({2, 6, 8, 1}, 1)},
                          {"y_true/last", eighths({2, 2}, 2)},
                          {"y_true/activation", eighths({2, 3}, 3)}});
}

}  // namespace stored_model
