// Masks, attention, applied models and accumulation, through the public API alone.
#include <traintap/traintap.hpp>

#include "support/testing.hpp"

namespace api_sequences_test {

struct Regularized : tt::Layer<> {
  tt::Var<> call(const Call& call) const override {
    call.add_loss("size", tt::square(call.input()));
    return call.input();
  }
  std::optional<tt::Var<>> compute_mask(const Call& call,
                                        const tt::Var<>& /*output*/) const override {
    return call.mask(0);
  }
};

TEST_CASE("api: a masked model trains on rows of different lengths") {
  tt::Model model(tt::ModelOptions{.seed = 1, .name = "tagger"});
  model.input({tt::any});
  model.add(tt::Embedding(5, 4, {.mask_zero = true}));
  model.add(tt::Bidirectional(tt::LSTM(2, {.return_sequences = true}), {.name = "both"}));
  model.add(tt::MultiHeadAttention(2, 3,
                                   tt::AttentionOptions{.value_dim = 2,
                                                        .dropout = 0.1,
                                                        .use_bias = true,
                                                        .use_causal_mask = true,
                                                        .kernel_initializer = tt::HeNormal(),
                                                        .kernel_regularizer = {.l2 = 0.01},
                                                        .trainable = true,
                                                        .name = "attention"}));
  for (const auto activation : {tt::Activation::gelu, tt::Activation::silu,
                                tt::Activation::leaky_relu, tt::Activation::elu}) {
    model.add(tt::Activate(activation));
  }
  model.add(Regularized());
  CHECK(model.weight("both/backward_recurrent_kernel").shape() == tt::Shape{2, 8});
  CHECK(model.weight("attention/output_kernel").shape() == tt::Shape{2, 2, 4});

  const std::vector<std::vector<int>> ids{{1, 2, 3}, {3}, {2, 1}};
  const std::vector<tt::NamedSequences> fields{{"x", ids}, {"y_true", ids}};
  const tt::Dataset<> data =
      tt::from_sequences(fields, tt::SequencesOptions{.padding = 0, .row_ids = {}});
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy({.from_logits = true}),
                      tt::Adam({.gradient_accumulation_steps = 2}));
  auto in_pairs = tt::on_batch_end([](const auto& e) { CHECK(e.batches_per_update() == 2); });
  CHECK(trainer.train_on_batch(data, {.callbacks = {in_pairs}})["size_loss"] > 0);
  CHECK(data.padding() == 0);
  trainer.optimizer().flush(model.weights());
  CHECK(trainer.optimizer().iterations() == 1);
  CHECK(model.predict_all(data).front().shape() == tt::Shape{3, 3, 4});
}

TEST_CASE("api: a model is applied to a value of the step") {
  tt::Model model;
  model.input({2, 1});
  model.add(tt::Masking(tt::MaskingOptions{.mask_value = -1, .name = "gaps"}));
  tt::Tape tape;
  const tt::Var<> x = tape.input(tt::Tensor<>({1, 2, 1}, {4, -1}));
  CHECK(model.apply(tape, x).value() == tt::Tensor<>({1, 2, 1}, {4, 0}));
  CHECK(model.apply(tape, std::vector{x}).value() == model.apply_all(tape, {x}).front().value());
  CHECK(tt::ModelLoop(tape).find("mask/model:2/gaps") == tt::Tensor<>({1, 2}, {1, 0}));
}

struct Rectifier : tt::Layer<> {
  Rectifier() { declare_activation("relu"); }
  tt::Var<> call(const Call& call) const override { return tt::relu(call.input()); }
};

TEST_CASE("api: layers describe their activations and settings") {
  CHECK(Rectifier().declared_activation() == "relu");
  CHECK(tt::Reshape({2, 3}).settings() != tt::Reshape({3, 2}).settings());
  CHECK(tt::Concatenate().settings() != tt::Concatenate({.axis = 1}).settings());

  tt::Model model;
  model.input({2});
  model.add(Rectifier());
  tt::Tape tape;
  tt::ModelLoop loop(model, tape);
  CHECK(loop.describe_layers().at(0).activation == "relu");
  CHECK(loop.describe_outputs().at(0).y_pred == "y_pred");
}

}  // namespace api_sequences_test
