// CSV, TSV and space-separated numbers. Whatever is skipped or assumed gets a note.

#include "core/visit.hpp"
#include "io/common/number.hpp"
#include "io/table/labels.hpp"
#include "io/table/survey.hpp"
#include "io/table/table.hpp"

namespace rowcol::io {
namespace {

/// Whether the cell is an integer with more digits than float64 keeps.
bool loses_digits(std::string_view cell) {
  if (cell.size() < 16) return false;
  const auto exact = cell.starts_with('-') ? cell.substr(1) : cell;
  uint64_t whole = 0;
  return parses_whole(exact, whole) && static_cast<long double>(whole) != static_cast<double>(whole);
}

[[noreturn]] void reject_cell(std::string_view cell, int64_t line, size_t column, DType dtype,
                              const TableLayout& layout) {
  const bool is_number =
      cell.empty() || kind_of(cell, layout.separator) == CellKind::number || parse_real<double>(cell);
  const bool may_be_text =
      !is_number && (column == 0 || kind_of(cell, layout.separator) != CellKind::placeholder);
  fail(ErrorKind::value, "line {}, column {}: \"{}\" is not a number{}{}", line, column + 1, printable(cell),
       is_number ? fmt::format(" that {} can hold", name_of(dtype)) : "",
       may_be_text ? layout.how_to_skip(line) : "");
}

/// Whether the last row holds the sums of those above. Missing values do not count.
template <class T>
bool ends_in_sums(const T* values, int64_t rows, int64_t columns) {
  constexpr double tolerance = 1e-5;
  bool has_sum = false;
  if constexpr (!is_complex_v<T>) {
    for (int64_t column = 0; column < columns && rows > 2; ++column) {
      const auto at = [&](int64_t row) { return static_cast<double>(values[(row * columns) + column]); };
      double sum = 0;
      for (int64_t row = 0; row + 1 < rows; ++row) sum += std::isnan(at(row)) ? 0 : at(row);
      if (std::abs(at(rows - 1) - sum) > tolerance * std::max(std::abs(sum), 1e-7)) return false;
      has_sum = has_sum || (sum != 0 && std::isfinite(sum - at(rows - 1)));
    }
  }
  return has_sum;
}

template <class T>
void fill_table(const TableLayout& layout, const Survey& survey, const Array& table,
                const LoadOptions& options, detail::TableNotes& notes) {
  auto* next = static_cast<T*>(table.data);
  Tally missing;
  Tally rounded;
  std::string storage;
  const auto fill_row = [&](const Cells& cells, const Lines& row) {
    const int64_t line = row.number();
    for (size_t column = layout.skipped_columns; column < survey.width; ++column) {
      // A row of empty cells may be short.
      const std::string_view written = column < cells.size() ? cells[column] : "";
      const std::string_view cell = ungrouped(written, survey.decimal, layout.separator, storage);
      if (layout.skips(column)) {
        if (!std::isfinite(parse_number<double>(cell).value_or(NAN))) continue;
        fail(ErrorKind::value, "line {} has a number in column {}, which above holds labels or nothing{}",
             line, column + 1, layout.how_to_skip(line));
      }
      if (cell.empty()) missing.add(line);
      if (!options.dtype && loses_digits(cell)) rounded.add(line);
      const std::optional<T> value = parse_number<T>(cell.empty() ? "nan" : cell);
      if (!value) reject_cell(written, line, column, table.dtype, layout);
      *next++ = *value;
    }
  };
  for_each_row(layout, survey.last_line, fill_row, [](const Cells& /*cells*/, const Lines& /*line*/) {});
  // The names catch totals that are rounded, or means in some columns.
  const std::string label = lower_case(survey.last_label);
  if (layout.skips(0) && !is_date_or_time(label) && kind_of(label, layout.separator) != CellKind::number &&
      (label.starts_with("total") || is_one_of(label, {"sum", "grand total", "all"}) ||
       ends_in_sums(static_cast<const T*>(table.data), survey.rows, table.shape[1]))) {
    note_as(notes.on_totals, options, "read line {} as data, though it may hold totals{}", survey.last_line,
            layout.how_to_skip(survey.last_line));
  }
  if (missing.count > 0)
    note(options, "read {} empty cells as NaN, first on line {}", missing.count, missing.first_line);
  if (rounded.count > 0) {
    note(options, "rounded {} long integers, first on line {}; the dtype int64 or uint64 keeps them",
         rounded.count, rounded.first_line);
  }
}

std::vector<std::string> column_names(const TableLayout& layout, size_t width) {
  Cells cells = layout.heading;
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  if (cells.size() + 1 == width && layout.skips(0)) cells.insert(cells.begin(), "");
  if (cells.size() != width) return {};
  std::vector<std::string> names;
  for (std::size_t column = 0; const std::string_view cell : cells) {
    if (layout.skips(column++)) continue;
    names.push_back(cell_text(cell));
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
  for (size_t column = 0; column < survey.width; ++column) columns += layout.skips(column) ? 0 : 1;
  const Array table = empty({survey.rows, columns}, dtype);
  detail::TableNotes notes{layout.label_notes, {}};
  notes.on_labels.insert(notes.on_labels.end(), survey.label_notes.begin(), survey.label_notes.end());
  visit(dtype, [&]<class T>(Tag<T>) { fill_table<T>(layout, survey, table, options, notes); });
  return {
      .array = table,
      .column_names = column_names(layout, survey.width),
      .describe = [notes](Raster& raster, const LoadOptions& /*options*/) { raster.table_notes = notes; }};
}

}  // namespace rowcol::io
