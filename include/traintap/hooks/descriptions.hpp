#pragma once

#include <string>
#include <vector>

// Descriptions of the model and the loss, with which a callback can judge the values that it reads.
namespace traintap {

/// One use of a layer in a model, as `Event::layers` describes it.
struct LayerDescription {
  /// The layer's name. Its result is the value "output/<name>".
  std::string name{};
  /// The result of `Layer::kind`: "dense", "conv2d", "dropout", "lambda" and so on.
  std::string kind{};
  /// The function that it applies last: "linear", "relu", "softmax" and so on. It is empty for a
  /// layer of your own that does not call `Layer::declare_activation`.
  std::string activation{};
  /// The values that feed it, such as "x" or "output/hidden".
  std::vector<std::string> inputs{};
  /// The weights that training should change, such as "weight/hidden/kernel". A frozen layer has
  /// none.
  std::vector<std::string> trainable_weights{};
  /// Whether it has weights that it would learn if it were trainable.
  bool frozen = false;
};

/// How a loss reads its predictions.
enum class LossExpects {
  /// The loss is a function of your own, so this is not known.
  unknown,
  /// Any numbers, as a regression loss or a hinge does.
  numbers,
  /// Separate probabilities, each from 0 to 1.
  probabilities,
  /// Probabilities that add up to 1 over the last axis.
  distribution,
  /// The inputs of a sigmoid.
  binary_logits,
  /// The inputs of a softmax.
  class_logits
};

/// One output of a model and the loss that reads it, as `InsideLoss::outputs` describes them.
struct OutputDescription {
  /// The layer that computes it. It is empty if the loop does not say.
  std::string layer{};
  /// The name of the predictions: "y_pred" or, among several outputs, "y_pred/<layer>".
  std::string y_pred{};
  /// The name of the targets, which the data may lack.
  std::string y_true{};
  /// The built-in loss that was given the predictions, such as "Huber", whether by the Trainer or
  /// inside a function of yours. It is empty if there is none.
  std::string loss{};
  /// How that loss reads them.
  LossExpects expects = LossExpects::unknown;
};

}  // namespace traintap
