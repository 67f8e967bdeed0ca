#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "traintap/detail/csv/header.hpp"
#include "traintap/detail/csv/number_text.hpp"
#include "traintap/detail/csv/records.hpp"

// Finds the separator, the header and the first data line from the top of a file.
namespace traintap::detail {

struct CsvLine {
  Index number = 0;
  std::vector<std::string> cells{};

  Index filled() const { return std::ssize(cells) - std::count(cells.begin(), cells.end(), ""); }
  /// The number of cells up to the last that is not empty.
  std::size_t used_width() const {
    std::size_t count = cells.size();
    while (cells[count - 1].empty()) --count;
    return count;
  }
};

/// A line that starts with `#` is a comment only if its number of cells differs from that of a row,
/// because a cell such as "#N/A" starts with `#` too.
template <class Cells>
bool is_comment(const Cells& cells, std::size_t width) {
  return cells.size() != width && cells.front().starts_with('#');
}

/// How many numbers stand between the spaces of a cell, or 0 if anything else does.
template <class = void>
std::size_t count_spaced_numbers(std::string_view cell) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = cell.find_first_not_of(' ', at)) != std::string_view::npos;
       ++count) {
    const std::string_view word = cell.substr(at, cell.find(' ', at) - at);
    if (!is_number(word)) return 0;
    at += word.size();
  }
  return count;
}

struct CsvLayout {
  char separator = ',';
  bool has_header = false;
  /// The name of each column, which is empty if it has none.
  std::vector<std::string> names{};
  /// The first data lines. There is at least one.
  std::vector<CsvLine> sample{};
  /// The last of the first few data lines that looks like one more line of the header, or 0.
  Index last_text_line = 0;

  /// The sample's cells in a column, without missing values and comments.
  std::vector<std::string_view> cells_of(std::size_t column) const {
    std::vector<std::string_view> cells;
    for (const CsvLine& line : sample) {
      if (column >= line.cells.size() || is_missing(line.cells[column])) continue;
      if (!is_comment(line.cells, names.size())) cells.emplace_back(line.cells[column]);
    }
    return cells;
  }
};

/// Interprets the first lines of a file on the assumption of one separator.
template <class Options = CsvOptions>
class LayoutGuess {
 public:
  LayoutGuess(const File& file, char separator, const Options& options)
      : separator_(separator), options_(&options), wanted_(expected_names(options)) {
    read_lines(file);
    find_shape();
    if (!lines_.empty()) find_header();
  }

  /// Whether this separator explains the file better. One that ran into an open quote has seen
  /// fewer lines, so the lines that both have seen count first.
  bool beats(const LayoutGuess& other) const {
    const Index shared = std::min(reach(), other.reach());
    return std::pair(score(shared), score(every_line)) >
           std::pair(other.score(shared), other.score(every_line));
  }

  /// Whether this guess, which splits at spaces and tabs, should replace the `best` of the usual
  /// separators. Texts and numbers may hold spaces too, so it does only if that separator has
  /// failed.
  bool replaces(const LayoutGuess& best) const {
    if (width_ < 2 || !beats(best)) return false;
    return best.width_ == 1 || names_found_ > best.names_found_ ||
           (2 * to_size(numeric_columns_) > width_ && odd_lines() == 0);
  }

  /// Whether the file mixes spaces with its tabs, so that this guess, which splits at both, reads
  /// what the guess `tabs` cannot.
  bool corrects(const LayoutGuess& tabs) const {
    if (tabs.separator_ != '\t' || width_ < 2 || !is_clean()) return false;
    if (names_found_ != tabs.names_found_) return names_found_ > tabs.names_found_;
    return !tabs.is_clean() || first_row_ < tabs.first_row_;
  }

  /// The first line that this guess at tabs may misread because spaces stand between its numbers.
  /// `blanks` is the guess that splits at spaces too.
  std::optional<Index> line_with_spaced_numbers(const LayoutGuess& blanks) const {
    if (separator_ != '\t') return std::nullopt;
    const bool both_fit = blanks.is_clean() && blanks.names_found_ >= names_found_;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      std::size_t numbers = 0;
      bool is_spaced = false;
      for (const std::string& cell : lines_[i].cells) {
        const std::size_t count = count_spaced_numbers(cell);
        numbers += count;
        is_spaced = is_spaced || count > 1;
      }
      // A line above the first row is in doubt if it has a number for each column.
      if (is_spaced && (i < first_row_ ? numbers == width_ : both_fit)) return lines_[i].number;
    }
    return std::nullopt;
  }

  char separator() const { return separator_; }

  bool reads_numbers() const {
    if (width_ > 1) return numeric_columns_ > 0;
    return std::all_of(numbers_.begin() + static_cast<Index>(first_row_), numbers_.end(),
                       [](Index count) { return count > 0; });
  }

  /// Counts the rows, and the header, that have another number of cells than most.
  Index odd_lines() const {
    const auto first = lines_.begin() + static_cast<Index>(header_.value_or(first_row_));
    return std::count_if(first, lines_.end(), [&](const CsvLine& line) {
      return line.cells.size() != width_ && !is_comment(line.cells, width_);
    });
  }

  /// A key that is smaller the more the lines look like a table of numbers without empty cells.
  std::tuple<Index, Index, std::size_t> untidiness() const {
    return {odd_lines(), -std::get<1>(score(every_line)), width_};
  }

  CsvLayout layout() && {
    if (first_row_ == lines_.size() && error_) throw Error(*error_);
    CsvLayout result{separator_, header_.has_value()};
    if (header_) result.names = column_names(lines_[*header_].cells, *options_);
    result.sample.assign(lines_.begin() + static_cast<Index>(first_row_), lines_.end());
    std::size_t width = header_ ? lines_[*header_].used_width() : 1;
    const std::size_t usual = header_ ? result.names.size() : width_;
    for (const CsvLine& line : result.sample) {
      if (line.cells.size() == usual) width = std::max(width, line.used_width());
    }
    result.names.resize(width);
    result.last_text_line = last_text_line();
    return result;
  }

  /// The error message, if it is unclear where the header is or whether there is one.
  std::optional<std::string> ambiguity() const {
    for (std::size_t i = 0; header_ && i < *header_; ++i) {
      if (!is_row(i)) continue;
      return str_cat("line ", lines_[i].number, " looks like data, but the header is on line ",
                     lines_[*header_].number,
                     ". Move the header up, or set .skip_lines = ", lines_[*header_].number - 1,
                     ".");
    }
    if (!header_ && !options_->header && first_row_ < lines_.size() &&
        counts_up(lines_[first_row_])) {
      return str_cat("line ", lines_[first_row_].number, " counts 0, 1, 2 and so on, which may be ",
                     "column names or data. Set .header to true or false.");
    }
    return std::nullopt;
  }

 private:
  /// Whether the lines make a table of even width in which no column holds both numbers and text.
  bool is_clean() const {
    if (error_ || numeric_columns_ == 0 || odd_lines() > 0) return false;
    for (std::size_t column = 0; column < width_; ++column) {
      bool has_number = false;
      bool has_text = false;
      for (std::size_t i = first_row_; i < lines_.size(); ++i) {
        const std::vector<std::string>& cells = lines_[i].cells;
        if (cells.size() != width_ || is_missing(cells[column])) continue;
        (is_number(cells[column]) ? has_number : has_text) = true;
      }
      if (has_number && has_text) return false;
    }
    return true;
  }

  /// The better the separator explains the lines up to `last_line`, the greater the score.
  std::tuple<Index, Index, bool> score(Index last_line) const {
    Index numbers = 0;
    for (std::size_t i = first_row_; i < lines_.size() && lines_[i].number <= last_line; ++i) {
      if (!header_ || lines_[*header_].used_width() > 1 || lines_[i].used_width() == 1)
        numbers += numbers_[i];
    }
    return {names_found_, numbers, width_ > 1};
  }

  /// The last line that could be read, if an error came after it.
  Index reach() const {
    if (!error_) return every_line;
    return lines_.empty() ? 0 : lines_.back().number;
  }

  Index last_text_line() const {
    Index found = 0;
    for (std::size_t i = first_row_; i < first_row_ + 5 && i + 1 < lines_.size(); ++i) {
      const bool is_repeated = header_ && lines_[i].cells == lines_[*header_].cells;
      if (texts_[i] > 1 && 2 * texts_[i] > numeric_columns_ && !is_repeated)
        found = lines_[i].number;
    }
    return found;
  }

  /// Whether most of a line's cells occur again in their columns. In a file without numbers, such a
  /// line is data and not a header.
  bool recurs(std::size_t line) const {
    const std::vector<std::string>& cells = lines_[line].cells;
    std::size_t repeated = 0;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      repeated += std::any_of(lines_.begin(), lines_.end(), [&](const CsvLine& other) {
        return other.cells.size() == cells.size() && other.cells[column] == cells[column] &&
               other.cells != cells;
      });
    }
    return 2 * repeated > cells.size();
  }

  void read_lines(const File& file) {
    constexpr std::size_t enough_lines = 200;
    constexpr std::size_t enough_bytes = 1 << 20;
    CsvRecords records(file, separator_, options_->skip_lines.value_or(0) + 1);
    try {
      for (std::size_t bytes = 0; lines_.size() < (bytes < enough_bytes ? enough_lines : 2);) {
        if (!records.next()) break;
        lines_.push_back({records.line(), {records.cells().begin(), records.cells().end()}});
        for (const std::string_view cell : records.cells()) bytes += cell.size() + 1;
      }
    } catch (const Error& error) {
      error_ = error.message();  // perhaps only because this is the wrong separator
    }
  }

  /// Finds the usual number of cells in a line, and counts the numbers that each line has in the
  /// columns that are mostly numeric.
  void find_shape() {
    std::map<std::size_t, std::size_t> cells_by_width;
    for (const CsvLine& line : lines_) {
      if (line.cells.front().starts_with("# ")) continue;
      const std::size_t cells = cells_by_width[line.cells.size()] += line.cells.size();
      if (cells >= cells_by_width[width_]) width_ = line.cells.size();
    }
    numbers_.assign(lines_.size(), 0);
    texts_ = numbers_;
    for (std::size_t column = 0; column < width_; ++column) {
      std::vector<std::size_t> numeric;
      std::vector<std::size_t> texts;
      for (std::size_t i = 0; i < lines_.size(); ++i) {
        if (lines_[i].cells.size() != width_) continue;
        const std::string& cell = lines_[i].cells[column];
        if (is_number(cell) || parse_boolean(cell)) {
          numeric.push_back(i);
        } else if (!is_missing(cell)) {
          texts.push_back(i);
        }
      }
      if (numeric.empty() || numeric.size() < texts.size()) continue;
      ++numeric_columns_;
      for (const std::size_t i : numeric) ++numbers_[i];
      for (const std::size_t i : texts) ++texts_[i];
    }
  }

  bool is_row(std::size_t line) const { return numbers_[line] * 2 > numeric_columns_; }

  void find_header() {
    if (options_->header.value_or(true)) {
      if (!wanted_.empty()) header_ = line_with_names();
      if (!header_) header_ = line_without_numbers();
      if (header_ && names_found_ == 0 && numeric_columns_ == 0 && recurs(*header_))
        header_.reset();
      if (!header_ && options_->header.value_or(false)) header_ = first_content();
    }
    first_row_ = header_ ? *header_ + 1 : first_content();
  }

  /// The line that has most of the column names in the options. In a tie, the line with more filled
  /// cells wins.
  std::optional<std::size_t> line_with_names() {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < (options_->skip_lines ? 1 : lines_.size()); ++i) {
      if (is_row(i) && (best || i > 20)) break;
      const WordIndex index(column_names(lines_[i].cells, *options_));
      const Index found = std::count_if(wanted_.begin(), wanted_.end(), [&](const auto& name) {
        return !index.find(name).empty();
      });
      const bool fuller =
          best && found == names_found_ && lines_[i].filled() > lines_[*best].filled();
      if (found > names_found_ || fuller) {
        best = i;
        names_found_ = found;
      }
    }
    return best;
  }

  /// Among the lines above the first number, the one with the most filled cells.
  std::optional<std::size_t> line_without_numbers() const {
    std::optional<std::size_t> best;
    for (std::size_t i = first_content(); i < lines_.size() && numbers_[i] == 0; ++i) {
      const std::vector<std::string>& cells = lines_[i].cells;
      if (is_all_missing(lines_[i]) || (best && options_->skip_lines)) break;
      if (cells.size() == width_ && std::any_of(cells.begin(), cells.end(), is_number)) break;
      if (!best || lines_[i].filled() > lines_[*best].filled()) best = i;
    }
    return best;
  }

  /// The first line that is neither a comment nor a title. A single word above a table of two
  /// columns counts as a header, since "1,5" may be one number.
  std::size_t first_content() const {
    std::size_t i = 0;
    for (; !options_->skip_lines && i + 1 < lines_.size(); ++i) {
      const CsvLine& line = lines_[i];
      const bool lone_word =
          line.used_width() == 1 && line.cells.size() != width_ && !is_number(line.cells[0]);
      if (!is_comment(line.cells, width_) && (!lone_word || width_ <= 2)) break;
    }
    return i;
  }

  static bool is_all_missing(const CsvLine& line) {
    return std::all_of(line.cells.begin(), line.cells.end(), is_missing);
  }

  /// Whether the line reads 0, 1, 2 and so on, like the header that pandas writes for unnamed
  /// columns. An empty cell for the index may come first, and a named target last.
  static bool counts_up(const CsvLine& line) {
    const std::size_t first = line.cells.front().empty() ? 1 : 0;
    const std::size_t end = line.cells.size() - (is_number(line.cells.back()) ? 0 : 1);
    for (std::size_t i = first; i < end; ++i) {
      if (line.cells[i] != std::to_string(i - first)) return false;
    }
    return end > 2;
  }

  static constexpr Index every_line = std::numeric_limits<Index>::max();

  char separator_;
  const Options* options_;
  std::vector<std::string> wanted_;
  std::vector<CsvLine> lines_;
  std::optional<std::string> error_;
  std::size_t width_ = 0;
  Index numeric_columns_ = 0;
  std::vector<Index> numbers_;
  /// For each line, the cells that are text although their columns are mostly numeric.
  std::vector<Index> texts_;
  std::optional<std::size_t> header_;
  Index names_found_ = 0;
  std::size_t first_row_ = 0;
};

template <class Options>
LayoutGuess<Options> best_guess(const File& file, const Options& options) {
  // The earlier separator wins a tie. The comma is late because it often occurs inside cells.
  const std::string separators = options.separator ? std::string(1, *options.separator) : "\t;,|";
  LayoutGuess best(file, separators.front(), options);
  for (const char separator : separators.substr(1)) {
    LayoutGuess other(file, separator, options);
    if (other.beats(best)) best = std::move(other);
  }
  const bool may_have_blanks = options.separator
                                   ? *options.separator == ' '
                                   : best.separator() == '\t' || !best.reads_numbers();
  if (!may_have_blanks) return best;
  LayoutGuess blanks(file, run_of_blanks, options);
  // Two spaces in a row enclose an empty cell only if that gives the more regular table.
  if (options.separator) return blanks.untidiness() < best.untidiness() ? blanks : best;
  if (best.reads_numbers() ? blanks.corrects(best) : blanks.replaces(best)) return blanks;
  if (const std::optional<Index> line = best.line_with_spaced_numbers(blanks)) {
    warn("read_csv: \"", file.path().string(), "\": line ", *line, " has spaces between numbers, ",
         "which are not taken to separate cells. Set .separator = ' ' if they do, or ",
         ".separator = '\\t' if they do not.");
  }
  return best;
}

template <class Options>
CsvLayout find_layout(const File& file, const Options& options) {
  LayoutGuess best = best_guess(file, options);
  if (const auto ambiguity = best.ambiguity()) fail_file("read", file.path(), *ambiguity);
  CsvLayout layout = std::move(best).layout();
  if (layout.sample.empty()) {
    fail_file("read", file.path(),
              layout.has_header ? "it has a header but no rows." : "it is empty.");
  }
  return layout;
}

}  // namespace traintap::detail
