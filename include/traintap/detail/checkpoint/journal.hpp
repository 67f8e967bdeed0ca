#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/formats/entry_bytes.hpp"
#include "traintap/detail/formats/file.hpp"
#include "traintap/detail/support/hash.hpp"
#include "traintap/detail/support/read_count.hpp"

namespace traintap::detail {

/// The append-only file beside a checkpoint, which holds the entries that only grow. The checkpoint
/// records how many of the journal's bytes it uses, and their digest. So whatever a killed run
/// appended after its last checkpoint is ignored. docs/design/formats.md describes the format.
///
/// It is a template only so that a program that does not call `fit` does not compile it.
template <class = void>
class Journal {
 public:
  explicit Journal(const std::filesystem::path& checkpoint)
      : checkpoint_(checkpoint), path_(std::filesystem::path(checkpoint) += ".journal") {}

  static bool is_needed_by(const State& checkpoint) { return checkpoint.contains(bytes_key); }

  bool exists() const {
    std::error_code unreadable;
    return std::filesystem::exists(path_, unreadable);
  }

  /// Puts the additions from a `GrowthTracker` on the disk, and makes `checkpoint` refer to them.
  [[gnu::cold]] void append(const State& additions, State& checkpoint) {
    if (file_ == nullptr && additions.empty()) return;
    if (file_ == nullptr || !exists()) create();
    std::string records;
    for (const auto& [name, value] : additions) {
      const std::string_view bytes = bytes_in(value);
      const Lengths lengths{std::ssize(name), std::ssize(bytes)};
      records.append(bytes_of(lengths.data(), 2)).append(name).append(bytes);
      digest_ = digest_with(digest_, name, bytes);
    }
    file_->write_at(size_, records);
    if (!records.empty()) file_->sync();
    size_ += std::ssize(records);
    checkpoint.set(bytes_key, size_);
    checkpoint.set(digest_key, digest_);
  }

  /// The checkpoint as it would have been saved without a journal.
  [[gnu::cold]] State completed(const State& checkpoint) const {
    Contents contents = parse(read(read_count(checkpoint, bytes_key)));
    if (static_cast<Index>(contents.digest) != checkpoint.integer(digest_key)) throw_damaged();
    State whole;
    for (const auto& entry : checkpoint) {
      const std::string& name = entry.first;
      if (name == bytes_key || name == digest_key) continue;
      if (const std::string& bytes = contents.of(name); !bytes.empty()) {
        set_bytes(whole, name, entry.second, bytes);
      } else if (!visit_tensor(entry.second, [&](const auto& kept) { whole.set(name, kept); })) {
        whole.set(name, checkpoint.text(name));
      }
    }
    return whole;
  }

  /// Call this only when the checkpoint on the disk does not need the journal.
  void remove() {
    file_.reset();
    size_ = 0;
    digest_ = 0;
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

 private:
  static constexpr const char* bytes_key = "journal/bytes";
  static constexpr const char* digest_key = "journal/digest";

  /// The lengths of a record's name and of its bytes.
  using Lengths = std::array<Index, 2>;

  /// Each entry's bytes, and the digest of the records that they came from.
  struct Contents {
    std::string& of(std::string_view name) {
      if (!positions.contains(name)) {
        positions.set(name, bytes.size());
        bytes.emplace_back();
      }
      return bytes[to_size(positions.integer(name))];
    }

    State positions;
    std::vector<std::string> bytes;
    std::uint64_t digest = 0;
  };

  static std::uint64_t digest_with(std::uint64_t earlier, std::string_view name,
                                   std::string_view bytes) {
    return digest(bytes.data(), std::ssize(bytes), digest(name.data(), std::ssize(name), earlier));
  }

  /// Creates the journal. If it was deleted during the run, its bytes are copied from the file that
  /// is still open.
  void create() {
    const std::string earlier = file_ != nullptr ? file_->read_at(0, size_) : "";
    file_ = std::make_unique<File>(path_, File::Mode::create);
    std::error_code unknown;
    const auto mode = std::filesystem::status(checkpoint_, unknown).permissions();
    if (!unknown) std::filesystem::permissions(path_, mode, unknown);
    file_->write_at(0, earlier);
    file_->sync();
    sync_folder(folder_of(path_));
  }

  std::string read(Index size) const {
    if (!exists()) throw_unusable("is missing");
    const File file(path_);
    if (file.size() < size) throw_unusable("is cut short");
    return file.read_at(0, size);
  }

  Contents parse(std::string_view records) const {
    Contents contents;
    while (!records.empty()) {
      Lengths lengths{};
      std::memcpy(lengths.data(), take(records, sizeof lengths).data(), sizeof lengths);
      const std::string_view name = take(records, lengths[0]);
      const std::string_view bytes = take(records, lengths[1]);
      contents.digest = digest_with(contents.digest, name, bytes);
      if (bytes.empty()) contents.of(name).clear();
      contents.of(name) += bytes;
    }
    return contents;
  }

  std::string_view take(std::string_view& rest, Index count) const {
    if (count < 0 || count > std::ssize(rest)) throw_damaged();
    const std::string_view taken = rest.substr(0, to_size(count));
    rest.remove_prefix(taken.size());
    return taken;
  }

  [[noreturn]] void throw_damaged() const { throw_unusable("is damaged, or from another run"); }

  [[noreturn]] void throw_unusable(std::string_view fault) const {
    fail("it was saved in the middle of a run, which keeps its history in \"", path_text(path_),
         "\", and that file ", fault, ". Put back the journal that was written with it, or take ",
         "only its weights with load_weights.");
  }

  std::filesystem::path checkpoint_;
  std::filesystem::path path_;
  /// Null until this run first needs the journal.
  std::unique_ptr<File> file_;
  Index size_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace traintap::detail
