// CSV, TSV and space-separated numbers. Whatever is skipped or assumed gets a note.

#include <algorithm>

#include "core/visit.hpp"
#include "io/number.hpp"
#include "io/table_layout.hpp"

namespace rowcol::io {
namespace {

/// How often something happened, and on which line first.
struct Tally {
  int64_t count = 0;
  int64_t first_line = 0;

  void add(int64_t line) {
    if (count++ == 0) first_line = line;
  }
};

/// Calls `row(cells, line number)` for each row, and returns the lines that it skipped, blank ones apart.
template <class Row>
Tally for_each_row(TableLayout layout, int64_t last_line, Row row) {
  Tally skipped;
  Cells cells;
  do {
    const std::string_view line = layout.lines.text();
    if (trimmed(line).empty()) continue;
    split_cells(line, layout.separator, cells);
    if (is_comment(line) || std::ranges::all_of(cells, &std::string_view::empty)) {
      skipped.add(layout.lines.number());
    } else {
      row(cells, layout.lines.number());
    }
  } while (layout.lines.number() < last_line && next_row(layout.lines));
  return skipped;
}

/// Which decimal mark all the numbers suit.
class DecimalMark {
 public:
  explicit DecimalMark(char separator) : separator_(separator) {}

  void add(std::string_view cell, int64_t line) {
    if (cell.find(',') != std::string_view::npos) {
      commas_.add(line);
      if (!suits_decimal(cell, '.', separator_)) against_point_.add(line);
    }
    if (against_comma_.count == 0 && !suits_decimal(cell, ',', separator_)) against_comma_.add(line);
  }

  char decide(const LoadOptions& options) const {
    const char mark = options.decimal.value_or(commas_.count > 0 && against_comma_.count == 0 ? ',' : '.');
    const Tally& against = mark == '.' ? against_point_ : against_comma_;
    if (against.count > 0 && options.decimal)
      fail(ErrorKind::value, "line {} has a number whose decimal mark is not \"{}\"", against.first_line,
           mark);
    if (against.count > 0) {
      fail(ErrorKind::value, "line {} has a decimal comma, but line {} a decimal point", against.first_line,
           against_comma_.first_line);
    }
    if (options.decimal || commas_.count == 0) return mark;
    // Semicolons are what a spreadsheet writes where commas mark decimals.
    if (mark == ',' && against_point_.count == 0 && separator_ != ';') {
      fail(ErrorKind::value,
           "line {} has a comma within a value, which could mark decimals or thousands; give decimal "
           "(--decimal) as \",\" or \".\"",
           commas_.first_line);
    }
    note(options, "read commas as {} marks, first on line {}", mark == ',' ? "decimal" : "thousands",
         commas_.first_line);
    return mark;
  }

 private:
  char separator_;
  Tally commas_;
  Tally against_point_;
  Tally against_comma_;
};

struct Survey {
  int64_t rows = 0;
  int64_t width = 0;  ///< With the skipped columns, but without those that trailing separators make.
  int64_t last_line = 0;
  char decimal = '.';
  bool is_complex = false;
};

/// Three digits with a leading zero, as in 1,050.25.
bool looks_like_thousands(std::string_view cell) {
  return cell.starts_with('0') && std::min(cell.size(), cell.find_first_not_of("0123456789")) == 3;
}

/// Text below a table, such as its source.
bool is_footnote(const Cells& cells, const TableLayout& layout, int64_t width) {
  return width > 1 && kind_of(cells[0], layout.separator) == CellKind::label &&
         (layout.separator == ' '
              ? std::ssize(cells) != width && !layout.skips(0)
              : std::all_of(cells.begin() + 1, cells.end(), [](auto cell) { return cell.empty(); }) &&
                    (!layout.skips(0) || cells.size() == 1));
}

Survey survey_table(const TableLayout& layout, const LoadOptions& options) {
  Survey survey;
  int64_t fewest_cells = std::numeric_limits<int64_t>::max();
  int64_t shortest_line = 0;
  int64_t longest_line = 0;
  DecimalMark decimal(layout.separator);
  Tally groups;
  Tally footnotes;
  std::string_view last_label;
  const bool may_group = layout.separator == ',' || layout.separator == ' ';
  const Tally skipped = for_each_row(layout, INT64_MAX, [&](const Cells& cells, int64_t line) {
    if (std::ssize(cells) < survey.width || cells.back().empty() || layout.separator == ' ') {
      if (is_footnote(cells, layout, survey.width)) return footnotes.add(line);
    }
    if (footnotes.count > 0)
      fail(ErrorKind::value, "line {} is text between rows of numbers; start it with #",
           footnotes.first_line);
    ++survey.rows;
    last_label = cells[0];
    survey.last_line = line;
    if (std::ssize(cells) < fewest_cells)
      std::tie(fewest_cells, shortest_line) = std::pair(std::ssize(cells), line);
    for (int64_t column = 0; column < std::ssize(cells); ++column) {
      const std::string_view cell = cells[column];
      if (cell.empty()) continue;
      if (column >= survey.width) std::tie(survey.width, longest_line) = std::pair(column + 1, line);
      if (layout.skips(column)) continue;
      decimal.add(cell, line);
      if (column > 0 && may_group && looks_like_thousands(cell)) groups.add(line);
      survey.is_complex =
          survey.is_complex || (std::string_view("ijIJ)").find(cell.back()) != std::string_view::npos &&
                                kind_of(cell, layout.separator) == CellKind::number);
    }
  });
  if (fewest_cells < survey.width) {
    const std::string hint =
        layout.separator == ',' && survey.width == 2
            ? R"(; if commas mark decimals, give decimal (--decimal) as ",")"
        : shortest_line == layout.lines.number()
            ? fmt::format("; if the first is a title, give skip_rows (--skip-rows) as {}", shortest_line)
            : "";
    fail(ErrorKind::value, "the rows differ in length: line {} has {} and line {} has {} values{}",
         shortest_line, fewest_cells, longest_line, survey.width, hint);
  }
  survey.decimal = decimal.decide(options);
  if (groups.count > 0) {
    note(options,
         "line {} has a cell like 000, which is read as a column of its own, not as a group of thousands",
         groups.first_line);
  }
  if (fewest_cells > survey.width) note(options, "ignored the empty cells at the end of every row");
  if (skipped.count > 0)
    note(options, "skipped {} comment or empty rows, first on line {}", skipped.count, skipped.first_line);
  if (const std::string label = lower_case(last_label);
      label.starts_with("total") || label == "sum" || label == "grand total")
    note(options, "read line {} as data, though it may hold totals; start it with # to skip it",
         survey.last_line);
  if (footnotes.count > 0) note(options, "skipped the text from line {} on", footnotes.first_line);
  return survey;
}

/// Whether the cell is an integer with more digits than float64 keeps.
bool loses_digits(std::string_view cell) {
  if (cell.size() < 16) return false;
  const auto exact = cell.starts_with('-') ? cell.substr(1) : cell;
  uint64_t whole = 0;
  return parses_whole(exact, whole) && static_cast<long double>(whole) != static_cast<double>(whole);
}

[[noreturn]] void reject_cell(std::string_view cell, int64_t line, int64_t column, DType dtype,
                              const TableLayout& layout) {
  const CellKind kind = kind_of(cell, layout.separator);
  fail(ErrorKind::value, "line {}, column {}: \"{}\" is not a number{}", line, column + 1, printable(cell),
       kind == CellKind::number ? fmt::format(" that {} can hold", name_of(dtype))
       : column == 0            ? "; if that column holds labels, give skip_columns (--skip-columns) as 1"
                                : "");
}

template <class T>
void fill_table(const TableLayout& layout, const Survey& survey, const Array& table,
                const LoadOptions& options) {
  auto* next = static_cast<T*>(table.data);
  Tally missing;
  Tally rounded;
  std::string storage;
  for_each_row(layout, survey.last_line, [&](const Cells& cells, int64_t line) {
    for (auto column = static_cast<int64_t>(layout.skipped_columns); column < survey.width; ++column) {
      const std::string_view cell = ungrouped(cells[column], survey.decimal, layout.separator, storage);
      if (layout.skips(column)) {
        if (!std::isfinite(parse_number<double>(cell).value_or(NAN))) continue;
        fail(ErrorKind::value, "line {} has a number in column {}, which above holds labels or nothing", line,
             column + 1);
      }
      if (cell.empty()) missing.add(line);
      if (!options.dtype && loses_digits(cell)) rounded.add(line);
      const std::optional<T> value = parse_number<T>(cell.empty() ? "nan" : cell);
      if (!value) reject_cell(cells[column], line, column, table.dtype, layout);
      *next++ = *value;
    }
  });
  if (missing.count > 0)
    note(options, "read {} empty cells as NaN, first on line {}", missing.count, missing.first_line);
  if (rounded.count > 0) {
    note(options, "rounded {} long integers, first on line {}; the dtype int64 or uint64 keeps them",
         rounded.count, rounded.first_line);
  }
}

/// Within a quoted cell, a quotation mark is written twice.
std::string without_doubled_quotes(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); at += cell.substr(at, 2) == "\"\"" ? 2 : 1) text += cell[at];
  return text;
}

std::vector<std::string> column_names(const TableLayout& layout, int64_t width) {
  Cells cells;
  if (!layout.heading.empty()) split_cells(layout.heading, layout.separator, cells);
  while (std::ssize(cells) > width && cells.back().empty()) cells.pop_back();
  if (std::ssize(cells) + 1 == width && layout.skips(0)) cells.insert(cells.begin(), "");
  if (std::ssize(cells) != width) return {};
  std::vector<std::string> names;
  for (std::size_t column = 0; const std::string_view cell : cells) {
    if (layout.skips(column++)) continue;
    names.push_back(as_utf8(without_doubled_quotes(cell)));
  }
  return names;
}

}  // namespace

Loaded read_table(const FileBytes& file, const LoadOptions& options) {
  std::string storage;
  const TableLayout layout = find_table(decode_text(file.text(), storage), options);
  const Survey survey = survey_table(layout, options);
  const DType dtype = options.dtype.value_or(survey.is_complex ? DType::complex128 : DType::float64);
  int64_t columns = 0;
  for (int64_t column = 0; column < survey.width; ++column) columns += layout.skips(column) ? 0 : 1;
  Array table = empty({survey.rows, columns}, dtype);
  visit(dtype, [&]<class T>(Tag<T>) { fill_table<T>(layout, survey, table, options); });
  // A table has no way to say that it is a vector.
  if (options.shape == Dims{table.size()} && (survey.rows == 1 || columns == 1)) {
    table = row_major_array(table.data, *options.shape, dtype, table.owner);
  }
  return {.array = table, .column_names = column_names(layout, survey.width)};
}

}  // namespace rowcol::io
