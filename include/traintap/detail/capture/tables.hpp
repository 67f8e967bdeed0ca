#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "traintap/detail/capture/memory_column.hpp"
#include "traintap/detail/capture/record.hpp"
#include "traintap/detail/support/owners.hpp"

namespace traintap::detail {

/// A capture's columns. A batch exists once its record does, so the records follow
/// what they point at.
enum Table : std::uint8_t {
  value_table,
  id_table,
  slot_table,
  loss_table,
  checksum_table,
  record_table
};
/// The order in which the counts are published. The count of checksums comes last, and confirms the
/// count of records.
inline constexpr std::array all_tables{value_table, id_table,     slot_table,
                                       loss_table,  record_table, checksum_table};

/// A count of items for each table.
using Extents = std::array<Index, all_tables.size()>;

/// The columns of a capture, counted in items rather than bytes. A copy is independent.
class Tables {
 public:
  explicit Tables(Index scalar_size) : scalar_size_(scalar_size) {
    for (auto& column : columns_) column = make_as<Column, MemoryColumn>();
  }
  Tables(const Tables& other) : scalar_size_(other.scalar_size_) {
    for (const Table table : all_tables) columns_[table] = other.columns_[table]->copy();
  }
  Tables& operator=(Tables other) noexcept {
    scalar_size_ = other.scalar_size_;
    columns_.swap(other.columns_);
    return *this;
  }
  /// Leaves `other` empty and usable.
  Tables(Tables&& other) noexcept : Tables(other.scalar_size_) { columns_.swap(other.columns_); }
  ~Tables() = default;

  Index item_size(Table table) const {
    const Extents sizes{scalar_size_,   sizeof(Index), sizeof(TensorSlot),
                        sizeof(double), sizeof(Index), sizeof(Record)};
    return sizes[table];
  }

  Column& column(Table table) { return *columns_[table]; }
  void replace(Table table, std::unique_ptr<Column> column) { columns_[table] = std::move(column); }

  Index end(Table table) const { return columns_[table]->end() / item_size(table); }
  Extents ends() const {
    Extents result{};
    for (const Table table : all_tables) result[table] = end(table);
    return result;
  }

  void read(Table table, Index first, Index count, void* out) const {
    columns_[table]->read(first * item_size(table), count * item_size(table), out);
  }
  void append(Table table, const void* items, Index count) {
    columns_[table]->append(items, count * item_size(table));
  }

  Index memory_with(const Extents& more) const {
    Index sum = 0;
    for (const Table t : all_tables) sum += columns_[t]->memory_with(more[t] * item_size(t));
    return sum;
  }
  void reserve(const Extents& more) {
    for (const Table t : all_tables) columns_[t]->reserve(more[t] * item_size(t));
  }
  void rewind(const Extents& ends) noexcept {
    for (const Table t : all_tables) columns_[t]->rewind(ends[t] * item_size(t));
  }
  void release_before(const Extents& firsts) {
    for (const Table t : all_tables) columns_[t]->release_before(firsts[t] * item_size(t));
  }

  /// Frees all memory. The next item still gets the number that it would have had.
  void release_all() {
    for (auto& column : columns_) column = make_as<Column, MemoryColumn>(column->end());
  }

 private:
  Index scalar_size_;
  std::array<std::unique_ptr<Column>, all_tables.size()> columns_;
};

}  // namespace traintap::detail
