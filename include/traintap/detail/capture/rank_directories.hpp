#pragma once

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "traintap/detail/capture/directory_writer.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/support/sorted_order.hpp"

// A job of several ranks writes a capture directory for each, inside the one that was named.
namespace traintap::detail {

inline std::string part_name(Index rank, Index ranks) {
  return str_cat("rank-", rank, "-of-", ranks);
}

/// The 4 of "rank-1-of-4", or 0 for a name of any other form.
inline Index ranks_in(const std::string& name) {
  constexpr std::string_view start = "rank-";
  if (!name.starts_with(start)) return 0;
  const char* end = name.data() + name.size();
  Index rank = 0;
  Index ranks = 0;
  std::from_chars(name.data() + start.size(), end, rank);
  std::from_chars(name.data() + name.rfind('-') + 1, end, ranks);
  return name == part_name(rank, ranks) ? ranks : 0;
}

/// Calls `visit(ranks, path)` for each capture in `directory`, itself included, with the number of
/// ranks that wrote it. The captures of fewer ranks come first. `visit` may remove the capture.
template <class Visit>
void for_each_capture(const std::filesystem::path& directory, Visit visit) {
  std::vector<std::string> parts;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    std::string name = path_text(entry.path().filename());
    if (ranks_in(name) > 1 && holds_capture(entry.path())) parts.push_back(std::move(name));
  }
  const auto earlier = [&](std::size_t a, std::size_t b) {
    const Index more_ranks = ranks_in(parts[b]) - ranks_in(parts[a]);
    return more_ranks != 0 ? more_ranks > 0 : parts[a] < parts[b];
  };
  if (holds_capture(directory)) visit(Index{1}, directory);
  for (const std::size_t i : sorted_order(parts.size(), earlier)) {
    visit(ranks_in(parts[i]), directory / parts[i]);
  }
}

/// The ranks' directories in the order of the ranks, or none if one process wrote the capture.
[[gnu::cold]] inline std::vector<std::filesystem::path> parts_of(
    const std::filesystem::path& directory) {
  Index fewest = 0;
  Index ranks = 1;
  for_each_capture(directory, [&](Index writers, const std::filesystem::path& /*path*/) {
    if (fewest == 0) fewest = writers;
    ranks = writers;
  });
  if (ranks == 1) return {};
  if (fewest != ranks) {
    fail_file("read", directory, "it holds captures of ", fewest, " and of ", ranks,
              " ranks. Move one of them away.");
  }
  std::vector<std::filesystem::path> parts;
  for (Index rank = 0; rank < ranks; ++rank) {
    if (holds_capture(parts.emplace_back(directory / part_name(rank, ranks)))) continue;
    fail_file("read", directory, "its part ", part_name(rank, ranks), " is missing. Copy it from ",
              "that rank's machine, or load one part by its own path.");
  }
  return parts;
}

/// A part's id ends in that of the run which began it. Those of traintap 0.1.0 do not.
inline std::string new_part_id(const std::string& run_id) {
  return new_capture_id() + '@' + run_id;
}

/// Each rank replaces only its own part, so for a moment, or after a kill, some may be left over.
[[gnu::cold]] inline void require_same_run(const std::filesystem::path& directory,
                                           const Archive& first, const Archive& other) {
  const auto run_of = [](const Archive& part) {
    return part.loaded_id.substr(std::min(part.loaded_id.find('@'), part.loaded_id.size()));
  };
  if (run_of(first) == run_of(other)) return;
  fail_file(
      "read", directory, "its parts ", first.directory.filename(), " and ",
      other.directory.filename(), " are from different runs. If a run is replacing them, try ",
      "again. Otherwise load one part by its own path, or capture again with {.overwrite = true}.");
}

enum class OtherParts { check, remove };

/// Checks or removes the captures that a job with another number of ranks has left, since no rank
/// of this job would replace them. Without `overwrite`, one that has batches is an error.
[[gnu::cold]] inline void handle_other_parts(OtherParts action,
                                             const std::filesystem::path& directory, Index ranks,
                                             Index scalar_size, bool overwrite,
                                             std::string_view advice) {
  for_each_capture(directory, [&](Index writers, const std::filesystem::path& path) {
    if (writers == ranks) return;
    std::optional<DirectoryWriter> lock(std::in_place, path, scalar_size);
    if (!overwrite) lock->require_vacant(advice);
    if (action == OtherParts::check) return;
    lock->withdraw();
    const auto remove = [](const std::filesystem::path& file) {
      std::error_code error;
      std::filesystem::remove(file, error);
      if (error) fail_file("remove", file, error.message(), ".");
    };
    for (const Table table : all_tables) remove(path / format_of(table, scalar_size).file);
    remove(path / Manifest::file);
    if (writers == 1) return;
    remove(path / DirectoryWriter::lock_file);
    lock.reset();               // Windows may keep a removed file in its folder until it is closed.
    std::error_code not_empty;  // Other files in it are the user's, and stay.
    std::filesystem::remove(path, not_empty);
  });
}

}  // namespace traintap::detail
