#pragma once

#include <limits>
#include <string>
#include <vector>

#include "traintap/detail/onnx/layer_export.hpp"

// Convolution and pooling in ONNX, whose operators want the channels before the other axes of a
// row.
namespace traintap::detail::onnx {

/// `y` was computed with stride 1 and "same" padding along `axis`. This keeps the outputs that
/// `stride` would have given.
template <class T>
Value take_every_stride(const LayerExport<T>& layer, const Value& y, Index axis, Index size,
                        Index stride) {
  auto& out = layer.out;
  const auto with = [&](const char* type, const Value& x, Index number) {
    return out.op(type, {x, out.integers({number})});
  };
  const Value length = out.op("Shape", {y}, {{"start", axis}, {"end", axis + 1}});
  const Value after_last_start = with("Mod", with("Sub", length, 1), stride);
  const Value padding = with("Max", out.op("Sub", {out.integers({size - 1}), after_last_start}), 0);
  const Value first = out.op("Sub", {out.integers({(size - 1) / 2}), with("Div", padding, 2)});
  return out.op("Slice", {y, first, length, out.integers({axis}), out.integers({stride})});
}

/// `more` are the operator's inputs after the first.
template <class T>
Value slide_window(const LayerExport<T>& layer, const char* type, std::vector<Value> more = {}) {
  auto& out = layer.out;
  const Shape size = read_shape(layer.config, "size");
  const Shape strides = read_shape(layer.config, "strides");
  const std::string padding = layer.config.text("padding");
  // Where a stride exceeds the window, ONNX's SAME_UPPER would cut the input's first positions off.
  Shape own_strides = strides;
  for (Index axis = 0; padding == "same" && axis < size.rank(); ++axis) {
    if (strides[axis] > size[axis]) own_strides = own_strides.with(axis, 1);
  }
  std::vector<Attribute> attributes{{"kernel_shape", size}, {"strides", own_strides}};
  if (padding == "same") attributes.emplace_back("auto_pad", "SAME_UPPER");
  if (padding == "causal") attributes.emplace_back("pads", Shape{size[0] - 1, 0});
  const bool is_image = size.rank() == 2;
  more.insert(more.begin(),
              out.transpose(layer.input().value, is_image ? Shape{0, 3, 1, 2} : Shape{0, 2, 1}));
  Value y =
      out.transpose(out.op(type, more, attributes), is_image ? Shape{0, 2, 3, 1} : Shape{0, 2, 1});
  for (Index axis = 0; axis < size.rank(); ++axis) {
    if (own_strides[axis] != strides[axis])
      y = take_every_stride(layer, y, axis + 1, size[axis], strides[axis]);
  }
  return y;
}

template <class T>
Signal export_convolution(const LayerExport<T>& layer) {
  const Tensor<T> kernel = layer.weight("kernel");
  const Shape filters_first = kernel.shape().rank() == 4 ? Shape{3, 2, 0, 1} : Shape{2, 1, 0};
  std::vector<Value> weights{layer.out.transpose(layer.out.floats(kernel), filters_first)};
  if (layer.flag("use_bias")) weights.push_back(layer.out.floats(layer.weight("bias")));
  return {layer.activate(slide_window(layer, "Conv", weights))};
}

template <class T>
Signal export_global_pooling(const LayerExport<T>& layer, bool is_maximum) {
  auto& out = layer.out;
  const Signal& in = layer.input();
  const Shape axes = in.row.rank() == 3 ? Shape{1, 2} : Shape{1};
  const auto reduce = [&](const char* type, const Value& x) {
    return out.op(type, {x}, {{"axes", axes}, {"keepdims", 0}});
  };
  if (in.mask.empty()) return {reduce(is_maximum ? "ReduceMax" : "ReduceMean", in.value)};

  const auto sum = [&](const Value& x) {
    return out.op("ReduceSum", {x, out.integers(axes)}, {{"keepdims", 0}});
  };
  const Value count = sum(in.mask);
  if (is_maximum) {
    const Value real = layer.fill_padding(in.value, in.mask, std::numeric_limits<float>::lowest());
    return {layer.fill_padding(reduce("ReduceMax", real), count, 0)};
  }
  const Value divisor = out.unsqueeze(out.op("Max", {count, out.floats(1)}), {-1});
  return {out.op("Div", {sum(layer.fill_padding(in.value, in.mask, 0)), divisor})};
}

}  // namespace traintap::detail::onnx
