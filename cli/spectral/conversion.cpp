#include "spectral/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "inputs.hpp"
#include "spectral/library.hpp"

namespace rowcol::cli {
namespace {

bool writes_sli(const Arguments& arguments) {
  if (!arguments.has("--output")) return false;
  const std::string extension = std::filesystem::path(arguments.all("--output")[0]).extension().string();
  return std::ranges::equal(extension, std::string_view(".sli"), {},
                            [](unsigned char letter) { return std::tolower(letter); });
}

/// Whether the file says no more of its spectra than a matrix does, so that a reading as a library only
/// guesses.
bool is_plain_matrix(const SpectraFile& file, const detail::LibraryData& library) {
  if (library.scale) return false;
  const bool is_named = library.names != detail::numbered_names("spectrum", std::ssize(library.names));
  if (!is_named && library.is_axis_guessed) {
    print_notes(
        file.path(),
        {"its first row or column is written as values; if it is the wavelengths, head it \"wavelength\""});
    return true;
  }
  if (!library.wavelengths.empty()) return false;
  if (!is_named) return true;
  detail::Notes unread;
  LoadOptions options = file.options();
  options.notes = &unread;
  if (library.names != file_info(file.path(), options).column_names) return false;
  print_notes(file.path(), {"took each row as a spectrum; if each column is one, add a first column headed "
                            "\"wavelength\" or \"band\""});
  return true;
}

/// Nothing for a file that `load` reads whole.
std::optional<detail::LibraryData> library_to_convert(const SpectraFile& file, std::optional<double> scale,
                                                      detail::Notes& notes) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file.path(), ignored))
    return detail::read_library(file.path(), file.options(), notes, nullptr, false, scale);
  if (!std::filesystem::is_regular_file(file.path(), ignored)) return std::nullopt;
  const detail::Abilities format = abilities_of_input(file.path());
  if (format.has_band_axis || (!scale && !format.has_labels && !format.has_variables)) return std::nullopt;
  try {
    detail::LibraryData library = detail::read_library(file.path(), file.options(), notes);
    if (scale || !is_plain_matrix(file, library)) return library;
  } catch (const Error&) {
    // A complex or sparse matrix is no library, but converts.
    LoadOptions options = file.options();
    options.notes = &notes;
    if (scale || (format.has_labels && !is_complex(file_info(file.path(), options).dtype))) throw;
  }
  return std::nullopt;
}

}  // namespace

bool convert_library(const Arguments& arguments,
                     const std::function<void(const Array&, const detail::Raster&)>& write) {
  const auto scale = arguments.get("--library-scale", parse_scale);
  detail::Notes notes;
  std::optional<detail::LibraryData> library;
  if (writes_sli(arguments)) library = library_to_convert(SpectraFile(arguments, 0), scale, notes);
  if (!library && scale)
    throw UsageError("--library-scale is for a table, a matrix or a folder that becomes a .sli file");
  if (!library) return false;
  if (scale && !library->is_scale_given) detail::set_scale(*library, *scale);
  for (const detail::ClassColumn& column : library->classes) {
    if (column.classes != library->names)
      notes.push_back(fmt::format("a .sli file has no place for its classes under \"{}\"", column.name));
  }
  print_notes(arguments.inputs[0], notes);
  detail::Raster raster{.metadata = {.wavelengths = library->wavelengths,
                                     .wavelength_units = library->wavelengths.empty() ? "" : "Nanometers",
                                     .good_bands = library->good_bands,
                                     .spectra_names = library->names},
                        .is_reflectance = library->scale.has_value()};
  if (library->scale) raster.scales.assign(library->spectra.shape[1], *library->scale);
  raster.offsets.resize(raster.scales.size());
  write(library->spectra, raster);
  return true;
}

}  // namespace rowcol::cli
