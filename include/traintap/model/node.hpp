#pragma once

#include <memory>
#include <string>
#include <utility>

#include "traintap/core/shape.hpp"

namespace traintap {

namespace detail {
template <class T>
class Graph;
struct Vertex;
}  // namespace detail

/// An input of a model, or the output of one of its layers. `Model::input` and `Model::add` return
/// one. Pass it to `Model::add` to feed further layers from it, or to `Model::set_outputs`.
class Node {
 public:
  /// The name of the input or the layer. A shared layer's later uses are "<layer>:1" and so on.
  std::string name() const;
  /// The shape of one row.
  Shape shape() const;

 private:
  template <class T>
  friend class detail::Graph;

  explicit Node(std::shared_ptr<const detail::Vertex> vertex) : vertex_(std::move(vertex)) {}

  std::shared_ptr<const detail::Vertex> vertex_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/model/node-inl.hpp"
#endif
