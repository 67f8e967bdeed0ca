#pragma once

#include "traintap/callbacks/csv_logger.hpp"

#include <string>
#include <system_error>
#include <utility>

#include "traintap/detail/callbacks/log_table.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/writer_lock.hpp"

namespace traintap {

template <class T>
struct CSVLogger<T>::Impl {
  /// What the file holds, or nothing if there is none. It is an error if it cannot be written.
  std::string existing_text(bool wanted) const {
    std::error_code unreadable;  // then opening it says why
    if (!std::filesystem::exists(path, unreadable) && !unreadable) return {};
    const detail::File file(path, detail::File::Mode::update);
    return wanted ? file.read_at(0, file.size()) : "";
  }

  void lock_file() {
    if (lock.try_acquire(path)) return;
    detail::fail("CSVLogger: another CSVLogger, in this or another run, is writing \"",
                 detail::path_text(path),
                 "\". Wait until that run has ended, or give this one another path.");
  }

  void update_file() {
    if (!is_outdated) return;
    detail::replace_file(path, table.text());
    is_outdated = false;
  }

  std::filesystem::path path;
  CSVLoggerOptions options;
  /// The table is kept in memory too, because a new column means writing the file again.
  detail::LogTable<> table{options.separator};
  detail::WriterLock lock{};
  /// False on all ranks but 0.
  bool writes = true;
  /// Whether the file must be written anew to equal the table.
  bool is_outdated = false;
  /// A run that is resumed in the middle of an epoch begins that epoch before it loads its state.
  bool awaits_state = false;
};

template <class T>
CSVLogger<T>::CSVLogger(std::filesystem::path path, const CSVLoggerOptions& options)
    : impl_(std::in_place, Impl{std::move(path), options}) {
  if (std::string_view("\"\n\r").find(options.separator) != std::string_view::npos) {
    detail::fail("CSVLogger: the separator is a quote or a line break, so nothing could read the ",
                 "file. Use ',', ';' or a tab.");
  }
}

template <class T>
CSVLogger<T>::CSVLogger(const CSVLogger&) = default;
template <class T>
CSVLogger<T>& CSVLogger<T>::operator=(const CSVLogger&) = default;
template <class T>
CSVLogger<T>::CSVLogger(CSVLogger&&) noexcept = default;
template <class T>
CSVLogger<T>& CSVLogger<T>::operator=(CSVLogger&&) noexcept = default;
template <class T>
CSVLogger<T>::~CSVLogger() = default;

template <class T>
bool CSVLogger<T>::wants(std::string_view /*name*/) const {
  return false;
}

template <class T>
void CSVLogger<T>::on_train_begin(const TrainBegin<T>& e) {
  Impl& log = *impl_;
  log.writes = e.rank() == 0;
  log.is_outdated = false;
  if (!log.writes) return;
  log.lock_file();
  const std::string text = log.existing_text(log.options.append || e.resumed());
  if (!log.table.parse(text)) {
    detail::fail("CSVLogger: \"", detail::path_text(log.path),
                 "\" has a quote that is never closed, so rows ",
                 "cannot be appended to it. Close the quote, or choose another path.");
  }
  if (!e.resumed() && log.table.lacks_epochs()) {
    detail::warn("CSVLogger: \"", detail::path_text(log.path),
                 "\" has no column \"epoch\", so one is added. ",
                 "If the file has another separator than '", log.options.separator,
                 "', set the option separator to that.");
  }
  log.is_outdated = true;
  log.awaits_state = e.resumed();
}

template <class T>
void CSVLogger<T>::on_epoch_begin(const EpochBegin<T>& /*e*/) {
  if (!impl_->awaits_state) impl_->update_file();
}

template <class T>
void CSVLogger<T>::on_epoch_end(const EpochEnd<T>& e) {
  Impl& log = *impl_;
  if (!log.writes || e.logs().empty()) return;
  const std::size_t columns = log.table.columns();
  const std::string line = log.table.add_row(e.epoch(), e.logs());
  log.is_outdated = log.is_outdated || log.table.columns() > columns;
  if (log.is_outdated) return log.update_file();
  detail::File(log.path, detail::File::Mode::update).append(line);
}

template <class T>
void CSVLogger<T>::on_train_end(const TrainEnd<T>& e) {
  try {
    if (e.reason() != EndReason::failed) impl_->update_file();
  } catch (...) {
    impl_->lock.release();
    throw;
  }
  impl_->lock.release();
}

template <class T>
void CSVLogger<T>::save_state(State& state) {
  if (impl_->writes) impl_->table.save(state);
}

template <class T>
void CSVLogger<T>::load_state(const State& state) {
  impl_->table.load(state);
  impl_->is_outdated = impl_->writes;
  impl_->awaits_state = false;
}

}  // namespace traintap
