#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/formats/protobuf.hpp"

// Writes the protobuf messages of an ONNX file. The field numbers come from its onnx.proto.
namespace traintap::detail::onnx {

/// The name of a tensor in the graph.
using Value = std::string;

enum ElementType { float32 = 1, int64 = 7, boolean = 9 };

struct Attribute {
  Attribute(std::string_view name, int value) : Attribute(name, Index{value}) {}
  Attribute(std::string_view name, Index value) { begin(name, 2).integer(3, value); }
  Attribute(std::string_view name, float value) { begin(name, 1).real(2, value); }
  Attribute(std::string_view name, const char* text) { begin(name, 3).nested(4, text); }
  Attribute(std::string_view name, const Shape& numbers) {
    begin(name, 7);
    for (const Index number : numbers) message.integer(8, number);
  }

  ProtobufMessage message;

 private:
  ProtobufMessage& begin(std::string_view name, int type) {
    return message.nested(1, name).integer(20, type);
  }
};

/// Collects the operators of a graph that computes in float. Its own values have names that begin
/// with a slash, which no layer's does.
template <class = void>
class GraphWriter {
 public:
  /// The layer that the next operators belong to, for their names.
  std::string layer;

  /// Adds an operator, and returns its first output.
  Value op(std::string_view type, const std::vector<Value>& inputs,
           const std::vector<Attribute>& attributes = {}) {
    Value output = new_name(type);
    add_node(type, inputs, {output}, attributes);
    return output;
  }

  /// The same for an operator with two outputs, of which it returns the second.
  Value second_output(std::string_view type, const std::vector<Value>& inputs,
                      const std::vector<Attribute>& attributes) {
    Value second = new_name(type);
    add_node(type, inputs, {new_name(type), second}, attributes);
    return second;
  }

  Value floats(const Array& array) {
    const Tensor<float> values(array);
    return constant(float32, values.shape(), bytes_of(values.data(), values.size()));
  }
  /// Adds a constant list of integers, such as a shape or some axes.
  Value integers(const Shape& list) {
    return constant(int64, {list.rank()}, bytes_of(list.begin(), list.rank()));
  }
  Value integer(Index number) { return constant(int64, {}, bytes_of(&number, 1)); }

  Value cast(const Value& x, ElementType to) { return op("Cast", {x}, {{"to", Index{to}}}); }
  Value transpose(const Value& x, const Shape& order) {
    return op("Transpose", {x}, {{"perm", order}});
  }
  /// A length of 0 keeps that of `x`, and one of -1 takes what is left.
  Value reshape(const Value& x, const Shape& shape) { return op("Reshape", {x, integers(shape)}); }
  Value unsqueeze(const Value& x, const Shape& axes) {
    return op("Unsqueeze", {x, integers(axes)});
  }
  Value ones_like(const Value& x) { return op("Expand", {floats(1), op("Shape", {x})}); }

  void add_input(const std::string& name, const Shape& row) {
    graph_.nested(11, describe(name, row).bytes());
  }

  void add_output(const std::string& name, const Shape& row, const Value& value) {
    if (value != name) add_node("Identity", {value}, {name}, {});
    graph_.nested(12, describe(name, row).bytes());
  }

  /// The bytes of the file.
  ProtobufMessage finish(std::string_view name) {
    constexpr int format_version = 8;
    constexpr int operator_set = 17;
    ProtobufMessage model;
    model.integer(1, format_version)
        .nested(2, "traintap")
        .nested(7, graph_.nested(2, name).bytes());
    model.nested(8, ProtobufMessage().nested(1, "").integer(2, operator_set).bytes());
    return model;
  }

 private:
  Value new_name(std::string_view type) { return str_cat('/', layer, '/', type, '_', count_++); }

  void add_node(std::string_view type, const std::vector<Value>& inputs,
                const std::vector<Value>& outputs, const std::vector<Attribute>& attributes) {
    ProtobufMessage node;
    for (const Value& input : inputs) node.nested(1, input);
    for (const Value& output : outputs) node.nested(2, output);
    node.nested(3, outputs.front()).nested(4, type);
    for (const Attribute& attribute : attributes) node.nested(5, attribute.message.bytes());
    graph_.nested(1, node.bytes());
  }

  Value constant(ElementType type, const Shape& shape, std::string_view bytes) {
    Value name = new_name("constant");
    ProtobufMessage tensor;
    for (const Index length : shape) tensor.integer(1, length);
    graph_.nested(5, tensor.integer(2, type).nested(8, name).nested(9, bytes).bytes());
    return name;
  }

  static ProtobufMessage describe(const std::string& name, const Shape& row) {
    ProtobufMessage shape;
    shape.nested(1, ProtobufMessage().nested(2, "batch").bytes());
    for (Index axis = 0; axis < row.rank(); ++axis) {
      ProtobufMessage length;
      row[axis] == any ? length.nested(2, str_cat(name, "_length_", axis + 1))
                       : length.integer(1, row[axis]);
      shape.nested(1, length.bytes());
    }
    ProtobufMessage type;
    type.nested(1, ProtobufMessage().integer(1, float32).nested(2, shape.bytes()).bytes());
    return ProtobufMessage().nested(1, name).nested(2, type.bytes());
  }

  ProtobufMessage graph_;
  Index count_ = 0;
};

}  // namespace traintap::detail::onnx
