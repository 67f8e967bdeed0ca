#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traintap/core/state.hpp"
#include "traintap/detail/support/message.hpp"
#include "traintap/detail/value_names.hpp"

// The names of a table's columns are passed as a `State` with one text for each field, in which
// tabs separate the names. A run's setup has the same entries, so they are part of the file format.
namespace traintap::detail {

inline constexpr std::string_view column_names_key = "the columns of ";

/// The names along the last axis of `field`, or none. As on a tape, "x" stands for the only input.
template <class = void>
[[gnu::cold]] std::vector<std::string> column_names_in(const State* all, std::string_view field) {
  if (all == nullptr) return {};
  std::string text;
  Index found = 0;
  for (const auto& entry : *all) {
    const std::string_view key = entry.first;
    if (!key.starts_with(column_names_key)) continue;
    if (!is_within(key.substr(column_names_key.size()), field)) continue;
    text = all->text(key);
    ++found;
  }
  std::vector<std::string> names;
  for (std::size_t first = 0; found == 1 && first < text.size();) {
    names.push_back(text.substr(first, text.find('\t', first) - first));
    first += names.back().size() + 1;
  }
  return names;
}

/// How a message names one of `width` columns: by its name in quotes, or else by its position.
template <class = void>
[[gnu::cold]] std::string column_label(const std::vector<std::string>& names, Index column,
                                       Index width) {
  return std::ssize(names) == width ? str_cat('"', names[to_size(column)], '"') : str_cat(column);
}

}  // namespace traintap::detail
