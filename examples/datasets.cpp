// Makes datasets from arrays and from a generator, transforms them, and prints their batches.
#include <traintap/traintap.hpp>

#include <iostream>
#include <vector>

namespace tt = traintap;

namespace {

void show(const char* title, const tt::Dataset<>& data) {
  std::cout << title << '\n';
  for (const tt::Batch<>& batch : data.batches({.batch_size = 4})) {
    std::cout << "  ids " << batch.row_ids << ", y_true " << batch["y_true"] << '\n';
  }
}

}  // namespace

int main() {
  const std::vector<float> ages{31, 45, 27};
  const std::vector<int> labels{0, 1, 0};
  const std::vector<tt::Index> customers{1001, 1002, 1007};
  show("arrays", tt::from_arrays({{"x", ages}, {"y_true", labels}}, {.row_ids = customers}));

  const tt::Dataset<> squares = tt::from_generator([] {
    return [next = 0](tt::Batch<>& chunk) mutable {
      if (next == 6) return false;
      chunk.set("x", std::vector{next});
      chunk.set("y_true", std::vector{next * next});
      ++next;
      return true;
    };
  });
  show("a generator", squares);

  const auto is_large = [](const tt::Batch<>& rows, tt::Index i) { return rows["y_true"][i] > 5; };
  show("filtered", squares.filter(is_large));
  show("windows", squares.window(2, {.horizon = 1}));
}
