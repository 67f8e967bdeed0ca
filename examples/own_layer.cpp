// Writes a layer with weights, checks its gradient, and saves and loads a model that uses it.
#include <iostream>
#include <traintap/traintap.hpp>

namespace tt = traintap;

/// The squared distances from each row to some learned centres.
class Distances : public tt::Layer<> {
 public:
  explicit Distances(tt::Index count) : Layer("distances"), count_(count) {}

  tt::Shape build(Build& build) override {
    if (build.input_shape().rank() != 1) build.fail("it needs flat rows. Add a Flatten.");
    centres_ = build.add_weight("centres", {count_, build.features()}, {tt::RandomNormal()});
    return {count_};
  }

  tt::Var<> call(const Call& call) const override {
    const tt::Var<> x = tt::reshape(call.input(), {call.rows(), 1, -1});
    return tt::sum(tt::square(x - call.weight(centres_)), -1);
  }

  void save_config(tt::State& config) const override { config.set("count", count_); }

 private:
  tt::Index count_;
  const tt::Weight<>* centres_ = nullptr;
};

int main() {
  const tt::Tensor<> x({2, 3}, {1, 0, 0, 0, 2, 0});
  const tt::Report report = tt::check_gradient(Distances(4), x);
  std::cout << "the gradient is " << (report.ok() ? "right" : "WRONG") << '\n';

  tt::Model model({.seed = 7});
  model.input({3});
  model.add(Distances(4));
  model.add(tt::Lambda([](auto distance) { return tt::exp(-distance); }, {.name = "bell"}));
  std::cout << model.summary();

  tt::register_layer("distances",
                     [](const tt::State& config) { return Distances(config.integer("count")); });
  tt::register_layer("bell", [](const tt::State&) {
    return tt::Lambda([](auto distance) { return tt::exp(-distance); });
  });
  model.save("model.safetensors");
  const tt::Model<> loaded = tt::load_model("model.safetensors");
  std::cout << tt::Tensor<>(loaded.predict(x)) << '\n';
  return report.ok() && loaded.predict(x) == model.predict(x) ? 0 : 1;
}
