#include <set>
#include <traintap/detail/formats/safetensors.hpp>
#include <traintap/detail/model_file/built_in_layers.hpp>

#include "support/any_model.hpp"
#include "support/keras_run.hpp"
#include "support/training.hpp"

namespace saving_test {

using support::all_weights;
using support::chain;
using support::ScratchFolder;
using Texts = std::vector<std::string>;

TEST_CASE("Random models of all built-in layers come back from save with identical predictions") {
  const ScratchFolder folder;
  std::set<std::string> types;
  for (int seed = 0; seed < 80; ++seed) {
    INFO("seed " << seed);
    const support::AnyModel any(seed);
    any.model.save(folder / "model");
    const tt::Model<> back = tt::load_model(folder / "model");
    REQUIRE(back.summary() == any.model.summary());
    REQUIRE(back.output_names() == any.model.output_names());
    REQUIRE(back.predict_all(any.inputs(3, 8)) == any.model.predict_all(any.inputs(3, 8)));

    const tt::State file = tt::detail::read_safetensors(folder / "model");
    for (const std::string& name : file.names()) {
      if (name.ends_with("/type")) types.insert(file.text(name));
    }
  }
  CHECK(types.size() == tt::detail::built_in_layer_types<float>().size());
}

TEST_CASE("A loaded model trains as the saved one does, and loads in the other scalar too") {
  const ScratchFolder folder;
  tt::Model<> model = support::small_model(5);
  model.add(tt::BatchNormalization({.momentum = 0.5, .name = "frozen"}));
  model.add(tt::Dense(2, {.kernel_regularizer = {.l1 = 0.1, .l2 = 0.2}}));
  model.set_trainable("frozen", false);
  model.weights().back()->set_trainable(false);
  model.save(folder / "model");

  tt::Model<> back = tt::load_model(folder / "model");
  CHECK(tt::Tensor<>(tt::load_model<double>(folder / "model").weight("out/kernel")) ==
        model.weight("out/kernel"));
  for (tt::Model<>* one : {&model, &back}) {
    tt::Trainer(*one, tt::MeanSquaredError(), tt::SGD())
        .fit(support::small_data(9), {.batch_size = 2, .verbose = false});
  }
  CHECK(all_weights(back) == all_weights(model));
  back.add(tt::Dense(1, {.name = "head"}));
  CHECK(back.output_names() == Texts{"head"});
}

struct Scale : tt::Layer<> {
  explicit Scale(double by) : Layer("scale"), factor(by) {}
  tt::Var<> call(const Call& call) const override { return call.input() * factor; }
  std::string settings() const override { return std::to_string(factor); }
  void save_config(tt::State& config) const override { config.set("factor", factor); }

  double factor;
};

TEST_CASE("A layer of the user's is saved once it is registered, as the error advises") {
  const ScratchFolder folder;
  const auto cube = [](const tt::State& /*config*/) {
    return tt::Lambda([](auto x) { return x * x * x; }, {.name = "cube"});
  };
  const tt::Model<> model = chain<float>({1}, Scale(2), cube({}));
  const auto save = [&] { model.save(folder / "model"); };
  CHECK_THAT(error_of(save), Says("layer \"scale\"", "register_layer(\"scale\"", "save_config"));
  tt::register_layer("scale", [](const tt::State& /*config*/) { return Scale(1); });
  CHECK_THAT(error_of(save), Says("register_layer(\"cube\""));
  tt::register_layer("cube", cube);
  CHECK_THAT(error_of(save), Says("layer \"scale\" would load with other settings"));
  CHECK_FALSE(std::filesystem::exists(folder / "model"));

  tt::register_layer("scale",
                     [](const tt::State& config) { return Scale(config.number("factor")); });
  save();
  CHECK(tt::load_model(folder / "model").predict(std::vector{1.5})(0, 0) == 27);
  CHECK_THAT(error_of([&] { tt::load_model<double>(folder / "model"); }),
             Says("unknown type \"scale\"", "register_layer"));
  CHECK_THAT(error_of([&] { tt::register_layer("Dense", cube); }), Says("built-in"));
}

TEST_CASE("A subclass of a built-in layer is not taken for that layer") {
  struct Negated : tt::Dense<> {
    using Dense::Dense;
    tt::Var<> call(const Call& call) const override { return -Dense::call(call); }
  };
  const ScratchFolder folder;
  tt::Model<> model;
  model.input({1});
  const tt::Node plain = model.add(tt::Dense(1));
  model.add(Negated(1, {.name = "mine"}));
  CHECK_THAT(error_of([&] { model.save(folder / "model"); }), Says("\"mine\" is not built in"));
  CHECK_THAT(error_of([&] { tt::export_onnx(model, folder / "model"); }),
             Says("\"mine\" is not built in", "set_outputs"));
  CHECK(std::filesystem::is_empty(folder / ""));
  model.set_outputs({plain});
  tt::export_onnx(model, folder / "model");
  CHECK(std::filesystem::exists(folder / "model"));
}

TEST_CASE("A damaged model file is refused before its sizes are believed") {
  const ScratchFolder folder;
  support::small_model().save(folder / "model");
  const tt::State saved = tt::detail::read_safetensors(folder / "model");
  const auto error_with = [&](const std::string& key, const auto& value) {
    tt::State file;
    for (const auto& entry : saved) {
      if (entry.first.ends_with("checksum")) continue;
      std::visit([&](const auto& old) { file.set(entry.first, old); }, entry.second);
    }
    file.set(key, value);
    tt::detail::write_safetensors(folder / "damaged", file);
    return error_of([&] { tt::load_model(folder / "damaged"); });
  };
  const tt::Index huge = tt::Index{1} << 40;
  CHECK_THAT(error_with("node/1/config/units", huge),
             Says("damaged\"", "\"hidden/kernel\" has shape (3, 4)"));
  CHECK_THAT(error_with("nodes", huge), Says("lacks some"));
  CHECK_THAT(error_with("node/1/sources", tt::Tensor<tt::Index>({1}, {1})), Says("node 1"));
  CHECK_THAT(error_with("node/1/config/activation", std::string("new")),
             Says("no activation \"new\""));
  CHECK_THAT(error_with("weight/spare/kernel", 1.0), Says("\"spare/kernel\""));
  CHECK_THAT(error_with("traintap.version", std::string("2")), Says("newer traintap"));

  support::small_model().save_weights(folder / "weights");
  CHECK_THAT(error_of([&] { tt::load_model(folder / "weights"); }),
             Says("no graph", "load_weights"));
}

TEST_CASE("load_weights warns of layers that had other settings") {
  const ScratchFolder folder;
  const auto relu = tt::Activation::relu;
  const tt::Model<> saved =
      chain<float>({2}, tt::Dense(2, {.activation = relu}), tt::Activate(relu));
  saved.save(folder / "model");
  saved.save_weights(folder / "weights");
  for (const char* name : {"model", "weights"}) {
    const support::Printed warnings(std::cerr);
    chain<float>({2}, tt::Dense(2, {.activation = relu}), tt::Activate(relu))
        .load_weights(folder / name);
    CHECK(warnings.str().empty());
    tt::Model<> linear = chain<float>({2}, tt::Dense(2));
    linear.set_weight("dense/bias", std::vector{1, 2});
    linear.load_weights(folder / name);
    CHECK(all_weights(linear) == all_weights(saved));
    CHECK_THAT(warnings.str(),
               Says("\"dense\" is dense (relu) in the file but dense (linear) in the model",
                    "\"activation\" is activation (relu) in the file but absent in the model"));
  }
}

TEST_CASE("load_weights warns of another Reshape target or Concatenate axis") {
  const auto model = [](const tt::Shape& target, int axis) {
    tt::Model<> made;
    made.input({6});
    made.add(tt::Dense(6));
    const tt::Node grid = made.add(tt::Reshape(target));
    made.add(tt::Concatenate({.axis = axis}), {grid, grid});
    return made;
  };
  const ScratchFolder folder;
  model({2, 3}, 1).save_weights(folder / "weights");
  const support::Printed warnings(std::cerr);
  model({2, 3}, 1).load_weights(folder / "weights");
  CHECK(warnings.str().empty());
  model({3, 2}, 2).load_weights(folder / "weights");
  CHECK_THAT(warnings.str(), Says("(target (2, 3)) in the file but reshape (target (3, 2))",
                                  "(axis 1) in the file but concatenate (axis 2)"));
}

TEST_CASE("A partial load takes what fits, and returns the rest") {
  const ScratchFolder folder;
  const tt::Model<> saved = support::small_model(1);
  saved.save(folder / "model");
  tt::Model<> tuned =
      chain<float>({3}, tt::Dense(4, {.activation = tt::Activation::tanh, .name = "hidden"}),
                   tt::Dense(5, {.use_bias = false, .name = "out"}));
  const tt::Tensor<> head = tuned.weight("out/kernel");
  const support::Printed warnings(std::cerr);
  const tt::SkippedWeights skipped = tuned.load_weights(folder / "model", {.partial = true});
  CHECK(skipped.in_model == Texts{"out/kernel"});
  CHECK(skipped.in_file == Texts{"out/kernel", "out/bias"});
  CHECK(tuned.weight("hidden/kernel") == saved.weight("hidden/kernel"));
  CHECK(tuned.weight("out/kernel") == head);
  CHECK(warnings.str().empty());

  chain<float>({3}, tt::Dense(1)).load_weights(folder / "model", {.partial = true});
  CHECK_THAT(warnings.str(), Says("none of its weights fits"));
}

}  // namespace saving_test
