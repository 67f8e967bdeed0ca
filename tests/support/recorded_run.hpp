#pragma once

#include <traintap/traintap.hpp>

#include <cstring>
#include <filesystem>
#include <string>

#include "support/training.hpp"

namespace support {

/// `small_model` on 20 rows, which make 5 steps an epoch.
template <class T = float>
struct SmallRun {
  tt::Model<T> model;
  tt::Dataset<T> data = small_data<T>(20);
  tt::Trainer<T> trainer;

  explicit SmallRun(int seed = 1, const tt::AdamOptions& adam = {.learning_rate = 0.01},
                    tt::Loss<T> loss = tt::MeanSquaredError())
      : model(small_model<T>(seed)), trainer(model, std::move(loss), tt::Adam<T>(adam)) {}

  tt::History fit(tt::Index epochs, const tt::Callbacks<T>& callbacks,
                  const tt::CheckpointOptions& checkpoint = {}) {
    return trainer.fit(data, {.epochs = epochs,
                              .batch_size = 4,
                              .callbacks = callbacks,
                              .verbose = false,
                              .checkpoint = checkpoint});
  }

  tt::Snapshot<T> rewind(const std::filesystem::path& directory, tt::Index step) {
    return tt::rewind(trainer, data, directory, step);
  }
};

/// GCC 12 crashes on these options in a default member initializer.
template <class T = float>
tt::Collector<T> collector_of_all() {
  return tt::Collector<T>({.tensors = {"*"}});
}

template <class T>
bool same_bits(const tt::Tensor<T>& a, const tt::Tensor<T>& b) {
  return a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// What `rewound` lacks or has otherwise than `live`. It is "nothing" if they are the same.
template <class T>
std::string unlike(const tt::Snapshot<T>& rewound, const tt::Snapshot<T>& live) {
  if (rewound.step() != live.step() || rewound.epoch() != live.epoch() ||
      rewound.batch() != live.batch() || rewound.outcome() != live.outcome()) {
    return "position or outcome";
  }
  if (rewound.row_ids() != live.row_ids()) return "row ids";
  for (const std::string& name : live.names()) {
    if (!rewound.contains(name) || !same_bits(rewound[name], live[name])) return name;
  }
  return "nothing";
}

inline tt::Index bytes_in(const std::filesystem::path& directory) {
  tt::Index bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    bytes += static_cast<tt::Index>(entry.file_size());
  }
  return bytes;
}

}  // namespace support
