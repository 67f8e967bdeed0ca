#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/capture/filter.hpp"
#include "traintap/core/batch.hpp"
#include "traintap/detail/capture/batch_info.hpp"
#include "traintap/detail/capture/checksum_index.hpp"
#include "traintap/detail/capture/dropped_batches.hpp"
#include "traintap/detail/capture/run_description.hpp"
#include "traintap/detail/capture/tables.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/support/index_math.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/name_matching.hpp"
#include "traintap/detail/support/tensor_access.hpp"

namespace traintap::detail {

/// All that a store holds, in memory or on disk, and how to read it. `Recorder` writes it.
///
/// Every read is checked, because another process can change a file while it is open here.
struct Archive {
  explicit Archive(Index scalar_size) : tables(scalar_size) {}

  Tables tables;
  ChecksumIndex checksums;
  std::vector<std::string> names;
  /// The number of the oldest record that is kept. Positions count from it.
  Index first = 0;
  DroppedBatches dropped;
  RunDescription run;
  /// Empty for an archive in memory.
  std::filesystem::path directory;
  /// That of the directory from which it was loaded, or empty.
  std::string loaded_id;

  Index size() const { return std::max<Index>(tables.end(record_table) - first, 0); }

  Record record(Index position) const {
    Record result;
    tables.read(record_table, first + position, 1, &result);
    check(result, tables.ends());
    return result;
  }

  BatchInfo info(Index position, const Record& record) const {
    BatchInfo result{static_cast<Phase>(record.phase), record.epoch, record.step, record.batch,
                     static_cast<Outcome>(record.outcome)};
    tables.read(loss_table, first + position, 1, &result.loss);
    return result;
  }

  std::vector<TensorSlot> slots(const Record& record) const {
    std::vector<TensorSlot> result(to_size(record.slots));
    tables.read(slot_table, record.first_slot, record.slots, result.data());
    Index start = 0;
    for (const TensorSlot& slot : result) {
      if (slot.name < 0 || slot.name >= std::ssize(names)) {
        throw_damaged("tensors.npy", "has no name");
      }
      if (!slot.is_valid() || slot.start != start)
        throw_damaged("tensors.npy", "has a wrong shape");
      start = slot.stop;
    }
    check_values(record, result);
    return result;
  }

  const std::string& name_of(const TensorSlot& slot) const { return names[to_size(slot.name)]; }

  /// Calls `action(position, record, slots)` for each batch that passes the filter, oldest first.
  template <class Action>
  void scan(const Filter& filter, Action action) const {
    constexpr Index block = 512;
    const Extents ends = tables.ends();
    std::vector<Record> records;
    std::vector<TensorSlot> layout;
    Index layout_at = -1;
    for (Index position = 0, count = size(); position < count;) {
      records.resize(to_size(std::min(block, count - position)));
      tables.read(record_table, first + position, std::ssize(records), records.data());
      for (const Record& record : records) {
        check(record, ends);
        if (record.passes(filter)) {
          if (record.first_slot != layout_at || record.slots != std::ssize(layout)) {
            layout = slots(record);
            layout_at = record.first_slot;
          }
          check_values(record, layout);
          action(position, record, layout);
        }
        ++position;
      }
    }
  }

  /// A batch with the tensors that `patterns` select.
  template <class T>
  Batch<T> contents(Index position, const Record& record,
                    const std::vector<std::string>& patterns) const {
    Batch<T> result;
    tables.read(id_table, record.first_id, record.rows,
                overwrite(result.row_ids, Shape{record.rows}));
    const std::vector<TensorSlot> layout = slots(record);
    for (const TensorSlot& slot : layout) {
      if (!any_matches(patterns, name_of(slot))) continue;
      result.fields.push_back({name_of(slot)});
      read_values(position, record, slot, &slot - layout.data(),
                  overwrite(result.fields.back().values, slot.shape()));
    }
    return result;
  }

  void append_row_ids(const Record& record, std::vector<Index>& ids) const {
    ids.resize(ids.size() + to_size(record.rows));
    tables.read(id_table, record.first_id, record.rows, &*(ids.end() - record.rows));
  }

  /// Reads the tensor of `slot`, which is at `place` among the batch's slots.
  void read_values(Index position, const Record& record, const TensorSlot& slot, Index place,
                   void* out) const {
    tables.read(value_table, record.first_value + slot.start, slot.stop - slot.start, out);
    if (checksums.empty()) return;
    Index stored = 0;
    tables.read(checksum_table, checksums.first_of(position, record) + 1 + place, 1, &stored);
    if (stored != tensor_checksum(slot, out)) {
      throw_damaged("values.npy", "does not match its entry in checksums.npy");
    }
  }

  Index tensor_checksum(const TensorSlot& slot, const void* values) const {
    const Index bytes = (slot.stop - slot.start) * tables.item_size(value_table);
    return static_cast<Index>(digest(static_cast<const char*>(values), bytes));
  }

  /// Throws for a damaged table. `fault` is the text that follows "a row of it" in the message.
  [[noreturn, gnu::cold]] void throw_damaged(std::string_view file, std::string_view fault) const {
    fail("Store: ", directory / file,
         " is damaged, or does not belong with the files beside it: ", "a row of it ", fault,
         ". Restore the directory from a copy, or capture again.");
  }

 private:
  static bool fits(Index start, Index count, Index end) {
    return start >= 0 && count >= 0 && start <= end && count <= end - start;
  }

  void check(const Record& record, const Extents& ends) const {
    if (!fits(record.phase, 1, phase_count) || !fits(record.outcome, 1, 3) || record.rows < 1) {
      throw_damaged("batches.npy", "has an unknown phase or outcome, or no rows");
    }
    if (!fits(record.first_id, record.rows, ends[id_table])) {
      throw_damaged("batches.npy", "points outside row_ids.npy");
    }
    if (!fits(record.first_slot, record.slots, ends[slot_table])) {
      throw_damaged("batches.npy", "points outside tensors.npy");
    }
  }

  void check_values(const Record& record, const std::vector<TensorSlot>& layout) const {
    const Index count = value_count(layout);
    if (!fits(record.first_value, count, tables.end(value_table))) {
      throw_damaged("batches.npy", "points outside values.npy");
    }
  }
};

}  // namespace traintap::detail
