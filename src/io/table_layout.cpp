#include "io/table_layout.hpp"

#include <algorithm>
#include <map>

#include "io/number.hpp"

namespace rowcol::io {
namespace {

using std::size_t;

/// A line under one separator.
struct Row {
  Lines line;
  Cells cells;
  std::vector<CellKind> kinds;

  Row(const Lines& from, char separator) : line(from) {
    split_cells(from.text(), separator, cells);
    for (const std::string_view cell : cells) kinds.push_back(kind_of(cell, separator));
  }

  bool has(CellKind kind, size_t first = 0) const {
    return first < kinds.size() &&
           std::find(kinds.begin() + static_cast<int64_t>(first), kinds.end(), kind) != kinds.end();
  }
};

void check_options(const LoadOptions& options) {
  if (options.decimal.value_or('.') != '.' && options.decimal != ',')
    fail(ErrorKind::value, R"(the decimal mark must be "." or ",")");
  if (options.separator && std::string_view(",;|: \t").find(*options.separator) == std::string_view::npos)
    fail(ErrorKind::value, "the separator must be a comma, semicolon, bar, colon, space or tab");
  if (options.skip_rows.value_or(0) < 0 || options.skip_columns.value_or(0) < 0)
    fail(ErrorKind::value, "skip_rows and skip_columns must be 0 or more");
}

/// The first lines that hold anything.
std::vector<Lines> sample_of(Lines lines) {
  constexpr size_t most_lines = 200;
  constexpr size_t enough_bytes = 1 << 20;
  std::vector<Lines> sample;
  for (size_t bytes = 0; sample.size() < (bytes < enough_bytes ? most_lines : 3) && next_row(lines);) {
    if (trimmed(lines.text()).empty() || is_comment(lines.text())) continue;
    sample.push_back(lines);
    bytes += lines.text().size();
  }
  return sample;
}

/// The lines that could be rows of numbers and labels, of the width that most of them have.
std::vector<Row> likely_rows(const std::vector<Lines>& sample, char separator, const LoadOptions& options) {
  const auto skipped = static_cast<size_t>(options.skip_columns.value_or(0));
  std::map<size_t, std::vector<Row>> by_width;
  for (const Lines& line : sample) {
    // A lone cell says nothing of the separator, and any separator may serve a table of them.
    const bool is_parted = trimmed(line.text()).find(separator) != std::string_view::npos;
    const bool may_be_one_cell =
        separator == ' ' && (options.decimal == ',' || line.text().find(',') == std::string_view::npos ||
                             line.text().starts_with('"'));
    if (!is_parted && !may_be_one_cell && !options.separator) continue;
    Row row(line, separator);
    if (row.has(CellKind::number, skipped) && !row.has(CellKind::broken, skipped))
      by_width[row.cells.size()].push_back(std::move(row));
  }
  std::vector<Row> most;
  for (auto& [width, rows] : by_width) {
    if (rows.size() >= most.size()) most = std::move(rows);
  }
  return most;
}

std::pair<char, std::vector<Row>> find_separator(const std::vector<Lines>& sample,
                                                 const LoadOptions& options) {
  if (options.separator) return {*options.separator, likely_rows(sample, *options.separator, options)};
  std::pair<char, std::vector<Row>> best;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    if (separator == ',' && options.decimal == ',' && !sample.back().text().starts_with('"')) continue;
    std::vector<Row> rows = likely_rows(sample, separator, options);
    // Any line can be parted at its spaces, so one that another separator parts as well does not count twice.
    const bool is_fallback = separator == ' ' && !best.second.empty() && !rows.empty() &&
                             rows[0].cells.size() <= best.second[0].cells.size() &&
                             best.second.back().line.number() >= rows.back().line.number();
    if (rows.size() > best.second.size() && !is_fallback) best = {separator, std::move(rows)};
  }
  return best;
}

std::vector<bool> find_labels(const std::vector<Row>& rows) {
  std::vector<bool> labels(rows[0].cells.size());
  for (size_t column = 0; column < labels.size(); ++column) {
    const auto count = [&](CellKind kind) {
      return std::ranges::count_if(rows, [&](const Row& row) { return row.kinds[column] == kind; });
    };
    labels[column] = count(CellKind::label) > count(CellKind::number);
  }
  return labels;
}

bool is_data(const Row& row, const TableLayout& layout) {
  bool has_number = false;
  for (size_t column = 0; column < row.kinds.size(); ++column) {
    if (layout.skips(column) || row.kinds[column] == CellKind::empty) continue;
    if (row.kinds[column] != CellKind::number) return false;
    has_number = true;
  }
  return has_number;
}

/// Whether the cells after the first are whole numbers that rise, from `lowest` to at most `highest`.
bool rises(const Row& row, int64_t lowest, int64_t highest) {
  return std::all_of(row.cells.begin() + 1, row.cells.end(), [&](std::string_view cell) {
    int64_t value = 0;
    return parses_whole(cell, value) && value <= highest && std::exchange(lowest, value + 1) <= value;
  });
}

/// A row of numbers can be the heading of a table with a column of labels or an index.
bool is_heading_of_numbers(const Row& first, const TableLayout& layout) {
  const auto width = std::ssize(first.cells);
  if (first.cells[0].empty() && (layout.skips(0) || rises(first, 0, width - 2))) return true;
  if (layout.skips(0) && width > 2 && rises(first, 1800, 2200)) {
    fail(ErrorKind::value,
         "line {} could be a heading of years; give skip_rows (--skip-rows) as {} if it is, else as {}",
         first.line.number(), first.line.number(), first.line.number() - 1);
  }
  return false;
}

/// Rows of one cell outvote any separator, which must not make a heading of the wider rows above them.
void reject_wider_row(const Lines& line, const Row& first) {
  for (const char separator : {';', '|', ','}) {
    const Row row(line, separator);
    if (row.cells.size() > 1 && std::ranges::count(row.kinds, CellKind::number) == std::ssize(row.kinds)) {
      fail(
          ErrorKind::value,
          "the rows differ in length: line {} has {} values and line {} has 1; if the first is a title, give "
          "skip_rows (--skip-rows) as {}",
          line.number(), row.cells.size(), first.line.number(), line.number());
    }
  }
}

void skip_heading(const Row& row, const Row& first, const TableLayout& layout, bool is_last,
                  const LoadOptions& options) {
  const size_t columns = first.cells.size();
  if (columns == 1) reject_wider_row(row.line, first);
  const bool has_width = row.cells.size() == columns || row.cells.size() == columns + 1;
  const bool has_corner = row.cells[0].empty() && row.cells.size() == columns;
  if (row.has(CellKind::number, layout.skipped_columns) && !has_corner &&
      (row.kinds[0] == CellKind::number || has_width)) {
    size_t column = layout.skipped_columns;
    while (column + 1 < row.kinds.size() && (layout.skips(column) || row.kinds[column] <= CellKind::number))
      ++column;
    fail(ErrorKind::value,
         "line {} mixes numbers with \"{}\"; if it is a heading, give skip_rows (--skip-rows) as {}",
         row.line.number(), printable(row.cells[column]), row.line.number());
  }
  const bool is_mismatch = is_last && row.cells.size() != columns;
  if (is_mismatch && row.cells.size() == 1 && columns == 2 && layout.separator == ',' && !options.separator &&
      !options.decimal && first.line.text().find_first_not_of("+-0123456789,") == std::string_view::npos) {
    fail(ErrorKind::value,
         "line {} has a heading of one cell above it, so \"{}\" could be one number or two; give decimal "
         "(--decimal) as \",\" or \".\"",
         first.line.number(), printable(first.line.text()));
  }
  note(options, "skipped line {} as a heading{}: {}", row.line.number(),
       is_mismatch ? fmt::format(" of {} cells above rows of {}", row.cells.size(), columns) : "",
       printable(row.line.text()));
}

/// pandas and R number the rows in a column without a heading.
bool has_index(const Row& heading, const Row& first) {
  const std::string_view line = trimmed(first.line.text());
  if (heading.cells.size() + 1 == first.cells.size()) return line.starts_with('"') && !line.ends_with('"');
  return heading.cells.size() == first.cells.size() && heading.cells[0].empty() && heading.cells.size() > 1 &&
         !heading.cells[1].empty();
}

/// The columns at the left that are empty in all rows, as when a sheet's table starts in column B.
size_t count_margin(const std::vector<Row>& rows) {
  size_t margin = 0;
  while (rows.size() > 1 &&
         std::ranges::all_of(rows, [&](const Row& row) { return row.cells[margin].empty(); }))
    ++margin;
  return margin;
}

void note_columns(const TableLayout& layout, const Row& first, const LoadOptions& options) {
  for (size_t column = 0; column < first.cells.size() && !options.skip_columns; ++column) {
    if (!layout.skips(column)) continue;
    const std::string_view cell = first.cells[column];
    note(options, "skipped column {} as {}", column + 1,
         cell.empty() ? "empty" : "labels, such as " + printable(cell));
  }
}

}  // namespace

TableLayout find_table(std::string_view text, const LoadOptions& options) {
  check_options(options);
  Lines lines(text);
  while (lines.number() < options.skip_rows.value_or(0) && lines.next()) continue;
  const std::vector<Lines> sample = sample_of(lines);
  if (sample.empty()) fail(ErrorKind::value, "it holds no numbers");
  const auto [separator, rows] = find_separator(sample, options);
  if (rows.empty()) {
    fail(ErrorKind::value, "no line up to {} is a row of numbers; that line is: {}", sample.back().number(),
         printable(sample.back().text()));
  }

  TableLayout layout{lines, separator, lines.text(), static_cast<size_t>(options.skip_columns.value_or(0))};
  if (!options.skip_columns) {
    layout.label_columns = find_labels(rows);
    std::fill_n(layout.label_columns.begin(), count_margin(rows), true);
    // A name such as 007 or NA may stand among the others.
    if (layout.label_columns[0] && count_margin(rows) == 0) layout.skipped_columns = 1;
  }
  auto start = std::ranges::find_if(
      sample, [&](const Lines& line) { return is_data(Row(line, layout.separator), layout); });
  if (start == sample.end()) start = std::ranges::find(sample, rows[0].line.number(), &Lines::number);
  const bool may_be_heading = !options.skip_rows && start + 1 != sample.end() && count_margin(rows) == 0;
  if (may_be_heading && is_heading_of_numbers(Row(*start, separator), layout)) ++start;

  const Row first(*start, separator);
  for (auto line = sample.begin(); line != start; ++line) {
    const Row heading(*line, separator);
    if (line + 1 == start && !options.skip_columns && has_index(heading, first)) layout.skipped_columns = 1;
    skip_heading(heading, first, layout, line + 1 == start, options);
    layout.heading = line->text();
  }
  if (first.cells[0].empty() && start == sample.begin() && !layout.skips(0) && !options.skip_rows &&
      !options.skip_columns) {
    fail(ErrorKind::value,
         "line {} starts with an empty cell, as a heading above an index does; give skip_rows and "
         "skip_columns "
         "(--skip-rows, --skip-columns), as 0 if it is a missing value",
         start->number());
  }
  note_columns(layout, first, options);
  layout.lines = *start;
  return layout;
}

}  // namespace rowcol::io
