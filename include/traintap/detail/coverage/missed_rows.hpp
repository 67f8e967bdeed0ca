#pragma once

#include <algorithm>
#include <span>

#include "traintap/callbacks/coverage_results.hpp"
#include "traintap/detail/coverage/id_ranges.hpp"
#include "traintap/detail/coverage/id_table.hpp"

// Which rows a pass has missed. `declared` is empty unless the user has listed the source's ids,
// and then `pass.expected` is their number.
namespace traintap::detail {

/// Takes the gaps between 0 and the source's count as the missed ids, if all that arrived lie in
/// that range.
template <class = void>
void guess_missed(PassCoverage& pass, const IdRanges& arrived) {
  if (!arrived.empty() && (arrived.front().first < 0 || arrived.back().last >= *pass.expected)) {
    return;
  }
  pass.missed = rows_in(IdRanges{{0, *pass.expected - 1}}, arrived);
  pass.guessed_ids = true;
}

/// Finds the missed rows of a pass that should have had every row. Its ids `seen` are among the
/// known ones. Only the lowest ranges are listed, so the ids far above them are only counted.
template <class = void>
void find_missed(PassCoverage& pass, const IdRanges& seen, const IdRanges& declared,
                 IdTable<>& ids) {
  if (!declared.empty() && pass.expected) {
    const std::size_t enough = RowSet::most_ranges + to_size(pass.seen.count);
    pass.missed = rows_in({declared.data(), std::min(enough, declared.size())}, seen);
    pass.missed.count = *pass.expected - (pass.seen.count - rows_in(seen, declared).count);
    return;
  }
  const Index absent = ids.known_count() - pass.seen.count;
  const Index lacking = pass.expected ? *pass.expected - pass.seen.count : absent;
  if (lacking <= 0) return;
  // If more known ids are absent than rows are lacking, each pass has other rows.
  if (absent > 0 && absent <= lacking) {
    pass.missed = rows_in(ids.lowest_known_ranges(RowSet::most_ranges + seen.size()), seen);
  }
  if (absent < lacking) guess_missed(pass, seen);
  pass.missed.count = lacking;
}

/// Partial passes are judged together, so the latest lists the rows that none of them had.
template <class = void>
void find_never_seen(PassCoverage& pass, const IdRanges& declared, const IdTable<>& ids) {
  if (!declared.empty()) {
    pass.missed = rows_in(declared, ids.known_ranges());
  } else if (pass.expected && ids.known_count() < *pass.expected) {
    guess_missed(pass, ids.known_ranges());
    pass.missed.count = *pass.expected - ids.known_count();
  }
}

}  // namespace traintap::detail
