#pragma once

#include <traintap/traintap.hpp>

#include <filesystem>

// The run that wrote tests/compatibility/release_0_2_0/recording. It must stay as it is for those
// files to fit it. Its arithmetic is exact, so it gives the same bits on every machine.
namespace stored_recording {

struct Run {
  traintap::Model<double> model = make_model();
  traintap::Trainer<double> trainer{model, traintap::MeanSquaredError(),
                                    traintap::SGD<double>({.learning_rate = 0x1p-7})};
  traintap::Dataset<double> data{traintap::Tensor<double>::full({4, 16}, 1),
                                 traintap::Tensor<double>::full({4, 1}, 0)};

  /// The prediction starts at 16, and each step takes a quarter off it. Step 1 is skipped, step 2
  /// has a gradient of 0, and step 3 ends by setting the weights back.
  void fit(const std::filesystem::path& directory, bool store_batches) {
    auto steer = traintap::on_gradients<double>([](const auto& e) {
      if (e.step() == 1) e.skip_update();
      if (e.step() == 2) e.set_gradient("weight/line/kernel", kernel_of(0));
    });
    auto reset = traintap::on_batch_end<double>([](const auto& e) {
      if (e.step() == 3) e.set_weight("line/kernel", kernel_of(1));
    });
    traintap::FlightRecorder<double> recorder(
        {.directory = directory, .keyframe_every = 3, .store_batches = store_batches});
    trainer.fit(
        data,
        {.epochs = 3, .batch_size = 2, .callbacks = {steer, reset, recorder}, .verbose = false});
  }

  static traintap::Tensor<double> kernel_of(double value) {
    return traintap::Tensor<double>::full({16, 1}, value);
  }

  static traintap::Model<double> make_model() {
    traintap::Model<double> result({.seed = 1});
    result.input({16});
    result.add(traintap::Dense<double>(1, {.use_bias = false, .name = "line"}));
    result.set_weight("line/kernel", kernel_of(1));
    return result;
  }
};

}  // namespace stored_recording
