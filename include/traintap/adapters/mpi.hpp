#pragma once

// Training on several processes. Link MPI::MPI_CXX.

#include <mpi.h>

#include <cstddef>
#include <span>

#include "traintap/core/communicator.hpp"

namespace traintap {

/// Trains on all the processes that `mpirun` started, with data parallelism. Every process, called
/// a rank, makes one `Mpi` and passes it to `fit` or `evaluate`.
///
/// ```cpp
/// #include <traintap/adapters/mpi.hpp>
///
/// int main(int argc, char** argv) {
///   tt::Mpi mpi(argc, argv);
///   trainer.fit(data, {.epochs = 10, .batch_size = 128, .communicator = mpi});
///   if (mpi.rank() == 0) model.save("model.safetensors");
/// }
/// ```
///
/// It starts and ends MPI, unless your program has already started it. Every rank runs the whole
/// program, so write files only on rank 0. `predict` is not divided among the ranks.
///
/// Give every rank the whole dataset. `batch_size` is that of the whole job: each rank reads the
/// same batch and keeps a shard of its rows, without padding. All ranks begin with rank 0's
/// weights, seed and optimizer state, and then hold the same bits.
///
/// A run equals that of one process up to rounding, except for whatever mixes the rows of a batch.
/// `BatchNormalization` uses the statistics of its shard, so it needs several rows on each rank. A
/// loss over pairs of rows, or one that returns a scalar, is computed for each shard and averaged
/// by rows.
///
/// Callbacks run on every rank, but a rank without rows in a batch receives none of that batch's
/// hooks.
///
/// - `size()`, `row_ids()`, `loss()` and tensors with rows cover this rank's shard.
/// - `whole_size()`, `logs()` and the `History` cover the whole job.
/// - Gradients are those of the whole batch's loss. Those of trainable weights are already summed
///   in `on_gradients`, and those of frozen weights are not listed or collected.
/// - If any rank stops the run or skips an update, all do.
/// - If callbacks set the learning rate, a weight or a gradient, all ranks take rank 0's values.
///
/// If one rank throws, the others throw an `Error` that quotes it, and the communicator can be used
/// again. It is an error on all ranks if their models, options of `fit` or row ids differ, or if
/// their weights drift apart. Loss functions, penalties and the rows' values are not compared.
///
/// Only rank 0 writes and reads the checkpoint. Resume with the same number of ranks, or else take
/// only the weights with `load_weights`.
class Mpi final : public Communicator {
 public:
  /// All ranks of the job. The arguments are those of `main`, and are passed on to MPI.
  Mpi(int& argc, char**& argv);

  /// The ranks of one MPI communicator. It uses a duplicate of `ranks`, so its messages never mix
  /// with the program's own. Throws an `Error` for `MPI_COMM_NULL`, or if MPI has already ended.
  explicit Mpi(MPI_Comm ranks = MPI_COMM_WORLD);

  /// Waits for the other ranks. Any that is in a `fit` or begins one gets an error.
  ~Mpi() override;

  /// This process's number, from 0.
  Index rank() const override { return rank_; }
  Index ranks() const override { return ranks_; }
  /// Replaces each value by its sum over the ranks. If this or another exchange fails, MPI ends the
  /// whole job.
  void sum(std::span<float> values) override;
  void sum(std::span<double> values) override;
  void gather(std::span<const std::byte> own, std::span<std::byte> all) override;
  void broadcast(std::span<std::byte> bytes, Index from) override;

 private:
  Mpi(int* argc, char*** argv, MPI_Comm ranks);

  /// Whether this object started MPI, and so must end it.
  bool started_;
  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace traintap

// This adapter needs another library, so it is header-only with traintap::compiled too.
#include "traintap/detail/impl/adapters/mpi-inl.hpp"
