#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traintap/detail/checkpoint/checkpoint_files.hpp"
#include "traintap/detail/checkpoint/growth_tracker.hpp"
#include "traintap/detail/checkpoint/run_settings.hpp"
#include "traintap/detail/checkpoint/setup.hpp"
#include "traintap/detail/checkpoint/trainer_file.hpp"
#include "traintap/detail/hooks/hook_driver.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/read_count.hpp"
#include "traintap/detail/support/saved_history.hpp"
#include "traintap/detail/train/epoch_batches.hpp"

namespace traintap::detail {

/// Saves a `fit` to its checkpoint and restores it from there. This class alone knows which entries
/// a checkpoint has; docs/design/formats.md lists them. Only rank 0 touches the files, but all
/// ranks must make the same calls.
template <class T>
class Checkpointer {
 public:
  /// The parts of a `fit` that have state.
  struct Run {
    TrainerState<T>& trainer;
    EpochBatches<T>& batches;
    MetricSums<T>& metrics;
    HookDriver<T>& hooks;
    Ranks& ranks;
  };

  Checkpointer(const FitOptions<T>& options, const Run& run)
      : options_(options),
        run_(run),
        first_epoch_(run.trainer.epoch),
        files_(options.checkpoint.path, run.trainer),
        growth_(run.trainer.model.weights()),
        settings_(run.trainer, options, run.ranks.rank() == 0) {}

  /// The epoch at which the run began, before any interruption.
  Index first_epoch() const { return first_epoch_; }

  /// Whether `checkpoint.every` asks for a checkpoint after the step just taken.
  bool is_due() const {
    const Index every = options_.checkpoint.every;
    return every > 0 && run_.trainer.step % every == 0;
  }

  /// Call this with each validation batch.
  void note_validation(const Batch<T>& batch) { settings_.note_validation(batch); }

  /// Does nothing unless the options ask for checkpoints.
  void save() {
    if (options_.checkpoint.path.empty() || options_.checkpoint.read_only) return;
    const State own = own_part();
    const bool writes = run_.ranks.rank() == 0;
    const std::vector<State> parts = run_.ranks.gather("a checkpoint", writes ? State{} : own);
    if (!writes) return;
    State state = save_trainer(run_.trainer, checkpoint_kind);
    state.set("first_epoch", first_epoch_);
    state.set("metric_sums", Tensor<double>(run_.metrics.pass_sums));
    if (!run_.metrics.pass_terms.sums.empty())
      state.set_part("added_losses", run_.metrics.pass_terms.saved());
    state.set_part("setup", setup());
    settings_.save(state);
    state.set_part("data", saved(run_.batches.position()));
    if (parts.size() > 1) state.set("ranks", parts.size());
    State additions;
    const auto add = [&](std::string_view prefix, const State& part, const std::string& name) {
      state.set_part(prefix, part.part("kept/" + name));
      additions.set_part(prefix, part.part("added/" + name));
    };
    add("history", own, "history");
    for (Index rank = 0; rank < std::ssize(parts); ++rank) {
      add(hooks_prefix(rank), rank == 0 ? own : parts[to_size(rank)], "hooks");
    }
    files_.write(std::move(state), additions);
  }

  /// Call this after the run's last `save`. It leaves the checkpoint as one file.
  void finish() { files_.close(); }

  /// Restores all but the hooks, or returns false if the run starts afresh. A checkpoint of another
  /// run, or one that another run is writing, is refused before any weight changes.
  bool restore() {
    if (!options_.checkpoint.read_only && options_.checkpoint.path.empty()) return false;
    const State own = run_.ranks.rank() == 0 ? open() : State{};
    loaded_ = run_.ranks.gather("the checkpoint to resume", own).front();
    if (loaded_.empty()) return false;
    with_path_in_errors(options_.checkpoint.path, [&] {
      check_same_run();
      run_.batches.seek(data_position(loaded_.part("data")), options_.checkpoint.compare_values);
      restore_metric_sums();
      run_.trainer.history = SavedHistory<double>::load(loaded_.part("history"));
      kernels_.emplace(
          kernels_to_go_on_with(loaded_, options_.checkpoint.path, run_.ranks.rank() == 0));
      restore_trainer(run_.trainer, loaded_);
      first_epoch_ = loaded_.integer("first_epoch");
      settings_.resume(loaded_);
    });
    return true;
  }

  /// After `restore`, fires the begin hooks again and gives the callbacks their state. True if the
  /// checkpoint was saved in the middle of an epoch.
  bool resume_hooks() {
    const State state = std::exchange(loaded_, {});
    const bool in_epoch =
        run_.hooks.resume(state.part(hooks_prefix(run_.ranks.rank())), run_.batches.size());
    // A repeated `on_epoch_begin` may have changed the learning rate a second time. Undo that.
    restore_trainer(run_.trainer, state);
    run_.trainer.epoch = run_.hooks.run().epoch;
    return in_epoch;
  }

 private:
  static std::string hooks_prefix(Index rank) {
    return rank == 0 ? "hooks" : str_cat("rank/", rank, "/hooks");
  }

  State setup() const { return describe_fit(run_.trainer, run_.batches.data(), options_); }

  /// Takes the lock, and returns the entries to resume from. Empty if the run starts afresh.
  State open() {
    if (options_.checkpoint.read_only) return files_.read();
    files_.lock();
    return options_.checkpoint.resume && !files_.is_absent() ? files_.read() : State{};
  }

  /// This rank's entries that may grow: "kept/..." for the file, and "added/..." for the journal.
  State own_part() {
    State kept;
    kept.set_part("hooks", run_.hooks.save_state());
    if (run_.ranks.rank() == 0) kept.set_part("history", history_.save(run_.trainer.history));
    State part;
    part.set_part("added", growth_.take_additions(kept));
    part.set_part("kept", kept);
    return part;
  }

  void check_same_run() const {
    const Index ranks = loaded_.contains("ranks") ? read_count(loaded_, "ranks") : 1;
    if (ranks != run_.ranks.ranks()) {
      fail("it holds the callbacks of ", ranks, ranks == 1 ? " rank" : " ranks",
           ", and this job has ", run_.ranks.ranks(), ". Resume with ", ranks,
           ", or take only its weights with load_weights.");
    }
    std::string lines;
    for (const auto& [name, now, before] : differences(setup(), loaded_.part("setup"))) {
      if (before) lines += str_cat("\n  ", name, " was ", *before, " and is now ", now);
    }
    if (!lines.empty()) {
      fail("it is from another run.", lines,
           "\nRepeat that run's settings, or take only its weights with load_weights.");
    }
    if (read_count(loaded_, "hooks/epoch") < read_count(loaded_, "first_epoch")) {
      fail("it is damaged: it ends before it begins.");
    }
  }

  void restore_metric_sums() {
    std::vector<double>& sums = run_.metrics.pass_sums;
    const Tensor<double> stored = loaded_.tensor<double>("metric_sums");
    if (stored.size() != std::ssize(sums)) fail("its metrics had other options than these.");
    sums.assign(stored.begin(), stored.end());
    run_.metrics.pass_terms.add_saved(loaded_.part("added_losses"));
  }

  static State saved(const PassProgress& pass) {
    State state;
    state.set("opened", pass.opened);
    state.set("epoch", pass.epoch);
    state.set("batches", pass.batches);
    state.set("ids", pass.ids);
    state.set("values", pass.values);
    return state;
  }

  static PassProgress pass_progress(const State& state) {
    return {state.integer("opened") != 0, read_count(state, "epoch"), read_count(state, "batches"),
            static_cast<std::uint64_t>(state.integer("ids")),
            static_cast<std::uint64_t>(state.integer("values"))};
  }

  static State saved(const DataPosition& position) {
    State state;
    state.set("epoch", position.epoch);
    state.set("served", position.served);
    state.set_part("pass", saved(position.pass));
    state.set_part("pass_before", saved(position.pass_before));
    return state;
  }

  static DataPosition data_position(const State& state) {
    return {read_count(state, "epoch"), read_count(state, "served"),
            pass_progress(state.part("pass")), pass_progress(state.part("pass_before"))};
  }

  const FitOptions<T>& options_;
  Run run_;
  Index first_epoch_;
  CheckpointFiles<T> files_;
  GrowthTracker<T> growth_;
  RunSettings<T> settings_;
  SavedHistory<double> history_;
  /// The file's entries, from `restore` until `resume_hooks`.
  State loaded_;
  /// Keeps a resumed run on the kernels that it began with.
  std::optional<KernelSelection> kernels_;
};

}  // namespace traintap::detail
