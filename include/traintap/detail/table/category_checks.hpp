#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "traintap/detail/support/index_map.hpp"
#include "traintap/detail/table/fields.hpp"

// Judges whether the texts that a column holds are really categories.
namespace traintap::detail {

/// The most categories of a column that `.encode_text` finds, that `.one_hot` lists, and that
/// `.indexed` lists.
inline constexpr std::size_t most_found_categories = 1'000;
inline constexpr std::size_t most_one_hot_categories = 10'000;
inline constexpr std::size_t most_indexed_categories = 1'000'000;

/// Whether so many different values among so many rows are names, ids or free text.
constexpr bool are_names(Index values, Index rows) { return values >= 100 && 2 * values > rows; }

/// Warns of a column that `.encode_text` has probably misread.
template <class = void>
void warn_of_doubtful_categories(const TableColumn& column, Index rows, std::string_view source) {
  const std::vector<std::string>& all = column.categories;
  const auto say = [&](const std::string& doubt) {
    warn(source, ": column ", show_cell(column.name), " is read as ", all.size(),
         " categories, but ", doubt, " If it is right as it is, list it in .one_hot.");
  };
  const Index count = std::ssize(all);
  if (2 * std::count_if(all.begin(), all.end(), is_quantity) > count) {
    return say(str_cat("most are quantities, such as ",
                       show_cell(*std::find_if(all.begin(), all.end(), is_quantity)),
                       ". To read numbers, leave only plain numbers and empty cells in it."));
  }
  if (count >= 20 && 10 * count > 9 * rows) {
    return say("nearly every row has its own. Leave names and ids out with .ignore.");
  }
  IndexMap spellings;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string key = loose_spelling(all[i]);
    if (spellings.contains(key)) {
      return say(str_cat(show_cell(all[spellings.find(key)]), " and ", show_cell(all[i]),
                         " may be one. Spell them alike to merge them."));
    }
    spellings[key] = i;
  }
}

/// Whether a column's name is one that tools give to the row numbers that they export.
template <class = void>
bool names_row_numbers(std::string_view name) {
  const std::string word = loose_spelling(name);
  return word == "rownames" || word == "row.names" || word == "unnamed:0";
}

template <class = void>
void warn_of_row_numbers(std::string_view name, std::string_view source) {
  warn(source, ": column ", show_cell(name), " seems to count the rows, and is an input. If the ",
       "rows are sorted, it gives their target away. Leave it out with .ignore, or list the ",
       "inputs in .columns to keep it.");
}

}  // namespace traintap::detail
