#pragma once

#include <traintap/traintap.hpp>

// The 1,797 handwritten digits that several examples train on, and a small network for them.
namespace digits {

/// Each row has 64 pixels from 0 to 1, and the digit as its target.
inline traintap::Dataset<> read() {
  return traintap::read_csv(TRAINTAP_EXAMPLES_DIR "/data/digits.csv", {.target = "label"})
      .map([](traintap::Batch<>& rows) { rows.set("x", rows["x"].matrix() / 16); })
      .cache();
}

inline traintap::Model<> make_model() {
  traintap::Model model({.seed = 7});
  model.input({64});
  model.add(traintap::Dense(32, {.activation = traintap::Activation::tanh, .name = "hidden"}));
  model.add(traintap::Dense(10, {.activation = traintap::Activation::softmax, .name = "digit"}));
  return model;
}

}  // namespace digits
