#include "io/table/survey.hpp"

#include <algorithm>
#include <utility>

#include "io/table/rule.hpp"

namespace rowcol::io {
namespace {

/// A row's count of cells, and its line.
using Extent = std::pair<size_t, int64_t>;

[[noreturn]] void reject_lengths(Extent shortest, Extent longest, const TableLayout& layout) {
  fail(ErrorKind::value, "the rows differ in length: line {} has {} and line {} has {} values{}{}",
       shortest.second, shortest.first, longest.second, longest.first,
       layout.separator == ',' && longest.first == 2
           ? R"(; if commas mark decimals, give decimal (--decimal) as ",")"
           : "",
       layout.how_to_skip(shortest.first < layout.width ? shortest.second : longest.second));
}

/// Finds a word among the dates or times that label the rows, such as a setting that an instrument adds.
class StrayLabels {
 public:
  void add(std::string_view label, int64_t line) {
    if (is_date_or_time(label)) {
      ++times_;
    } else if (has_letter(label.substr(0, 1))) {
      words_.add(line);
    }
  }

  void report(const TableLayout& layout, Survey& survey, const LoadOptions& options) const {
    if (words_.count == 0 || words_.count > times_) return;
    note_as(survey.label_notes, options,
            "read line {} as data, though its label is a word among dates or times{}", words_.first_line,
            layout.how_to_skip(words_.first_line));
  }

 private:
  int64_t times_ = 0;
  Tally words_;
};

}  // namespace

Survey survey_table(const TableLayout& layout, const LoadOptions& options) {
  Survey survey;
  Extent shortest{SIZE_MAX, 0};
  Extent longest{0, 0};
  Notation notation(layout.separator);
  Tally footnotes;
  Tally skipped;
  StrayLabels strays;
  const auto add_row = [&](const Cells& cells, const Lines& line) {
    if (survey.rows > 0 && is_footnote(cells, line, layout)) return footnotes.add(line.number());
    if (footnotes.count > 0) {
      fail(ErrorKind::value, "line {} is text between rows of numbers{}", footnotes.first_line,
           layout.how_to_skip(footnotes.first_line));
    }
    ++survey.rows;
    survey.last_line = line.number();
    survey.last_label = cells[0];
    if (layout.skips(0)) strays.add(cells[0], line.number());
    if (cells.size() < shortest.first) shortest = {cells.size(), line.number()};
    if (used_cells(cells) > longest.first) longest = {used_cells(cells), line.number()};
    for (size_t column = 0; column < cells.size(); ++column) {
      if (!cells[column].empty() && !layout.skips(column)) notation.add(cells[column], column, line);
    }
  };
  const Tally commented =
      for_each_row(layout, INT64_MAX, add_row, [&](const Cells& cells, const Lines& line) {
        const bool is_comment = used_cells(cells) > 0 && layout.comments.start(line.text());
        if (is_comment && !options.comments) check_comment(cells, line, layout);
        // Whoever gives # as the mark may not have thought of a row that starts with #DIV/0!.
        if (!is_comment || !options.comments ||
            (layout.has_width(cells) && kind_of(cells[0], layout.separator) == CellKind::placeholder))
          skipped.add(line.number());
      });
  if (shortest.first < longest.first) reject_lengths(shortest, longest, layout);
  // A column with a name stays, even without values.
  const size_t named = used_cells(layout.heading);
  survey.width = named <= shortest.first ? std::max(longest.first, named) : longest.first;
  survey.decimal = notation.decide(options);
  survey.is_complex = notation.is_complex();

  if (shortest.first > survey.width) note(options, "ignored the empty cells at the end of every row");
  if (skipped.count > 0)
    note(options, "skipped {} comment or empty rows, first on line {}", skipped.count, skipped.first_line);
  if (commented.count > 0 && !options.comments)
    note(options, "skipped the comments after {} rows, first on line {}", commented.count,
         commented.first_line);
  strays.report(layout, survey, options);
  if (footnotes.count > 0) note(options, "skipped the text from line {} on", footnotes.first_line);
  return survey;
}

}  // namespace rowcol::io
