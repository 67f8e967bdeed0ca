#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "traintap/core/error.hpp"
#include "traintap/detail/capture/archive.hpp"
#include "traintap/detail/capture/checksums.hpp"
#include "traintap/detail/capture/file_column.hpp"
#include "traintap/detail/capture/manifest.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/formats/scalar_names.hpp"

namespace traintap::detail {

/// The name and row type of the file that holds `table`.
inline ColumnFormat format_of(Table table, Index scalar_size) {
  const ElementType real = scalar_size == 4 ? ElementType::of<float>() : ElementType::of<double>();
  const std::array<ColumnFormat, all_tables.size()> formats{{
      {"values.npy", real},
      {"row_ids.npy", ElementType::of<Index>()},
      {"tensors.npy", ElementType::of<std::int32_t>(), {sizeof(TensorSlot) / sizeof(std::int32_t)}},
      {"losses.npy", ElementType::of<double>()},
      {"checksums.npy", ElementType::of<Index>()},
      {"batches.npy", ElementType::of<Index>(), {sizeof(Record) / sizeof(Index)}},
  }};
  return formats[table];
}

/// What the manifest calls a scalar of that many bytes.
inline std::string_view scalar_name(Index scalar_size) {
  return scalar_size == sizeof(float) ? numpy_scalar_name<float>() : numpy_scalar_name<double>();
}

/// An archive over the files of `directory`, each opened by `open`. The order is the reverse of the
/// writer's, so that the files hold all that the records point at, whatever it adds meanwhile.
template <class Open>
Archive open_columns(const std::filesystem::path& directory, Index scalar_size, bool has_checksums,
                     Open open) {
  Archive archive(scalar_size);
  archive.directory = directory;
  std::for_each(all_tables.rbegin(), all_tables.rend(), [&](Table table) {
    if (table == checksum_table && !has_checksums) return;
    archive.tables.replace(table, open(directory, format_of(table, scalar_size)));
  });
  return archive;
}

/// Appends the checksums of a batch that was written without them. `own` is the batch's own.
[[gnu::cold]] inline void append_checksums(Archive& archive, const Record& record,
                                           const std::vector<TensorSlot>& slots, Index own) {
  archive.tables.append(checksum_table, &own, 1);
  std::string values;
  for (const TensorSlot& slot : slots) {
    const Index count = slot.stop - slot.start;
    values.resize(to_size(count * archive.tables.item_size(value_table)));
    archive.tables.read(value_table, record.first_value + slot.start, count, values.data());
    const Index checksum = archive.tensor_checksum(slot, values.data());
    archive.tables.append(checksum_table, &checksum, 1);
  }
}

/// What `verify` does with the checksum that it computes for each batch.
enum class Checksums : std::uint8_t { ignore, compare, append };

/// Checks that each batch lies right after the one before it, inside the files. It also indexes the
/// checksums, and ends their table with those of the last batch.
[[gnu::cold]] inline void verify(Archive& archive, Checksums checksums) {
  if (archive.tables.end(loss_table) < archive.size()) {
    archive.throw_damaged("batches.npy", "points outside losses.npy");
  }
  BatchChecksums computed(archive.tables);
  BlockReader stored(archive.tables, checksum_table);
  Index ids = 0;
  Index values = 0;
  Index entries = 0;
  archive.scan({}, [&](Index position, const Record& record, const std::vector<TensorSlot>& slots) {
    if (record.first_id != ids || record.first_value != values) {
      archive.throw_damaged("batches.npy", "does not begin where the one before it ends");
    }
    ids += record.rows;
    values += value_count(slots);
    if (checksums == Checksums::ignore) return;
    const Index checksum = computed.of(position, record, slots);
    const Index first = std::exchange(entries, entries + 1 + record.slots);
    archive.checksums.add(position, record, first);
    if (checksums == Checksums::append) return append_checksums(archive, record, slots, checksum);
    if (entries > archive.tables.end(checksum_table)) {
      archive.throw_damaged("batches.npy", "points outside checksums.npy");
    }
    if (checksum != *stored.items(first, 1)) {
      archive.throw_damaged(
          "checksums.npy",
          "does not match its batch in batches.npy, tensors.npy, row_ids.npy and losses.npy");
    }
  });
  archive.tables.column(checksum_table).rewind(entries * Index{sizeof(Index)});
}

/// The header of checksums.npy is written after that of batches.npy and read before it. So it may
/// count too few entries, but it counts too many only if batches were lost.
[[gnu::cold]] inline void verify_with_checksums(Archive& archive) {
  const Index confirmed = archive.tables.end(checksum_table);
  const ColumnFormat format = format_of(checksum_table, archive.tables.item_size(value_table));
  archive.tables.replace(
      checksum_table,
      FileColumn::open_whole(new_shared<File>(archive.directory / format.file), format));
  verify(archive, Checksums::compare);
  if (archive.tables.end(checksum_table) < confirmed) {
    archive.throw_damaged("batches.npy", "is missing, as checksums.npy counts more batches");
  }
}

/// Opens the files that `manifest` describes, and checks that they agree.
inline Archive open_capture(const std::filesystem::path& directory, const Manifest& manifest,
                            Index scalar_size) {
  if (manifest.scalar != scalar_name(scalar_size)) {
    fail_file("read", directory, "it holds ", manifest.scalar, " values, not ",
              scalar_name(scalar_size),
              ". Load float32 with Store<float> and float64 with Store<double>.");
  }
  Archive archive = open_columns(directory, scalar_size, manifest.has_checksums, FileColumn::open);
  // Read again, for the names that a writer added while the columns were being opened.
  archive.names = Manifest::read(directory).names;
  archive.dropped = manifest.dropped;
  archive.run = manifest.run;
  if (manifest.has_checksums) {
    verify_with_checksums(archive);
  } else {
    verify(archive, Checksums::ignore);
  }
  return archive;
}

inline bool holds_capture(const std::filesystem::path& directory) {
  std::error_code ignored;
  return std::filesystem::exists(directory / Manifest::file, ignored);
}

/// Opens a capture directory for reading. A writer empties the manifest's id before it replaces any
/// other file, so files that were opened between two readings of the same id belong together.
inline Archive load_directory(const std::filesystem::path& directory, Index scalar_size) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Manifest manifest = Manifest::read(directory);
    if (manifest.id.empty()) break;
    const auto is_current = [&] {
      return holds_capture(directory) && Manifest::read(directory).id == manifest.id;
    };
    try {
      Archive archive = open_capture(directory, manifest, scalar_size);
      archive.loaded_id = manifest.id;
      if (is_current()) return archive;
    } catch (const Error&) {
      // A writer that resumes keeps the id but lowers the counts, so one failure proves nothing.
      if (attempt > 0 && is_current()) throw;
    }
    if (!holds_capture(directory)) break;
  }
  fail_file("read", directory, "a collector is replacing this capture, so try again. If that ",
            "collector was killed, capture again with {.overwrite = true}.");
}

}  // namespace traintap::detail
