// Spectra in a matrix or a table: which way they run, and where their wavelengths are.

#include "io/scene/sheet.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "io/scene/headings.hpp"
#include "io/scene/wavelengths.hpp"

namespace rowcol::detail {
namespace {

/// Whether the first row is far above all others, as nanometres are above reflectances and percentages.
bool first_row_towers(const View& spectra) {
  const Array values = copy(spectra, {.dtype = DType::float64});
  const std::span all(values.as<double>(), values.size());
  const auto bands = static_cast<std::size_t>(spectra.shape[1]);
  return std::ranges::all_of(all.first(bands), [](double value) { return value >= 300; }) &&
         std::ranges::none_of(all.subspan(bands), [](double value) { return value > 2; });
}

bool has_heading_of_numbers(const Sheet& sheet, const FileInfo& info) {
  // A title above it leaves most columns without a name.
  const bool has_other_heading = !info.column_names.empty() && !info.column_names.back().empty();
  if (has_other_heading || sheet.labels.empty() || sheet.spectra.shape[0] < 2) return false;
  const std::string& corner = sheet.labels[0].cells[0];
  const std::vector<double> first = first_row(sheet.spectra);
  return looks_like_nanometres(first) ||
         (heads_labels(corner) && corner.find_first_of("0123456789") == std::string::npos &&
          std::ranges::count(sheet.labels[0].cells, corner) == 1 &&
          std::ranges::none_of(first, [](double value) { return value <= 0; }));
}

/// For a matrix that does not say which way its spectra run.
bool runs_down_columns(const Sheet& sheet, const FileInfo& info, const SceneData* scene, Notes& notes) {
  const Dims& shape = sheet.spectra.shape;
  const bool are_columns_named = !info.column_names.empty();
  if (scene == nullptr) return shape[1] == 1 || (are_columns_named && sheet.labels.empty());
  if (shape[0] != scene->bands() || shape[1] != scene->bands()) return shape[0] == scene->bands();
  if (are_columns_named || shape[0] > 1)
    notes.push_back(fmt::format("took each {} as a spectrum", are_columns_named ? "column" : "row"));
  return are_columns_named;
}

bool is_axis_of(const SceneData* scene, std::vector<double> numbers) {
  if (scene == nullptr) return false;
  std::vector<double> axis = scene->metadata.wavelengths;
  if (axis.empty()) {
    axis.resize(scene->bands());
    std::iota(axis.begin(), axis.end(), 1.0);
  }
  std::ranges::sort(axis);
  std::ranges::sort(numbers);
  return is_same_axis(numbers, axis);
}

}  // namespace

bool has_axis_column(const View& table, const FileInfo& info) {
  if (info.column_names.size() < 2 || (info.column_names[0] + info.column_names[1]).empty() ||
      !names_an_axis(info.column_names[0]) || table.rank() != 2 || is_complex(table.dtype))
    return false;
  return is_steady(first_row(table.swap_axes(0, 1))) || names_wavelengths(info.column_names[0]);
}

void Sheet::take_first_row_as_axis(const std::string& heading) {
  metadata.wavelengths = first_row(spectra);
  metadata.wavelength_units = names_band_numbers(heading) ? "index" : unit_in(heading);
  spectra = spectra.slice(0, 1, spectra.shape[0] - 1);
  if (!metadata.spectra_names.empty()) metadata.spectra_names.erase(metadata.spectra_names.begin());
  for (io::TextColumn& column : labels) {
    column.heading = column.cells[0];
    column.cells.erase(column.cells.begin());
  }
}

void Sheet::turn(const FileInfo& info) {
  spectra = spectra.swap_axes(0, 1);
  metadata.spectra_names = info.column_names;
  labels.clear();
}

void arrange(Sheet& sheet, const FileInfo& info, const SceneData* scene, Notes& notes) {
  if (has_axis_column(sheet.spectra, info)) {
    sheet.turn(info);
    return sheet.take_first_row_as_axis(info.column_names[0]);
  }
  if (const Metadata axis = wavelengths_in(info.column_names);
      axis.wavelengths.size() > 1 && !only_counts(axis.wavelengths)) {
    sheet.metadata.wavelengths = axis.wavelengths;
    sheet.metadata.wavelength_units = axis.wavelength_units;
    return;
  }
  if (has_heading_of_numbers(sheet, info))
    return sheet.take_first_row_as_axis(std::string(sheet.labels[0].cells[0]));
  // A matrix that fits the cube as it is may hold a smooth spectrum first.
  const bool fits = scene != nullptr && std::ranges::count(sheet.spectra.shape, scene->bands()) > 0;
  const View columns = sheet.spectra.swap_axes(0, 1);
  const bool has_wavelength_column =
      columns.shape[0] > 1 &&
      (first_row_towers(columns) || (!fits && could_be_wavelengths(first_row(columns))));
  if (has_wavelength_column || runs_down_columns(sheet, info, scene, notes)) sheet.turn(info);
  const std::vector<double> first = first_row(sheet.spectra);
  const bool is_even = !fits && could_be_wavelengths(first) && are_wavelengths(first, "");
  if (sheet.spectra.shape[0] > 1 &&
      (has_wavelength_column || is_even || is_axis_of(scene, first) || first_row_towers(sheet.spectra))) {
    notes.push_back("took its first spectrum as the axis of the bands");
    sheet.take_first_row_as_axis("");
    sheet.is_axis_guessed = true;
  } else if (first.size() > 4 && is_steady(first)) {
    notes.push_back(
        "its first spectrum only rises or falls; if it is the wavelengths, remove it or head its column "
        "\"wavelength\"");
  }
}

}  // namespace rowcol::detail
