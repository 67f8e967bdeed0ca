// A run that goes on from its last checkpoint. With the argument "crash" it dies at step 130.
#include <traintap/traintap.hpp>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "support/digits.hpp"

namespace tt = traintap;

int main(int argc, char** argv) {
  const bool crashes = argc > 1 && std::string_view(argv[1]) == "crash";
  auto crash = tt::on_batch_end([&](const auto& e) {
    if (crashes && e.step() == 130) std::_Exit(1);  // as sudden as a kill: no destructor runs
  });
  auto announce = tt::on_train_begin(
      [](const auto& e) { std::cout << "starting at step " << e.step() << std::endl; });

  const tt::Dataset<> data = digits::read();
  tt::Model model = digits::make_model();
  tt::Trainer trainer(model, tt::SparseCategoricalCrossentropy(), tt::Adam());
  trainer.fit(data, {.epochs = 5,
                     .callbacks = {announce, crash},
                     .verbose = false,
                     .checkpoint = {.path = "run.safetensors", .every = 25, .resume = true}});

  tt::Model unbroken = digits::make_model();
  tt::Trainer(unbroken, tt::SparseCategoricalCrossentropy(), tt::Adam())
      .fit(data, {.epochs = 5, .verbose = false});
  const bool same = model.weight("hidden/kernel") == unbroken.weight("hidden/kernel");
  std::cout << "the weights " << (same ? "equal" : "DIFFER FROM") << " an unbroken run's\n";
  return same ? 0 : 1;
}
