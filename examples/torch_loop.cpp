// A libtorch training loop, and the same loop with hooks. The lines marked + are all that it takes,
// and the weights come out bit for bit alike. It captures every layer, diagnoses a network whose
// units are dead, and names the layer in which a NaN begins during the backward pass.
#include <torch/torch.h>
#include <traintap/adapters/torch.hpp>
#include <traintap/callbacks/coverage.hpp>
#include <traintap/callbacks/nan_guard.hpp>
#include <traintap/callbacks/progress_bar.hpp>
#include <traintap/capture/collector.hpp>
#include <traintap/diagnosis/diagnosis.hpp>
#include <traintap/hooks/lambdas.hpp>

#include <iostream>
#include <string>

namespace tt = traintap;
namespace nn = torch::nn;

namespace {

constexpr int epochs = 3;
constexpr int batch_size = 32;

nn::Sequential make_net() {
  torch::manual_seed(7);
  return nn::Sequential(nn::Linear(6, 16), nn::ReLU(), nn::Dropout(0.1), nn::Linear(16, 2));
}

nn::Sequential train(nn::Sequential net, const torch::Tensor& inputs,
                     const torch::Tensor& targets) {
  torch::optim::Adam optimizer(net->parameters(), 0.01);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    for (const torch::Tensor& ids : torch::randperm(inputs.size(0)).split(batch_size)) {
      const torch::Tensor x = inputs.index({ids});
      const torch::Tensor y = targets.index({ids});
      const torch::Tensor y_pred = net->forward(x);
      const torch::Tensor loss = torch::mse_loss(y_pred, y);
      optimizer.zero_grad();
      loss.backward();
      optimizer.step();
    }
  }
  return net;
}

nn::Sequential train(nn::Sequential net, const torch::Tensor& inputs, const torch::Tensor& targets,
                     const tt::Callbacks<>& callbacks) {
  torch::optim::Adam optimizer(net->parameters(), 0.01);
  tt::TorchHooks hooks(*net, callbacks, {.epochs = epochs});  // +
  for (int epoch = 0; epoch < epochs; ++epoch) {
    hooks.begin_epoch({.rows = inputs.size(0)});  // +
    for (const torch::Tensor& ids : torch::randperm(inputs.size(0)).split(batch_size)) {
      const torch::Tensor x = inputs.index({ids});
      const torch::Tensor y = targets.index({ids});
      hooks.begin_batch({{"x", x}, {"y_true", y}}, ids);  // +
      const torch::Tensor y_pred = tt::tap(net, x);       // + in place of net->forward(x)
      const torch::Tensor loss = torch::mse_loss(y_pred, y);
      hooks.loss(loss.item<double>(), {{"y_pred", y_pred}});  // +
      optimizer.zero_grad();
      loss.backward();
      if (hooks.gradients()) optimizer.step();  // +
      hooks.end_batch();                        // +
    }
    hooks.end_epoch();  // +
  }
  hooks.finish();  // +
  return net;
}

torch::Tensor weight_bits(const nn::Sequential& net) {
  return nn::utils::parameters_to_vector(net->parameters()).detach().view(torch::kInt32);
}

bool captures_every_layer(const torch::Tensor& x, const torch::Tensor& y) {
  tt::Collector collector({.tensors = {"y_true", "output", "grad/output"}});
  tt::Coverage coverage;
  tt::Diagnosis diagnosis;
  const auto watched =
      train(make_net(), x, y, {collector, coverage, diagnosis, tt::NanGuard(), tt::ProgressBar()});
  const auto plain = train(make_net(), x, y);

  const tt::Store<>& store = collector.store();
  const bool identical = torch::equal(weight_bits(watched), weight_bits(plain));
  const bool captured = tt::Tensor<>(store.by_row("y_true", {.epoch = 0})) == tt::Tensor<>(y);
  std::cout << coverage << store[0] << diagnosis.report() << std::boolalpha
            << "the captured targets are the data's: " << captured
            << "\nthe weights are bit-identical without the hooks: " << identical << "\n\n";
  return identical && captured && coverage.ok() && diagnosis.report().ok() &&
         store.names().size() == 1 + 2 * watched->size();
}

bool diagnoses_dead_units(const torch::Tensor& x, const torch::Tensor& y) {
  auto bad_start = tt::on_train_begin(
      [](const auto& e) { e.set_weight("0/bias", tt::Tensor<>::full({16}, -10)); });
  tt::Diagnosis diagnosis({.verbose = false});
  train(make_net(), x, y, {bad_start, diagnosis});
  std::cout << "With a first bias of -10, " << diagnosis.report() << '\n';
  return diagnosis.report().has("dead units");
}

// The branch that `where` leaves out still takes part in the backward pass, where it gives 0 * NaN.
bool names_backward_nan(const torch::Tensor& x, const torch::Tensor& y) {
  const auto root = [](const torch::Tensor& h) { return torch::where(h > 0, h.sqrt(), 0); };
  const nn::Sequential net({{"first", nn::Linear(6, 16)},
                            {"second", nn::Linear(16, 16)},
                            {"root", nn::Functional(root)},
                            {"last", nn::Linear(16, 2)}});
  try {
    train(net, x, y, {tt::NanGuard()});
  } catch (const tt::Error& error) {
    std::cout << error.what() << '\n';
    return error.message().find("backward pass of layer \"root\"") != std::string::npos;
  }
  return false;
}

}  // namespace

int main() {
  torch::manual_seed(1);
  const torch::Tensor x = torch::randn({500, 6});
  const torch::Tensor y = x.mm(torch::randn({6, 2}));
  const bool captured = captures_every_layer(x, y);
  const bool diagnosed = diagnoses_dead_units(x, y);
  const bool named = names_backward_nan(x, y);
  return captured && diagnosed && named ? 0 : 1;
}
