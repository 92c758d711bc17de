// A file or an array as a library of spectra.

#include <algorithm>

#include "core/error.hpp"
#include "io/file/file.hpp"
#include "io/scene/headings.hpp"
#include "io/scene/libraries.hpp"
#include "io/scene/sheet.hpp"
#include "rowcol/detail/formats.hpp"

namespace rowcol::detail {
namespace {

namespace fs = std::filesystem;
using std::int64_t;

/// Whether a first column that could be the axis rather counts rows of spectra.
bool numbers_the_spectra(const View& table, const FileInfo& info, std::optional<int64_t> bands) {
  if (!only_counts(first_row(table.swap_axes(0, 1)))) return false;
  const std::vector<double> heading =
      wavelengths_in({info.column_names.begin() + 1, info.column_names.end()}).wavelengths;
  return table.shape[0] != bands.value_or(table.shape[0]) || (heading.size() > 1 && !only_counts(heading));
}

Array as_rows(Array spectra) {
  if (spectra.rank() == 1) {
    spectra.strides = {0, spectra.strides[0]};
    spectra.shape = {1, spectra.shape[0]};
  }
  if (spectra.rank() != 2 || spectra.size() == 0 || is_complex(spectra.dtype)) {
    fail(ErrorKind::value, "it holds {} {}, not a matrix of real spectra", to_string(spectra.shape),
         name_of(spectra.dtype));
  }
  return spectra;
}

/// The USGS marks a deleted value as -1.23e34, and libraries that were made from its own keep that.
Array with_deleted_as_nan(const Array& spectra) {
  Array values = copy(spectra, {.dtype = DType::float64});
  const std::span all(values.as<double>(), values.size());
  const auto is_deleted = [](double value) { return std::abs(value / -1.23e34 - 1) < 1e-3; };
  if (std::ranges::none_of(all, is_deleted)) return spectra;
  std::ranges::replace_if(all, is_deleted, NAN);
  return values;
}

/// A table cannot declare its fill value. Without the usual one, it keeps its type.
Array with_fill_as_nan(const Array& spectra) {
  constexpr double fill = -9999;
  const Array values = copy(spectra, {.dtype = DType::float64});
  return std::ranges::count(std::span(values.as<double>(), values.size()), fill) > 0
             ? with_gaps_as_nan(values, fill)
             : spectra;
}

/// What a file holds, and how it was read.
struct LibraryFile {
  Array stored = {};
  Raster raster = {};
  FileInfo info = {};
  std::vector<io::TextColumn> labels = {};
};

LibraryFile load_library_file(const fs::path& path, LoadOptions options, Notes& notes,
                              const SceneData* scene) {
  std::error_code ignored;
  const bool is_file = fs::is_regular_file(path, ignored);
  const auto format = is_file ? abilities_of(input_format_name(path)) : Abilities();
  const auto reading = [&](const auto& read) {
    return naming_errors(path.string(), [&] { return read(io::read_file(path).text()); });
  };
  const bool has_layout = options.skip_rows || options.skip_columns || options.separator;
  const std::optional<Heading> heading =
      format.has_labels && !has_layout ? reading(find_heading) : std::nullopt;
  if (heading) {
    options.skip_rows = heading->line;
    if (heading->label_columns > 0) options.skip_columns = heading->label_columns;
  }
  std::string variable(options.variable);
  const std::vector<double> wavelengths =
      format.has_variables ? find_wavelength_variable(path, variable) : std::vector<double>();
  options.variable = variable;
  LibraryFile file;
  file.stored = load_spectra(path, options, file.raster, file.info, notes,
                             scene != nullptr ? std::optional(scene->bands()) : std::nullopt);
  if (file.stored.rank() <= 2 && std::ranges::count(file.stored.shape, std::ssize(wavelengths)) == 1)
    file.raster.metadata.wavelengths = wavelengths;
  if (!is_file || !abilities_of(file.info.format).has_labels) return file;
  const bool fits = heading && std::ssize(heading->cells) == heading->label_columns + file.stored.shape[1];
  if (fits)
    file.info.column_names.assign(heading->cells.begin() + heading->label_columns, heading->cells.end());
  file.labels = reading([&](std::string_view bytes) {
    return io::read_labels(bytes, options, fits ? heading->cells : std::vector<std::string>());
  });
  // The first column may have been read as numbers, and then other lines may count as rows.
  std::erase_if(file.labels, [&](const io::TextColumn& column) {
    return std::ssize(column.cells) != file.stored.shape[0];
  });
  return file;
}

void take_back(const Notes& outdated, Notes& notes) {
  for (const std::string& note : outdated) std::erase(notes, note);
}

LibraryData library_in(const fs::path& path, LibraryFile file, Notes& notes, const SceneData* scene) {
  if (abilities_of(file.info.format).has_band_axis) {
    LibraryData library = library_of(file.stored, file.raster);
    if (!file.raster.metadata.spectra_names.empty()) read_class_table(path, library, notes);
    return library;
  }
  Sheet sheet{as_rows(file.stored), file.raster.metadata, file.labels};
  if (const std::int64_t bands = std::ssize(sheet.metadata.wavelengths); bands > 1) {
    // A variable of a NetCDF file has one scale for all.
    Raster& raster = file.raster;
    if (!raster.scales.empty()) {
      raster.scales.assign(bands, double{raster.scales[0]});
      raster.offsets.assign(bands, double{raster.offsets[0]});
    }
    return library_of(sheet.spectra.swap_axes(0, sheet.spectra.shape[1] == bands ? 0 : 1), raster);
  }
  sheet.spectra = with_fill_as_nan(sheet.spectra);
  tidy_columns(sheet, file.info, notes);
  std::optional<LibraryData> library = from_long_form(sheet, file.info);
  if (!library) {
    arrange(sheet, file.info, scene, notes);
    if (drop_totals(sheet, notes)) take_back(file.raster.table_notes.on_totals, notes);
    note_labels_of_numbers(sheet, notes);
    library = labelled_library(sheet);
  }
  // What the table's reader says of skipped labels and headings no longer holds once they are used.
  if (!library->wavelengths.empty() || !sheet.metadata.wavelengths.empty())
    take_back(file.raster.table_notes.on_labels, notes);
  return *library;
}

}  // namespace

std::vector<std::string> numbered_names(const std::string& prefix, int64_t count) {
  std::vector<std::string> names;
  for (int64_t number = 1; number <= count; ++number) names.push_back(fmt::format("{} {}", prefix, number));
  return names;
}

LibraryData library_of(const Array& spectra, const Raster& raster) {
  // As a list of pixels, it has only the lists that fit its bands.
  const SceneData list = scene_of(
      as_rows(spectra), {.metadata = raster.metadata, .scales = raster.scales, .offsets = raster.offsets});
  LibraryData library{.spectra = with_deleted_as_nan(with_gaps_as_nan(list.cube, list.metadata.ignore_value)),
                      .names = list.metadata.spectra_names,
                      .wavelengths = in_nanometres(list.metadata).wavelengths,
                      .good_bands = list.metadata.good_bands};
  if (std::ssize(library.names) != list.cube.shape[0]) library.names.assign(list.cube.shape[0], "");
  for (std::size_t i = 0; i < library.names.size(); ++i) {
    if (library.names[i].empty()) library.names[i] = fmt::format("spectrum {}", i + 1);
  }
  if (!std::ranges::all_of(library.wavelengths, [](double wavelength) { return std::isfinite(wavelength); }))
    fail(ErrorKind::value, "one of its wavelengths is missing or not finite");
  if (raster.is_reflectance || !list.scales.empty()) library.scale = 1;
  if (list.scales.empty()) return library;
  if (std::ranges::count(list.scales, list.scales[0]) == list.bands() &&
      std::ranges::count(list.offsets, 0) == list.bands()) {
    library.scale = list.scales[0];
  } else {
    library.spectra = in_scaled_units(library.spectra, list);
  }
  return library;
}

Array load_spectra(const fs::path& path, LoadOptions options, Raster& raster, FileInfo& info, Notes& notes,
                   std::optional<int64_t> bands) {
  options.info = &info;
  std::error_code ignored;
  if (!options.skip_columns && !fs::is_fifo(path, ignored)) {
    // What pandas calls the index is skipped by default, but it may be the axis.
    Notes own;
    LoadOptions whole = options;
    whole.skip_columns = 0;
    whole.notes = &own;
    try {
      if (path == "/dev/stdin" || abilities_of(input_format_name(path)).has_labels) {
        Array table = load_raster(path, raster, whole);
        if (has_axis_column(table, info) && !numbers_the_spectra(table, info, bands)) {
          notes.insert(notes.end(), own.begin(), own.end());
          return table;
        }
      }
    } catch (const Error&) {  // Labels are no numbers, and the next reading reports any other fault.
    }
  }
  options.notes = &notes;
  return load_raster(path, raster, options);
}

std::optional<SceneData> scene_of_table(const Array& table, const FileInfo& info, Notes& notes) {
  if (!has_axis_column(table, info)) return std::nullopt;
  Sheet sheet{table.swap_axes(0, 1), {}};
  sheet.take_first_row_as_axis(info.column_names[0]);
  if (only_counts(sheet.metadata.wavelengths)) sheet.metadata = {};
  notes.push_back("took its first column as the axis of the bands, and each other as a spectrum");
  return scene_of(sheet.spectra, {.metadata = sheet.metadata});
}

LibraryData cube_as_library(SceneData cube) {
  calibrate(cube, false);
  return {.spectra = with_gaps_as_nan(cube.cube, cube.metadata.ignore_value),
          .wavelengths = in_nanometres(cube.metadata).wavelengths,
          .good_bands = cube.metadata.good_bands};
}

LibraryData read_library_file(const fs::path& path, const LoadOptions& options, Notes& notes,
                              const SceneData* scene, bool may_be_cube) {
  switch (spectrum_text_of(path)) {
    case SpectrumText::ecostress:
      return read_ecostress(path);
    case SpectrumText::usgs:
      return read_usgs(path);
    case SpectrumText::companion:
      fail(ErrorKind::value, "{}: it describes spectra, but holds none", path.string());
    case SpectrumText::other:
      break;
  }
  const LibraryFile file = load_library_file(path, options, notes, scene);
  if (may_be_cube && file.stored.rank() == 3) return cube_as_library(scene_of(file.stored, file.raster));
  return naming_errors(path.string(), [&] { return library_in(path, file, notes, scene); });
}

}  // namespace rowcol::detail
