#pragma once

#include "traintap/capture/store.hpp"

#include <algorithm>
#include <utility>

#include "traintap/detail/capture/archive.hpp"
#include "traintap/detail/capture/directory.hpp"
#include "traintap/detail/capture/directory_writer.hpp"
#include "traintap/detail/capture/merge_ranks.hpp"
#include "traintap/detail/capture/query.hpp"
#include "traintap/detail/capture/rank_directories.hpp"
#include "traintap/detail/support/message.hpp"

namespace traintap {

template <class T>
Store<T>::Store() : archive_(std::in_place, Index{sizeof(T)}) {}

template <class T>
Store<T>::Store(detail::Archive&& archive) : archive_(std::in_place, std::move(archive)) {}

template <class T>
Store<T>::Store(const Store&) = default;
template <class T>
Store<T>& Store<T>::operator=(const Store&) = default;
template <class T>
Store<T>::Store(Store&&) noexcept = default;
template <class T>
Store<T>& Store<T>::operator=(Store&&) noexcept = default;
template <class T>
Store<T>::~Store() = default;

template <class T>
Store<T> Store<T>::load(const std::filesystem::path& directory) {
  std::vector<Store> parts;
  for (const std::filesystem::path& part : detail::parts_of(directory)) {
    parts.push_back(Store(detail::load_directory(part, sizeof(T))));
    detail::require_same_run(directory, *parts.front().archive_, *parts.back().archive_);
  }
  return parts.empty() ? Store(detail::load_directory(directory, sizeof(T))) : merge(parts);
}

template <class T>
void Store<T>::save(const std::filesystem::path& directory) const {
  detail::save_directory<T>(*archive_, directory);
}

template <class T>
Store<T> Store<T>::merge(const std::vector<Store>& parts) {
  std::vector<const detail::Archive*> archives;
  archives.reserve(parts.size());
  for (const Store& part : parts) archives.push_back(&*part.archive_);
  return Store(detail::merge<T>(archives));
}

template <class T>
Index Store<T>::size() const {
  return archive_->size();
}

template <class T>
Index Store<T>::dropped() const {
  return archive_->dropped.count;
}

template <class T>
Index Store<T>::bytes() const {
  return archive_->tables.memory_with({});
}

template <class T>
State Store<T>::setup() const {
  return archive_->run.setup;
}

template <class T>
History Store<T>::history() const {
  return archive_->run.history;
}

template <class T>
Snapshot<T> Store<T>::operator[](Count position) const {
  return snapshot(position, {"*"});
}

template <class T>
Snapshot<T> Store<T>::snapshot(Count position, const std::vector<std::string>& names) const {
  if (position < 0 || position >= size()) {
    detail::fail("Store: there is no batch ", Index{position}, ", as the store holds ", size(),
                 ".");
  }
  const detail::Record record = archive_->record(position);
  return {archive_->info(position, record),
          archive_->template contents<T>(position, record, names)};
}

template <class T>
std::vector<Index> Store<T>::select(const Filter& filter) const {
  detail::require_none_dropped(*archive_, filter, "Store::select");
  std::vector<Index> positions;
  archive_->scan(filter, [&](Index at, const auto&, const auto&) { positions.push_back(at); });
  return positions;
}

template <class T>
std::vector<Index> Store<T>::select_row(Count id, const Filter& filter) const {
  detail::require_none_dropped(*archive_, filter, "Store::select_row");
  std::vector<Index> positions;
  detail::BlockReader reader(archive_->tables, detail::id_table);
  archive_->scan(filter, [&](Index at, const detail::Record& record, const auto&) {
    const Index* ids = reader.items(record.first_id, record.rows);
    if (std::find(ids, ids + record.rows, Index{id}) != ids + record.rows) positions.push_back(at);
  });
  return positions;
}

template <class T>
std::vector<std::string> Store<T>::names(const Filter& filter) const {
  return detail::names_in(*archive_, filter);
}

template <class T>
void Store<T>::read_row_ids(const Filter& filter, const detail::AllocateResult<Index>& out) const {
  detail::require_none_dropped(*archive_, filter, "Store::row_ids");
  std::vector<Index> ids;
  archive_->scan(filter, [&](Index, const detail::Record& record, const auto&) {
    archive_->append_row_ids(record, ids);
  });
  std::copy(ids.begin(), ids.end(), out(Shape{std::ssize(ids)}));
}

template <class T>
void Store<T>::read_concat(std::string_view name, const Filter& filter, const Allocate& out) const {
  detail::Query<T>(*archive_, "Store::concat", name, filter).join(/*new_axis=*/false, out);
}

template <class T>
void Store<T>::read_stack(std::string_view name, const Filter& filter, const Allocate& out) const {
  detail::Query<T>(*archive_, "Store::stack", name, filter).join(/*new_axis=*/true, out);
}

template <class T>
void Store<T>::read_by_row(std::string_view name, const Filter& filter, const Allocate& out) const {
  detail::Query<T>(*archive_, "Store::by_row", name, filter).by_row(out);
}

template <class T>
void Store<T>::read_history(std::string_view name, Index id, const Filter& filter,
                            const Allocate& out) const {
  detail::Query<T>(*archive_, "Store::row_history", name, filter).row_history(id, out);
}

}  // namespace traintap
