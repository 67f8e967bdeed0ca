#include "support/sequences.hpp"

#include "support/diagnosis/small_job.hpp"
#include "support/recorded_run.hpp"

// Masks and attention, together with the tools that answer questions about a run.
namespace sequences_together_test {

using Doubles = tt::Tensor<double>;
using support::exactly_about;

constexpr double padding = -999;

/// Rows of three steps, of which every `short_every`-th ends in padding. A target is twice its
/// input.
struct Steps {
  Steps(int rows, int short_every)
      : x(support::to_vector(support::random_tensor<double>({rows, 3}, 1))), y(x) {
    for (int i = 0; i < 3 * rows; ++i) y[i] = 2 * x[i] + 0.1 * tt::Random(2).normal(i);
    for (int row = 0; row < rows; row += short_every) x[3 * row + 2] = y[3 * row + 2] = padding;
  }

  tt::Dataset<double> data() const {
    const tt::Shape shape{std::ssize(x) / 3, 3, 1};
    return {Doubles(x).reshaped(shape), Doubles(y).reshaped(shape)};
  }

  std::vector<double> x;
  std::vector<double> y;
};

/// Multiplies each real step by "line/kernel", which begins at 1.
tt::Model<double> masked_line() {
  tt::Model<double> model;
  model.input({3, 1});
  model.add(tt::Masking<double>({.mask_value = padding}));
  model.add(tt::Dense<double>(1, {.use_bias = false, .name = "line"}));
  model.set_weight("line/kernel", Doubles::full({1, 1}, 1));
  return model;
}

TEST_CASE("explain_spike shows a masked row's outlier, whether padding is common or rare") {
  for (const int short_every : {2, 240}) {
    constexpr int culprit = 60 * 8;
    Steps steps(80 * 8, short_every);
    steps.x[3 * culprit + 1] = 50;
    const support::ScratchFolder folder;
    tt::Model<double> model = masked_line();
    tt::Trainer trainer(model, tt::MeanSquaredError(), tt::SGD<double>({.learning_rate = 0.3}));
    trainer.fit(steps.data(),
                {.batch_size = 8,
                 .shuffle = false,
                 .callbacks = {tt::FlightRecorder<double>({.directory = folder / "run"})},
                 .verbose = false});
    const tt::Spike spike = tt::explain_spike(trainer, steps.data(), folder / "run", 61);
    INFO(spike);
    CHECK(spike.cause == tt::SpikeCause::row_update);
    CHECK(spike.rows.at(0).id == culprit);
    REQUIRE(spike.rows[0].unusual_columns.size() == 1);
    CHECK(spike.rows[0].unusual_columns[0].value == 50);
    CHECK(spike.rows[0].unusual_columns[0].usual_low >= -1);
  }
}

TEST_CASE("A masked row's influence is that of the sum over its real steps, times its weight") {
  // With a kernel of 1 and targets of 0, a step costs x² and has the gradient 2 x².
  const auto rows = [](const Doubles& x, const std::vector<double>& weights) {
    return tt::from_arrays<double>({{"x", Doubles(x)},
                                    {"y_true", Doubles::full(x.shape(), 0)},
                                    {"sample_weight", Doubles(weights)}});
  };
  const auto train = rows(Doubles({2, 3, 1}, {1, 2, padding, 3, padding, padding}), {1, 2});
  const auto query = rows(Doubles({1, 3, 1}, {1, 3, padding}), {3});
  tt::Model<double> model = masked_line();
  const tt::Trainer trainer(model, tt::MeanSquaredError(), tt::SGD<double>());
  const auto ranking = tt::influential_rows(trainer, train, query, {.curvature = false});
  CHECK_THAT(ranking.query_loss, exactly_about(3 * (1 + 9) / 2.0));
  CHECK(ranking[0].id == 0);
  CHECK_THAT(ranking[0].score, exactly_about(-60.0 * 10));
  CHECK_THAT(ranking[1].score, exactly_about(-60.0 * 36));
}

TEST_CASE("The input gets no gradient where it is padding") {
  tt::Model<double> model = masked_line();
  Doubles gradient;
  auto keep = tt::on_gradients<double>([&](const auto& e) { gradient = e.tensor("grad/x"); });
  // This loss merges the steps itself, so only the Masking layer keeps the padding out.
  const auto total = [](auto /*y*/, auto p) { return tt::sum(p); };
  const support::Printed warnings(std::cerr);
  tt::Trainer(model, total, tt::SGD<double>())
      .train_on_batch(Doubles({1, 3, 1}, {4, padding, 5}), Doubles::full({1, 3, 1}, 0),
                      {.callbacks = {keep}});
  CHECK(gradient == Doubles({1, 3, 1}, {1, 0, 1}));
}

TEST_CASE("A capture's padding is no unscaled input, even without its masks") {
  const auto diagnosis_of = [](double scale, const std::vector<std::string>& tensors) {
    Steps steps(128, 2);
    for (double& value : steps.x) value *= value == padding ? 1 : scale;
    tt::Model<double> model = masked_line();
    model.set_weight("line/kernel", Doubles::full({1, 1}, -1));
    tt::Collector<double> collector({.tensors = tensors});
    tt::Trainer(model, tt::MeanSquaredError(), tt::SGD<double>({.learning_rate = 1e-9}))
        .fit(steps.data(), {.epochs = 8, .callbacks = {collector}, .verbose = false});
    return diagnosis_suite::text_of(tt::diagnose(collector.store()));
  };
  CHECK_THAT(diagnosis_of(1, {}), !Says("unscaled"));
  CHECK_THAT(diagnosis_of(1, {"*"}), !Says("unscaled"));
  CHECK_THAT(diagnosis_of(300, {"*"}), Says("unscaled inputs"));
}

/// One epoch of a tagger that has attention, which is both captured and recorded.
struct AttentionRun {
  AttentionRun(const tt::AttentionOptions& options, const support::Sentences& sentences,
               int threads = 1)
      : data(sentences.data()) {
    model.input({tt::any});
    model.add(tt::Embedding<double>(7, 4, {.name = "words", .mask_zero = true}));
    model.add(tt::MultiHeadAttention<double>(2, 2, options));
    model.add(tt::Dense<double>(3, {.activation = tt::Activation::softmax}));
    untrained = Doubles(model.predict(data));
    trainer.fit(data,
                {.batch_size = 4,
                 .shuffle = false,
                 .callbacks = {all, tt::FlightRecorder<double>({.directory = folder / "run"})},
                 .verbose = false,
                 .threads = threads});
  }

  support::ScratchFolder folder;
  tt::Dataset<double> data;
  tt::Model<double> model;
  tt::Trainer<double> trainer{model, tt::SparseCategoricalCrossentropy(), tt::Adam<double>()};
  tt::Collector<double> all = support::collector_of_all<double>();
  Doubles untrained;
};

TEST_CASE("first_difference finds where two runs with attention part") {
  const support::Sentences sentences(12);
  AttentionRun plain({}, sentences);
  const AttentionRun causal({.use_causal_mask = true}, sentences);
  CHECK(tt::first_difference(plain.all.store(), causal.all.store()).value().name ==
        "probe/multi_head_attention/attention_scores");

  support::Sentences retagged = sentences;
  retagged.tags[9][0] = (retagged.tags[9][0] + 1) % 3;
  AttentionRun other({}, retagged);
  const auto parted = tt::first_difference(plain.trainer, plain.data, plain.folder / "run",
                                           other.trainer, other.data, other.folder / "run");
  CHECK(parted.value().step == 2);
  CHECK(parted->name == "y_true");
  CHECK(parted->row_ids == std::vector<tt::Index>{9});
}

TEST_CASE("Attention drops scores only in training, and rewinds with the same ones") {
  const support::Sentences sentences(12);
  const AttentionRun plain({}, sentences);
  AttentionRun dropping({.dropout = 0.5}, sentences, 2);
  CHECK(dropping.untrained == plain.untrained);
  CHECK(tt::first_difference(plain.all.store(), dropping.all.store()).value().name ==
        "output/multi_head_attention");
  CHECK(support::unlike(tt::rewind(dropping.trainer, dropping.data, dropping.folder / "run", 2),
                        dropping.all.store()[2]) == "nothing");
}

}  // namespace sequences_together_test
