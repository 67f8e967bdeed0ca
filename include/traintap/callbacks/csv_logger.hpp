#pragma once

#include <filesystem>
#include <string_view>

#include "traintap/detail/support/boxed.hpp"
#include "traintap/hooks/callback.hpp"

namespace traintap {

/// How `CSVLogger` writes its file.
struct CSVLoggerOptions {
  /// The character between cells. It cannot be a quote or a line break.
  char separator = ',';
  /// Keeps the rows that the file already has. Otherwise each run starts the file afresh.
  bool append = false;
};

/// Writes each epoch's logs as a row of a CSV file, at full precision.
///
/// A key that first appears in a later epoch adds a column, and a key that an epoch lacks leaves
/// its cell empty. The first column is the epoch's number, so a key "epoch" gets the column
/// "logged_epoch". A key that a spreadsheet would take for a formula gets a leading apostrophe.
///
/// During a run it locks "<path>.traintap-lock", so a second logger on the same file is an error.
/// Among several ranks, only rank 0 writes.
template <class T = float>
class CSVLogger : public Callback<T> {
 public:
  /// The file is not touched until a run's first epoch begins.
  explicit CSVLogger(std::filesystem::path path, const CSVLoggerOptions& options = {});
  /// A copy writes to the same file.
  CSVLogger(const CSVLogger& other);
  CSVLogger& operator=(const CSVLogger& other);
  CSVLogger(CSVLogger&& other) noexcept;
  CSVLogger& operator=(CSVLogger&& other) noexcept;
  ~CSVLogger() override;

  /// Always false, as it reads no tensor.
  bool wants(std::string_view name) const override;

  /// Checks that the file can be written, and that no other `CSVLogger` is writing it.
  void on_train_begin(const TrainBegin<T>& e) override;
  /// In the first epoch, creates the file, and empties it unless `append` is set or the run is
  /// resumed.
  void on_epoch_begin(const EpochBegin<T>& e) override;
  /// Adds the epoch's row.
  void on_epoch_end(const EpochEnd<T>& e) override;
  /// Lets other loggers have the file. A run of no epochs writes it now, unless it failed.
  void on_train_end(const TrainEnd<T>& e) override;

  /// Saves the file's content.
  void save_state(State& state) override;
  /// Takes the file back to the checkpoint, so that a resumed run writes no epoch twice.
  void load_state(const State& state) override;
  /// Returns "CSVLogger". A subclass does not inherit this key.
  std::string state_key() const override { return detail::built_in_key(*this, "CSVLogger"); }

 private:
  struct Impl;

  detail::Boxed<Impl> impl_;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/callbacks/csv_logger-inl.hpp"
#endif
