#include "io/table/headings.hpp"

#include <algorithm>

#include "io/common/number.hpp"
#include "io/table/rule.hpp"

namespace rowcol::io {
namespace {

/// The cells after the first that are not skipped, if all are whole numbers.
std::vector<int64_t> whole_numbers(const Row& row, const TableLayout& layout) {
  std::vector<int64_t> numbers;
  for (size_t column = 1; column < row.cells.size(); ++column) {
    if (layout.skips(column) || row.cells[column].empty()) continue;
    if (!parses_whole(row.cells[column], numbers.emplace_back())) return {};
  }
  return numbers;
}

bool are_years(const std::vector<int64_t>& numbers) {
  return !numbers.empty() &&
         std::ranges::all_of(numbers, [](int64_t year) { return year >= 1800 && year <= 2200; });
}

/// Above labels or an index, pandas and R start a heading of numbers with an empty cell. Other signs of such
/// a heading are not sure, and are errors.
bool is_heading_of_numbers(Rows above, const Row& row, const Row& next, const TableLayout& layout) {
  const std::vector<int64_t> numbers = whole_numbers(row, layout);
  const std::vector<int64_t> below = whole_numbers(next, layout);
  const bool has_corner =
      row.cells[0].empty() && (layout.has_labels() || (!layout.skips(0) && counts_from(0, numbers)));
  const bool has_heading =
      !above.empty() && !above.back().cells[0].empty() && layout.is_named_by(above.back().cells);
  if (has_corner && !has_heading) return true;
  const size_t last = std::min(used_cells(row.cells), used_cells(next.cells)) - 1;
  const char* doubt = nullptr;
  if (has_corner) doubt = "numbers";
  if (above.empty() && !layout.skips(last) && row.is_quoted(last) && !next.is_quoted(last) &&
      next.kinds[last] == CellKind::number && row.cells[last].find(',') == std::string_view::npos)
    doubt = "quoted numbers";
  if (layout.has_labels() && are_years(numbers) && !are_years(below)) doubt = "years";
  if (layout.has_labels() && counts_from(0, numbers) && numbers.size() > 1 && below.empty())
    doubt = "column numbers";
  if (doubt == nullptr) return false;
  fail(ErrorKind::value,
       "line {0} could be a heading of {1}; give skip_rows (--skip-rows) as {0} if it is, else as {2}",
       row.line.number(), doubt, row.line.number() - 1);
}

/// Under several headings, pandas names its index in a row without values. Its headings start with an empty
/// cell, or repeat a name.
bool is_level_of_names(const Row& row) {
  const auto names = std::span(row.cells).first(used_cells(row.cells));
  return names[0].empty() || std::ranges::adjacent_find(names) != names.end();
}

/// Whether the line above a row is one too, although it has no plain number. Under a heading, a label without
/// values is, and so is <0.01 or 5%. Without one, these are a title and names, except for a date above dates
/// and a lone amount.
bool is_row_without_numbers(Rows above, const Row& row, const Row& next, const TableLayout& layout,
                            const LoadOptions& options) {
  if (!layout.has_width(row.cells)) return false;
  const auto is_heading = [&](const Row& line) { return layout.is_named_by(line.cells); };
  const auto headings = std::ranges::count_if(above, is_heading);
  const bool has_levels = std::ranges::any_of(
      above, [&](const Row& line) { return is_heading(line) && is_level_of_names(line); });
  size_t filled = 0;
  size_t amounts = 0;
  for (size_t column = 0; column < row.cells.size(); ++column) {
    if (layout.skips(column) || row.cells[column].empty()) continue;
    ++filled;
    if (row.kinds[column] == CellKind::broken && !joins_numbers(row.cells[column], layout.separator) &&
        row.cells[column].find_first_of("0123456789") != std::string_view::npos)
      ++amounts;
  }
  if (filled > 0) {
    const bool is_below_names = headings > 0 && !(has_levels && row.cells[0].empty());
    return 2 * amounts >= filled && (is_below_names || (filled == 1 && !row.cells[0].empty()));
  }
  return row.precedes(next) &&
         (headings == 1 || (headings == 0 ? options.skip_rows.has_value() : !has_levels) ||
          row.kinds[0] == CellKind::number ||
          (is_date_or_time(row.cells[0]) && is_date_or_time(next.cells[0])));
}

size_t find_start(const Sample& sample, const TableLayout& layout, const LoadOptions& options) {
  const Rows lines = sample.lines;
  size_t start =
      std::ranges::find_if(lines, [&](const Row& row) { return is_data(row, layout); }) - lines.begin();
  if (start == lines.size()) {
    for (start = 0; lines[start].line.number() < sample.rows[0].line.number();) ++start;
  }
  if (!options.skip_rows && start + 1 < lines.size() &&
      is_heading_of_numbers(lines.first(start), lines[start], lines[start + 1], layout))
    return start + 1;
  while (start > 0 &&
         is_row_without_numbers(lines.first(start - 1), lines[start - 1], lines[start], layout, options))
    --start;
  return start;
}

}  // namespace

size_t find_headings(const Sample& sample, TableLayout& layout, const LoadOptions& options) {
  const size_t start = find_start(sample, layout, options);
  const Rows above = Rows(sample.lines).first(start);
  const Row& first = sample.lines[start];
  layout.first_line = first.line.number();
  for (const Row& row : above) check_heading(row, layout);
  if (above.empty() && first.cells[0].empty() && !layout.skips(0) && !options.skip_rows &&
      !options.skip_columns) {
    fail(ErrorKind::value,
         "line {} starts with an empty cell, as a heading above an index does; give skip_rows and "
         "skip_columns (--skip-rows, --skip-columns), as 0 if it is a missing value",
         layout.first_line);
  }
  if (!above.empty()) layout.heading = above.back().cells;
  if (layout.heading.size() == 1 && first.cells.size() == 2 && layout.separator == ',' &&
      !options.separator && !options.decimal &&
      first.line.text().find_first_not_of("+-0123456789,") == std::string_view::npos) {
    fail(ErrorKind::value,
         "line {} has a heading of one cell above it, so \"{}\" could be one number or two; give decimal "
         "(--decimal) as \",\" or \".\"",
         layout.first_line, printable(first.line.text()));
  }
  return start;
}

void note_headings(Rows above, const Row& first, TableLayout& layout, const LoadOptions& options) {
  if (above.size() > 1) {
    note(options, "skipped {} line{} of titles from line {} on: {}", above.size() - 1,
         above.size() > 2 ? "s" : "", above[0].line.number(), printable(above[0].line.text()));
  }
  if (!above.empty()) {
    const Row& heading = above.back();
    note_as(layout.label_notes, options, "skipped line {} as a heading{}: {}", heading.line.number(),
            layout.has_width(heading.cells)
                ? ""
                : fmt::format(" of {} cells above rows of {}", heading.cells.size(), first.cells.size()),
            printable(heading.line.text()));
  }
  const auto has_names = [&](const Row& row) {
    return layout.is_named_by(row.cells) || (used_cells(row.cells) + 1 == layout.width && layout.width > 2);
  };
  if (layout.has_labels() && !options.skip_rows && std::ranges::none_of(above, has_names)) {
    note_as(layout.label_notes, options,
            "read line {0} as data; if its numbers head the columns, give skip_rows (--skip-rows) as {0}",
            first.line.number());
  }
}

}  // namespace rowcol::io
