#pragma once

#include <limits>
#include <string>
#include <traintap/traintap.hpp>
#include <vector>

namespace support {

/// A random model, with data that fits it. Over a few dozen seeds it has every built-in layer.
class AnyModel {
 public:
  traintap::Model<> model;

  explicit AnyModel(int seed) : model({.seed = seed}), random_(seed) {
    traintap::Node last = seed % 4 == 0 ? image() : sequence(seed % 4);
    std::vector<traintap::Node> outputs;
    if (choose(3) == 0) outputs.push_back(last);
    last = summarize(last);
    outputs.push_back(model.add(traintap::Dense(3, {.activation = activation()}), last));
    model.set_outputs(outputs);
    for (const std::string& name : model.weight_names()) {
      const bool is_variance = name.ends_with("variance");
      const traintap::RandomUniform values{is_variance ? 0.5 : -0.5, is_variance ? 2 : 0.5};
      model.set_weight(name, values(model.weight(name).shape(), random_.fork(draws_++)));
    }
  }

  /// Sequences have padding anywhere, and the second row has nothing else.
  traintap::Tensor<> inputs(traintap::Index rows, traintap::Index steps) const {
    const traintap::Shape shape =
        (row_[0] == traintap::any ? row_.with(0, steps) : row_).with_rows(rows);
    const traintap::Index width = shape.elements(2);
    std::vector<double> values(shape.elements());
    for (traintap::Index i = 0; i < shape.elements(); ++i) {
      const traintap::Index step = i / width;
      const bool is_padding =
          is_masked_ && (step / shape[1] == 1 || random_.fork(-1).below(3, step) == 0);
      const double number = shape.rank() == 2 ? static_cast<double>(1 + random_.below(6, i))
                                              : 2 * random_.uniform(i) - 1;
      values[i] = is_padding ? padding_ : number;
    }
    return traintap::Tensor<>(values).reshaped(shape);
  }

 private:
  using Node = traintap::Node;
  using Padding = traintap::Padding;

  int choose(int count) { return static_cast<int>(random_.fork(-2).below(count, draws_++)); }
  bool flip() { return choose(2) == 0; }
  traintap::Activation activation() { return static_cast<traintap::Activation>(choose(10)); }
  Padding valid_or_same() { return flip() ? Padding::valid : Padding::same; }

  Node image() {
    row_ = {flip() ? traintap::any : 11, 17, 2};
    model.input("in", row_);
    model.add(traintap::Conv2D(3, {2, 3},
                               {.activation = activation(),
                                .strides = {1, 1 + choose(5)},
                                .padding = valid_or_same(),
                                .use_bias = flip()}));
    model.add(traintap::BatchNormalization({.epsilon = 0.01}));
    const traintap::PoolingOptions options{.strides = 1 + choose(7), .padding = valid_or_same()};
    return flip() ? model.add(traintap::MaxPooling2D({3, 2}, options))
                  : model.add(traintap::AveragePooling2D({2, 3}, options));
  }

  /// Of kind 1 it takes ids, of kind 2 masked features, and of kind 3 it has windows.
  Node sequence(int kind) {
    row_ = kind == 1 ? traintap::Shape{traintap::any} : traintap::Shape{traintap::any, 4};
    Node last = model.input("in", row_);
    is_masked_ = kind == 2 || (kind == 1 && choose(4) > 0);
    if (kind == 1) last = model.add(traintap::Embedding(7, 4, {.mask_zero = is_masked_}));
    if (kind == 2) padding_ = flip() ? -1.5 : std::numeric_limits<double>::quiet_NaN();
    if (kind == 2) last = model.add(traintap::Masking({.mask_value = padding_}));
    if (kind == 3) last = windows();
    for (int i = 0; i < 3; ++i) last = block(last);
    return last;
  }

  Node windows() {
    model.add(traintap::Reshape({-1, 2}));
    model.add(traintap::Conv1D(3, 1 + choose(3),
                               {.activation = activation(),
                                .strides = 1 + choose(5),
                                .padding = static_cast<Padding>(choose(3))}));
    const traintap::PoolingOptions options{.strides = 1 + choose(7), .padding = valid_or_same()};
    return flip() ? model.add(traintap::MaxPooling1D(2, options))
                  : model.add(traintap::AveragePooling1D(2, options));
  }

  Node block(const Node& in) {
    const traintap::RecurrentOptions all{.dropout = 0.1, .return_sequences = true};
    const traintap::MultiHeadAttention attention(
        2, 3, {.value_dim = 1 + choose(3), .use_bias = flip(), .use_causal_mask = flip()});
    switch (choose(13)) {
      case 0: return model.add(traintap::LSTM(3, all));
      case 1: return model.add(traintap::GRU(3, all));
      case 2: return model.add(traintap::Bidirectional(traintap::LSTM(2, all)));
      case 3: return model.add(traintap::Bidirectional(traintap::GRU(2, all)));
      case 4: return model.add(traintap::Add(), {in, model.add(attention)});
      case 5:  // The value's mask differs from the key's.
        model.add(traintap::Dense(2, {.activation = traintap::Activation::relu}));
        return model.add(attention, {in, model.add(traintap::Masking()), in});
      case 6:
        return model.add(traintap::Concatenate({.axis = flip() ? 1 : -1}),
                         {in, model.add(traintap::Dropout(0.5))});
      case 7: return model.add(traintap::LayerNormalization({.epsilon = 0.1}));
      case 8: return model.add(traintap::Normalization());
      case 9: return model.add(traintap::BatchNormalization());
      case 10: return model.add(traintap::Activate(activation()));
      case 11: {
        const Node first = model.add(traintap::Dense(in.shape()[-1], {.use_bias = false}));
        return model.reuse(first.name(), first);
      }
      default: return model.add(traintap::Dense(4, {.activation = activation()}));
    }
  }

  Node summarize(const Node& in) {
    if (in.shape().rank() == 3) {
      if (in.shape()[0] != traintap::any && flip()) return model.add(traintap::Flatten());
      return flip() ? model.add(traintap::GlobalMaxPooling2D())
                    : model.add(traintap::GlobalAveragePooling2D());
    }
    switch (choose(5)) {
      case 0: return model.add(traintap::GlobalMaxPooling1D());
      case 1: return model.add(traintap::GlobalAveragePooling1D());
      case 2: return model.add(traintap::LSTM(2));
      case 3: return model.add(traintap::GRU(2));
      default: return model.add(traintap::Bidirectional(traintap::LSTM(2)));
    }
  }

  traintap::Random random_;
  traintap::Index draws_ = 0;
  traintap::Shape row_;
  bool is_masked_ = false;
  double padding_ = 0;
};

}  // namespace support
