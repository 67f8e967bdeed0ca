#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "traintap/detail/capture/archive.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/support/index_math.hpp"

// The checksum of a batch covers all of it but its values. A query reads only some of those, so
// each tensor has a checksum of its own. An archive in memory has no checksums.
namespace traintap::detail {

inline std::uint64_t slots_digest(const std::vector<TensorSlot>& slots) {
  return digest(slots.data(), std::ssize(slots));
}

/// `slots` is the `slots_digest` of the batch, and `loss` the bits of its loss.
inline Index batch_checksum(const Record& record, std::uint64_t slots, Index loss,
                            const Index* row_ids) {
  const std::uint64_t head = digest(&loss, 1, digest(&record, 1, slots));
  return static_cast<Index>(digest(row_ids, record.rows, head));
}

/// Reads a table of 8-byte items from front to back, with one system call for many items.
class BlockReader {
 public:
  BlockReader(const Tables& tables, Table table) : tables_(tables), table_(table) {}

  /// The items must exist, and `first` must never decrease. The result lasts until the next call.
  const Index* items(Index first, Index count) {
    constexpr Index block = 4096;
    if (first + count > start_ + std::ssize(items_)) {
      start_ = first;
      items_.resize(to_size(std::min(std::max(count, block), tables_.end(table_) - first)));
      tables_.read(table_, first, std::ssize(items_), items_.data());
    }
    return items_.data() + (first - start_);
  }

 private:
  const Tables& tables_;
  Table table_;
  Index start_ = 0;
  std::vector<Index> items_;
};

/// Computes the checksums of an archive's batches, which must be given in order.
class BatchChecksums {
 public:
  explicit BatchChecksums(const Tables& tables)
      : losses_(tables, loss_table), ids_(tables, id_table) {}

  Index of(Index position, const Record& record, const std::vector<TensorSlot>& slots) {
    if (record.first_slot != first_slot_ || record.slots != slot_count_) {
      first_slot_ = record.first_slot;
      slot_count_ = record.slots;
      slots_ = slots_digest(slots);
    }
    return batch_checksum(record, slots_, *losses_.items(position, 1),
                          ids_.items(record.first_id, record.rows));
  }

 private:
  BlockReader losses_;
  BlockReader ids_;
  /// The latest slots and their digest, which consecutive batches mostly have in common.
  Index first_slot_ = -1;
  Index slot_count_ = 0;
  std::uint64_t slots_ = 0;
};

}  // namespace traintap::detail
