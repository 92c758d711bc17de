// What a table holds besides its spectra: names, classes, totals, and columns about the bands.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/scene/headings.hpp"
#include "io/scene/libraries.hpp"
#include "io/scene/sheet.hpp"
#include "io/scene/wavelengths.hpp"

namespace rowcol::detail {
namespace {

using Positions = std::vector<std::int64_t>;

Array rows_at(const Array& matrix, const Positions& rows) {
  std::vector<Array> parts;
  for (const std::int64_t row : rows) parts.push_back(matrix.slice(0, row, 1));
  return stacked(parts);
}

std::vector<std::string> cells_at(const std::vector<std::string>& cells, const Positions& rows) {
  std::vector<std::string> chosen;
  for (const std::int64_t row : rows) chosen.push_back(cells[row]);
  return chosen;
}

bool holds_only(const io::TextColumn& column, std::string_view characters) {
  return std::ranges::all_of(column.cells, [&](const std::string& cell) {
    return cell.find_first_not_of(characters) == std::string::npos;
  });
}

bool holds_numbers(const io::TextColumn& column) { return holds_only(column, "0123456789.,+-eE"); }

/// The first of those that fit best, or null. Words make better names than numbers.
const io::TextColumn* column_of_names(const std::vector<io::TextColumn>& labels) {
  const auto best = std::ranges::max_element(labels, {}, [](const io::TextColumn& column) {
    return (heads_names(column.heading) ? 2 : 0) + (holds_numbers(column) ? 0 : 1);
  });
  return best == labels.end() ? nullptr : &*best;
}

}  // namespace

void tidy_columns(Sheet& sheet, FileInfo& info, Notes& notes) {
  const std::vector<std::string>& names = info.column_names;
  if (std::ssize(names) != sheet.spectra.shape[1]) return;
  const Array columns = sheet.spectra.swap_axes(0, 1);
  std::int64_t axis = std::ranges::find_if(names, names_wavelengths) - names.begin();
  const auto numbers_rows = [&](std::int64_t column) {
    return names_band_numbers(names[column]) ||
           (column < axis && only_counts(first_row(columns.slice(0, column, 1))));
  };
  if (axis == std::ssize(names)) {
    if (!has_axis_column(sheet.spectra, info)) return;
    axis = 0;
  }
  Positions kept{axis};
  Positions others;
  for (std::int64_t column = 0; column < std::ssize(names); ++column) {
    if (column == axis || (names[column].empty() && numbers_rows(column))) continue;
    const bool is_other =
        names_no_spectrum(names[column]) || numbers_rows(column) ||
        (names_wavelengths(names[column]) && is_steady(first_row(columns.slice(0, column, 1))));
    (is_other ? others : kept).push_back(column);
  }
  if (kept.size() == 1 || (axis == 0 && kept.size() == names.size())) return;
  if (!others.empty())
    notes.push_back(
        fmt::format("took no spectrum from \"{}\"", fmt::join(cells_at(names, others), "\", \"")));
  sheet.spectra = rows_at(columns, kept).swap_axes(0, 1);
  info.column_names = cells_at(names, kept);
}

bool drop_totals(Sheet& sheet, Notes& notes) {
  Positions kept;
  std::string total;
  for (std::int64_t row = 0; row < sheet.spectra.shape[0]; ++row) {
    const auto column = std::ranges::find_if(
        sheet.labels, [&](const io::TextColumn& labels) { return names_a_total(labels.cells[row]); });
    if (column == sheet.labels.end()) {
      kept.push_back(row);
    } else {
      total = column->cells[row];
    }
  }
  if (total.empty() || kept.empty()) return false;
  notes.push_back(fmt::format("took no spectrum from \"{}\"", total));
  sheet.spectra = rows_at(sheet.spectra, kept);
  for (io::TextColumn& column : sheet.labels) column.cells = cells_at(column.cells, kept);
  return true;
}

void note_labels_of_numbers(const Sheet& sheet, Notes& notes) {
  std::vector<std::string> headings;
  for (const io::TextColumn& column : sheet.labels) {
    const bool is_index = column.heading.empty() && holds_only(column, "0123456789");
    if (holds_numbers(column) && !is_index && !heads_labels(column.heading))
      headings.push_back(column.heading);
  }
  if (!headings.empty())
    notes.push_back(fmt::format("took no band from the numbers under \"{}\"", fmt::join(headings, "\", \"")));
}

std::optional<LibraryData> from_long_form(const Sheet& sheet, const FileInfo& info) {
  if (!has_axis_column(sheet.spectra, info) || !names_wavelengths(info.column_names[0])) return std::nullopt;
  std::set<double> distinct;
  for (const double wavelength : first_row(sheet.spectra.swap_axes(0, 1))) {
    if (std::isnan(wavelength)) return std::nullopt;  // The library's own check reports it.
    distinct.insert(wavelength);
  }
  const bool repeats = 3 * std::ssize(distinct) < 2 * sheet.spectra.shape[0];
  const io::TextColumn* const names = column_of_names(sheet.labels);
  if (names == nullptr || sheet.spectra.shape[1] != 2 || !(repeats || heads_names(names->heading))) {
    if (!repeats) return std::nullopt;
    fail(ErrorKind::value,
         "its wavelengths repeat; a table with a row for each value needs names in a column of labels, and "
         "one column of values; if the names are numbers, give skip_columns (--skip-columns)");
  }
  std::map<std::string, Positions> rows;
  for (std::int64_t row = 0; row < sheet.spectra.shape[0]; ++row) rows[names->cells[row]].push_back(row);
  // Labels that never repeat name the bands.
  if (std::ssize(rows) == sheet.spectra.shape[0]) return std::nullopt;
  std::vector<LibraryData> parts;
  for (const std::string& name : names->cells) {
    const auto own = rows.extract(name);
    if (own.empty()) continue;
    Sheet part{rows_at(sheet.spectra, own.mapped()).swap_axes(0, 1), {}};
    part.take_first_row_as_axis(info.column_names[0]);
    if (std::set(part.metadata.wavelengths.begin(), part.metadata.wavelengths.end()).size() * 3 <
        own.mapped().size() * 2)
      fail(ErrorKind::value, "the wavelengths of \"{}\" repeat; each spectrum needs a name of its own", name);
    for (const io::TextColumn& column : sheet.labels)
      part.labels.push_back({column.heading, {column.cells[own.mapped()[0]]}});
    parts.push_back(labelled_library(part));
  }
  return joined(std::move(parts));
}

LibraryData labelled_library(Sheet sheet) {
  const io::TextColumn* const names = column_of_names(sheet.labels);
  if (names != nullptr) sheet.metadata.spectra_names = names->cells;
  LibraryData library = library_of(sheet.spectra, {.metadata = sheet.metadata});
  library.is_axis_guessed = sheet.is_axis_guessed;
  for (const io::TextColumn& column : sheet.labels) {
    if (!names_an_axis(column.heading) && !(&column == names && heads_names(column.heading)))
      library.classes.push_back({column.heading, column.cells});
  }
  return library;
}

}  // namespace rowcol::detail
