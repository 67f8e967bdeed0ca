#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "traintap/callbacks/coverage_results.hpp"
#include "traintap/core/state.hpp"
#include "traintap/detail/coverage/id_table.hpp"
#include "traintap/detail/coverage/missed_rows.hpp"
#include "traintap/detail/coverage/pass_archive.hpp"
#include "traintap/detail/coverage/pass_list.hpp"
#include "traintap/hooks/pass_size.hpp"

namespace traintap::detail {

/// An optional pass that is empty after it has been moved from, as the list of earlier passes is.
struct LastPass : std::optional<PassCoverage> {
  LastPass() = default;
  LastPass(const LastPass&) = default;
  LastPass& operator=(const LastPass&) = default;
  LastPass(LastPass&& other) noexcept { swap(other); }
  LastPass& operator=(LastPass&& other) noexcept {
    reset();
    swap(other);
    return *this;
  }
  ~LastPass() = default;
};

/// Records which ids arrive in each pass over one source. A pass takes time only for its own rows:
/// what depends on all passes together is worked out when `passes` is called.
template <class = void>
class RowLedger {
 public:
  std::vector<PassCoverage> passes() const {
    std::vector<PassCoverage> all = PassList<>::read(earlier_.saved());
    if (last_) all.push_back(*last_);
    if (last_ && last_is_partial_) find_never_seen(all.back(), declared_, ids_);
    for (PassCoverage& pass : all) {
      if (pass.whole && !pass.expected) pass.missed.count = ids_.known_count() - pass.seen.count;
    }
    return all;
  }

  /// Declares the ids of the source's rows in advance.
  void expect(const Tensor<Index>& ids) {
    IdTable<> table;
    for (const Index id : ids) table.add({id, bit_of(id)});
    table.settle();
    declare(table.known_blocks());
  }

  /// Begins a pass, unless it is the open one: a resumed run may go on in the middle of it.
  void begin_pass(Index epoch, const PassSize& size) {
    size_ = size;
    if (open_.epoch == epoch) return;
    if (!has_ended_) ids_.settle();
    has_ended_ = false;
    ids_.clear_open_pass();
    open_ = {.epoch = epoch, .expected = size.rows};
    if (declared_count_ > 0) open_.expected = declared_count_;
    open_.whole = !is_partial() && (open_.expected || !size.batches);
  }

  /// Notes that the run was resumed, so earlier rows went unrecorded. Loading a state undoes this.
  void join_late() { late_ = true; }

  /// Makes the next `begin_pass` start afresh, whatever its epoch.
  void forget_open_pass() { open_.epoch = no_epoch; }

  /// If the first batch recorded is not the first of its pass, absent rows do not count as missed.
  void begin_batch(Index batch) {
    if (batch > 0 && open_.arrived == 0) open_.whole = false;
    has_ended_ = false;
  }

  /// Returns whether this is the id's first arrival in any pass.
  bool add(Index id, bool skipped) {
    ++open_.arrived;
    return ids_.add({.place = id, .seen = bit_of(id), .skipped = skipped ? bit_of(id) : 0});
  }

  /// What has arrived in the open pass, serialized for `merge_ranks`.
  Tensor<Index> arrivals() {
    CoverageArchive<> archive;
    archive(open_.arrived, open_.whole);
    serialize_open_blocks(archive);
    return archive.saved();
  }

  /// Replaces the open pass by the union of the `arrivals` of all ranks.
  void merge_ranks(const std::vector<Tensor<Index>>& ranks) {
    open_.arrived = 0;
    ids_.clear_open_pass();
    for (const Tensor<Index>& saved : ranks) {
      CoverageArchive<> archive(saved);
      PassCoverage theirs;
      archive(theirs.arrived, theirs.whole);
      serialize_open_blocks(archive);
      // Only rank 0 has rows in every batch, so only it knows whether it saw the pass begin.
      if (&saved == &ranks.front()) open_.whole = theirs.whole;
      open_.arrived += theirs.arrived;
    }
  }

  /// Judges the open pass and adds it to `passes`.
  void end_pass() {
    // The run was resumed after the last batch of this pass, so there is nothing to judge.
    if (late_ && !last_ && open_.arrived == 0) return;
    const bool partial = is_partial() && open_.expected && !late_;
    if (last_ && last_->epoch != open_.epoch) {
      if (partial && !last_->whole) last_->missed = {};
      if (!partial && last_is_partial_) find_never_seen(*last_, declared_, ids_);
      earlier_.push_back(*last_);
    }
    ids_.settle();
    ids_.compact(earlier_.size());
    last_.emplace(judge_open_pass());
    last_is_partial_ = partial;
    has_ended_ = true;
  }

  /// All entries but "open" only grow, so that a checkpoint need not write them again.
  State save() {
    CoverageArchive<> archive;
    serialize_rest(archive);
    State state;
    state.set("declared", declared_blocks_);
    state.set("known", ids_.known_blocks());
    state.set("passes", earlier_.saved());
    state.set("open", archive.saved());
    return state;
  }

  void load(const State& state) {
    forget_all();
    declare(state.tensor<Index>("declared"));
    const Tensor<Index> known = state.tensor<Index>("known");
    for (Index i = 0; i < known.size(); i += 2) {
      ids_.add_known(known[i], static_cast<IdBits>(known[i + 1]));
    }
    for (const auto& pass : PassList<>::read(state.tensor<Index>("passes")))
      earlier_.push_back(pass);
    CoverageArchive<> archive(state.tensor<Index>("open"));
    serialize_rest(archive);
  }

  /// Reads the one list of numbers that 0.1.0 saved.
  void load_first_layout(CoverageArchive<>& archive) {
    forget_all();
    GrowingTensor<Index> declared;
    for (Index blocks = archive.next(); blocks > 0; --blocks) {
      OpenBlock block{archive.next()};
      declared.push_back(block.place);
      declared.push_back(archive.next());
      ids_.add_known(block.place, static_cast<IdBits>(archive.next()));
      archive(block.seen, block.repeated, block.skipped);
      if (block.seen != 0) ids_.add(block);
    }
    archive(declared_count_, open_);
    declare(declared_count_ > 0 ? declared.tensor() : Tensor<Index>());
    for (Index passes = archive.next(); passes > 0; --passes) {
      if (last_) earlier_.push_back(*last_);
      archive(last_.emplace());
    }
    if (last_ && (open_.epoch == last_->epoch || open_.epoch == no_epoch)) ids_.settle();
  }

 private:
  static constexpr Index no_epoch = -1;

  bool is_partial() const { return size_.partial || !size_.rounds; }

  void declare(const Tensor<Index>& blocks) {
    declared_blocks_ = blocks;
    declared_ = ranges_of({blocks.data(), to_size(blocks.size())});
    declared_count_ = rows_in(declared_).count;
  }

  /// Keeps the size of the open pass, which a resumed run announces before it loads its state.
  void forget_all() {
    const PassSize size = size_;
    *this = {};
    size_ = size;
  }

  PassCoverage judge_open_pass() {
    PassCoverage pass = open_;
    const IdRanges seen = ids_.open_ranges(&OpenBlock::seen);
    pass.seen = rows_in(seen);
    if (size_.rounds && open_.arrived > *size_.rounds * pass.seen.count) {
      pass.repeated = rows_in(ids_.open_ranges(&OpenBlock::repeated));
    }
    pass.skipped = rows_in(ids_.open_ranges(&OpenBlock::skipped));
    if (pass.whole) find_missed(pass, seen, declared_, ids_);
    return pass;
  }

  /// Loading adds to the open pass.
  void serialize_open_blocks(CoverageArchive<>& archive) {
    std::vector<OpenBlock> blocks;
    if (!archive.is_loading()) blocks = ids_.open_blocks();
    archive.each(blocks, [&](OpenBlock& b) { archive(b.place, b.seen, b.repeated, b.skipped); });
    if (!archive.is_loading()) return;
    for (const OpenBlock& block : blocks) ids_.add(block);
  }

  void serialize_rest(CoverageArchive<>& archive) {
    bool has_last = last_.has_value();
    archive(open_, has_last, last_is_partial_);
    if (has_last) archive(last_ ? *last_ : last_.emplace());
    serialize_open_blocks(archive);
  }

  IdTable<> ids_;
  /// The ids that the user has listed, in both forms, and their number.
  Tensor<Index> declared_blocks_;
  IdRanges declared_;
  Index declared_count_ = 0;
  bool late_ = false;
  PassSize size_;
  PassCoverage open_{.epoch = no_epoch};
  /// Whether all ids of the open pass are known already.
  bool has_ended_ = false;
  /// The passes that have ended. The last is kept apart, since the next may still change it.
  PassList<> earlier_;
  LastPass last_;
  /// Whether the last pass is to list the rows that arrived in none.
  bool last_is_partial_ = false;
};

}  // namespace traintap::detail
