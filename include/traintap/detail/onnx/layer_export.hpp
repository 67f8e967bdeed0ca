#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/layers/activations.hpp"
#include "traintap/detail/layers/config_entries.hpp"
#include "traintap/detail/model/graph.hpp"
#include "traintap/detail/onnx/graph_writer.hpp"

namespace traintap::detail::onnx {

/// A layer's input or output in the ONNX graph.
struct Signal {
  Value value{};
  /// The mask, as floats of 0 and 1. It is empty if the value has none.
  Value mask{};
  Shape row{};
};

/// One use of a built-in layer, while it is being exported.
template <class T>
struct LayerExport {
  GraphWriter<>& out;
  const Graph<T>& graph;
  std::string name;
  State config;
  std::vector<Signal> inputs;

  const Signal& input() const { return inputs.front(); }
  bool flag(std::string_view entry) const { return config.integer(entry) != 0; }
  Tensor<T> weight(std::string_view part) const {
    return graph.find_weight(child_name(name, part))->value();
  }

  /// x · kernel + bias on the last axis, with the weights whose names begin with `prefix`.
  Value project(const Value& x, Index features, const std::string& prefix) const {
    const Tensor<T> kernel = weight(prefix + "kernel");
    const Index units = kernel.size() / features;
    Value product = out.op("MatMul", {x, out.floats(kernel.reshaped({features, units}))});
    if (!flag("use_bias")) return product;
    return out.op("Add", {product, out.floats(weight(prefix + "bias").reshaped({units}))});
  }

  /// `x` with `filler` in the steps that the `mask` marks as padding.
  Value fill_padding(const Value& x, const Value& mask, float filler) const {
    return out.op("Where", {out.cast(out.unsqueeze(mask, {-1}), boolean), x, out.floats(filler)});
  }

  Value activate(const Value& x) const {
    switch (read_choice<Activation>(config, "activation", activation_names)) {
      case Activation::linear: break;
      case Activation::relu: return out.op("Relu", {x});
      case Activation::sigmoid: return out.op("Sigmoid", {x});
      case Activation::tanh: return out.op("Tanh", {x});
      case Activation::softmax: return out.op("Softmax", {x});
      case Activation::softplus: return out.op("Softplus", {x});
      case Activation::silu: return out.op("Mul", {x, out.op("Sigmoid", {x})});
      case Activation::leaky_relu:
        return out.op("LeakyRelu", {x}, {{"alpha", static_cast<float>(leaky_slope)}});
      case Activation::elu: return out.op("Elu", {x});
      case Activation::gelu: {
        const Value erf = out.op("Erf", {out.op("Div", {x, out.floats(std::sqrt(2.0))})});
        return out.op("Mul",
                      {out.op("Mul", {x, out.op("Add", {erf, out.floats(1)})}), out.floats(0.5)});
      }
    }
    return x;
  }
};

}  // namespace traintap::detail::onnx
