#pragma once

#include <filesystem>

#include "traintap/model/model.hpp"

namespace traintap {

/// Writes what `Model::predict` computes, masks included, as an ONNX model of operator set 17. The
/// file is replaced atomically, and must be smaller than 2 GiB.
///
/// The inputs and outputs have the names of the model's inputs and output layers. All are `float`,
/// even ids and those of a `Model<double>`. The number of rows is dynamic, and so is each length
/// that the model has as `any`.
///
/// Only built-in layers other than `Lambda` can be exported. Any other layer that an output depends
/// on is an error that names it, and then no file is written.
template <class T>
void export_onnx(const Model<T>& model, const std::filesystem::path& path);

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/model/export_onnx-inl.hpp"
#endif
