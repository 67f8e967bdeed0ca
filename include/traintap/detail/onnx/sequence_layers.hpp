#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "traintap/detail/onnx/layer_export.hpp"

// The recurrent layers and attention in ONNX.
namespace traintap::detail::onnx {

/// Rearranges a weight from shape (inputs, gates · units) to (1, gates · units, inputs), with its
/// gates in the given `order`.
template <class T>
Tensor<T> by_gate(const Tensor<T>& weight, Index units, const Shape& order) {
  const Index width = order.rank() * units;
  const Index inputs = weight.size() / width;
  Tensor<T> result;
  T* out = overwrite(result, {1, width, inputs});
  for (const Index gate : order) {
    for (Index unit = 0; unit < units; ++unit) {
      for (Index input = 0; input < inputs; ++input)
        *out++ = weight[input * width + gate * units + unit];
    }
  }
  return result;
}

/// The output of every step, without regard to a mask.
template <class T>
Value run_cell(const LayerExport<T>& layer, const Value& x, bool is_lstm,
               const std::string& prefix) {
  auto& out = layer.out;
  const Index units = layer.config.integer("units");
  const Shape order =
      is_lstm ? Shape{0, 3, 1, 2} : Shape{0, 1, 2};  // ONNX has the output gate second
  // ONNX has one bias for each kernel, as our GRU does. Our LSTM has only the first.
  Tensor<T> bias = layer.weight(prefix + "bias");
  if (is_lstm) bias = by_gate(bias, units, order);
  std::vector<T> biases(bias.begin(), bias.end());
  biases.resize(to_size(2 * order.rank() * units));

  std::vector<Attribute> attributes{{"hidden_size", units}};
  if (!is_lstm) attributes.emplace_back("linear_before_reset", 1);
  const Value y =
      out.op(is_lstm ? "LSTM" : "GRU",
             {out.transpose(x, {1, 0, 2}),
              out.floats(by_gate(layer.weight(prefix + "kernel"), units, order)),
              out.floats(by_gate(layer.weight(prefix + "recurrent_kernel"), units, order)),
              out.floats(Tensor<T>(biases).reshaped({1, std::ssize(biases)}))},
             attributes);
  return out.transpose(out.op("Squeeze", {y, out.integers({1})}), {1, 0, 2});
}

/// ONNX knows padding only at the end. So this moves each row's real steps to its front, runs the
/// cell, and then gives each step the output of the latest real one.
template <class T>
Value run_masked_cell(const LayerExport<T>& layer, const Signal& in, bool is_lstm,
                      const std::string& prefix) {
  if (in.mask.empty()) return run_cell(layer, in.value, is_lstm, prefix);
  auto& out = layer.out;
  const auto steps_at = [&](const Value& x, const Value& places) {
    return out.op("GatherND", {x, out.unsqueeze(places, {2})}, {{"batch_dims", 1}});
  };
  const Value steps = out.op("Shape", {in.mask}, {{"start", 1}});
  const Value real_first =
      out.second_output("TopK", {in.mask, steps}, {{"axis", 1}});  // ties keep their order
  const Value y = run_cell(layer, steps_at(in.value, real_first), is_lstm, prefix);
  const Value after_zeros = out.op("Pad", {y, out.integers({0, 1, 0, 0, 0, 0})});
  return steps_at(after_zeros, out.op("CumSum", {out.cast(in.mask, int64), out.integer(1)}));
}

template <class T>
Value last_step(const LayerExport<T>& layer, const Value& y) {
  return layer.out.op("Gather", {y, layer.out.integer(-1)}, {{"axis", 1}});
}

template <class T>
Signal export_recurrent(const LayerExport<T>& layer, bool is_lstm) {
  const Value y = run_masked_cell(layer, layer.input(), is_lstm, "");
  return layer.flag("return_sequences") ? Signal{y, layer.input().mask}
                                        : Signal{last_step(layer, y)};
}

template <class T>
Signal export_bidirectional(const LayerExport<T>& layer) {
  auto& out = layer.out;
  const auto reversed = [&](const Value& x) {
    if (x.empty()) return x;
    return out.op("Slice",
                  {x, out.integers({-1}), out.integers({std::numeric_limits<Index>::min()}),
                   out.integers({1}), out.integers({-1})});
  };
  const Signal& in = layer.input();
  const bool is_lstm = layer.config.text("cell") == "lstm";
  const Value forward = run_masked_cell(layer, in, is_lstm, "forward_");
  const Value backward =
      run_masked_cell(layer, {reversed(in.value), reversed(in.mask)}, is_lstm, "backward_");
  if (!layer.flag("return_sequences")) {
    return {
        out.op("Concat", {last_step(layer, forward), last_step(layer, backward)}, {{"axis", -1}})};
  }
  const Value both = out.op("Concat", {forward, reversed(backward)}, {{"axis", -1}});
  return {in.mask.empty() ? both : layer.fill_padding(both, in.mask, 0), in.mask};
}

template <class T>
Signal export_attention(const LayerExport<T>& layer) {
  auto& out = layer.out;
  const Signal& query = layer.input();
  const Signal& value = layer.inputs[layer.inputs.size() > 1 ? 1 : 0];
  const Signal& key = layer.inputs.back();
  const Index heads = layer.config.integer("num_heads");
  const auto by_head = [&](const Signal& in, const char* prefix, const Shape& order) {
    return out.transpose(
        out.reshape(layer.project(in.value, in.row[-1], prefix), {0, 0, heads, -1}), order);
  };
  const Value products = out.op(
      "MatMul", {by_head(query, "query_", {0, 2, 1, 3}), by_head(key, "key_", {0, 2, 3, 1})});
  const auto key_dim = static_cast<double>(layer.config.integer("key_dim"));
  Value logits = out.op("Div", {products, out.floats(std::sqrt(key_dim))});

  Value visible;
  const auto hide = [&](const Value& mask) {
    visible = visible.empty() ? mask : out.op("Mul", {visible, mask});
  };
  if (!query.mask.empty()) hide(out.unsqueeze(query.mask, {1, 3}));
  if (!key.mask.empty()) hide(out.unsqueeze(key.mask, {1, 2}));
  if (!value.mask.empty() && value.mask != key.mask) hide(out.unsqueeze(value.mask, {1, 2}));
  if (layer.flag("use_causal_mask")) hide(out.op("Trilu", {out.ones_like(logits)}, {{"upper", 0}}));
  if (!visible.empty())
    logits = out.op("Where", {out.cast(visible, boolean), logits, out.floats(-1e30)});
  Value scores = out.op("Softmax", {logits});
  if (!visible.empty()) scores = out.op("Mul", {scores, visible});

  const Value context = out.op("MatMul", {scores, by_head(value, "value_", {0, 2, 1, 3})});
  const Index width = heads * layer.config.integer("value_dim");
  return {layer.project(out.reshape(out.transpose(context, {0, 2, 1, 3}), {0, 0, width}), width,
                        "output_"),
          query.mask};
}

}  // namespace traintap::detail::onnx
