// A library on a scene's bands.

#include <algorithm>

#include "core/error.hpp"
#include "io/scene/libraries.hpp"
#include "io/scene/units.hpp"
#include "io/scene/wavelengths.hpp"
#include "rowcol/scene.hpp"

namespace rowcol::detail {
namespace {

using std::int64_t;

std::vector<double> in_rising_order(std::vector<double> wavelengths) {
  std::ranges::sort(wavelengths);
  return wavelengths;
}

/// Whether the library has only bands of the scene, within its range. A second response would blur those.
bool share_a_sensor(const std::vector<double>& library, const std::vector<double>& scene) {
  const std::vector<double> centres = in_rising_order(scene);
  return std::ranges::all_of(library, [&](double wavelength) {
    const double slack = 1e-4 * wavelength;
    const auto next = std::ranges::lower_bound(centres, wavelength - slack);
    return next == centres.end() || next == centres.begin() || *next <= wavelength + slack;
  });
}

Array without_bad_bands(const LibraryData& library) {
  if (std::ranges::find(library.good_bands, false) == library.good_bands.end()) return library.spectra;
  Array values = copy(library.spectra, {.dtype = DType::float64});
  for (int64_t i = 0; i < values.size(); ++i) {
    if (!library.good_bands[i % values.shape[1]]) values.as<double>()[i] = NAN;
  }
  return values;
}

Array resampled(const LibraryData& library, const BandCentres& bands) {
  if (!library.parts.empty()) {
    std::vector<Array> parts;
    for (const LibraryData& part : library.parts) parts.push_back(resampled(part, bands));
    return stacked(parts);
  }
  const Array values = without_bad_bands(library);
  if (is_same_axis(in_rising_order(library.wavelengths), in_rising_order(bands.wavelengths))) {
    // The same bands in another order, perhaps rounded otherwise.
    const std::vector<int64_t> from = rising_order(library.wavelengths);
    const std::vector<int64_t> to = rising_order(bands.wavelengths);
    Array result = empty(values.shape, values.dtype);
    for (std::size_t rank = 0; rank < to.size(); ++rank)
      copy(values.slice(1, from[rank], 1), {.out = result.slice(1, to[rank], 1)});
    return result;
  }
  return resample(
      values, library.wavelengths, bands.wavelengths,
      share_a_sensor(library.wavelengths, bands.wavelengths) ? std::span<const double>() : bands.fwhm);
}

/// Two sensors may have as many bands, and the result would then be wrong without a word.
void note_matching_in_order(const SceneData& scene, const LibraryData& library, Notes& notes) {
  const bool is_cube_bare = in_nanometres(scene.metadata).wavelengths.empty();
  if (is_cube_bare && !library.wavelengths.empty()) {
    notes.emplace_back(
        "it has wavelengths and the cube has none, so the bands are matched in order; that is right only if "
        "they are the same bands");
  } else if (!is_cube_bare && library.wavelengths.empty() && library.is_from_file) {
    notes.emplace_back(
        "the cube has wavelengths and it has none, so the bands are matched in order; that is right only if "
        "they are the same bands");
  }
}

Array on_bands_of(SceneData& scene, const LibraryData& library, Notes& notes) {
  const BandCentres bands = in_nanometres(scene.metadata);
  if (bands.wavelengths.empty() || library.wavelengths.empty() ||
      is_same_axis(library.wavelengths, bands.wavelengths)) {
    if (library.spectra.shape[library.spectra.rank() - 1] != scene.bands()) {
      fail(ErrorKind::value,
           "the bands differ: the cube has {}, but these spectra are {}, and {} no wavelengths to match them "
           "by",
           scene.bands(), to_string(library.spectra.shape),
           bands.wavelengths.empty() ? "the cube has" : "they have");
    }
    drop_bands_not_in(library.good_bands, scene, notes);
    return library.spectra;
  }
  const auto [low, high] = std::ranges::minmax(library.wavelengths);
  const auto [first, last] = std::ranges::minmax(bands.wavelengths);
  if (high < first || low > last) {
    fail(ErrorKind::value, "its wavelengths are {:g} to {:g} nm, but the cube's are {:g} to {:g} nm", low,
         high, first, last);
  }
  notes.push_back(
      fmt::format("resampled its {} bands to the cube's wavelengths", library.wavelengths.size()));
  return resampled(library, bands);
}

Array cube_on_bands_of(SceneData& scene, const LibraryData& cube, Notes& notes) {
  const std::vector<double> wavelengths = in_nanometres(scene.metadata).wavelengths;
  if (!wavelengths.empty() && !cube.wavelengths.empty() && !is_same_axis(cube.wavelengths, wavelengths))
    notes.push_back("its wavelengths are not the first cube's; the bands of two cubes are compared in order");
  return on_bands_of(scene, {.spectra = cube.spectra, .good_bands = cube.good_bands}, notes);
}

void drop_lacking_bands(const Array& spectra, const LibraryData& library, SceneData& scene, Purpose purpose,
                        Notes& notes) {
  const Array values = copy(spectra, {.dtype = DType::float64});
  const auto lacks = [&](int64_t j, int64_t band) {
    return !std::isfinite(values.as<double>()[j * scene.bands() + band]);
  };
  std::vector<int64_t> counted;
  for (int64_t j = 0; j < values.shape[0]; ++j) {
    if (!std::ranges::all_of(scene.used_bands, [&](int64_t band) { return lacks(j, band); })) {
      counted.push_back(j);
    } else if (purpose == Purpose::shares || purpose == Purpose::amounts || purpose == Purpose::ratios) {
      fail(ErrorKind::value, "\"{}\" has no value in any band that is used", library.names[j]);
    }
  }
  std::vector<int64_t> all_lack;
  std::vector<int64_t> some_lack;
  std::string example;
  for (const int64_t band : scene.used_bands) {
    const auto is_lacking = [&](int64_t j) { return lacks(j, band); };
    const auto lacking = std::ranges::find_if(counted, is_lacking);
    if (lacking == counted.end()) continue;
    const bool is_all = std::ranges::all_of(counted, is_lacking);
    (is_all ? all_lack : some_lack).push_back(band);
    if (!is_all && example.empty()) example = library.names[*lacking];
  }
  drop_bands(all_lack, "which it does not cover", scene, notes);
  if (purpose != Purpose::reference)
    drop_bands(some_lack, fmt::format("in which a spectrum has no value, first \"{}\"", example), scene,
               notes);
}

}  // namespace

Array match_library(const LibraryData& library, SceneData& scene, Purpose purpose, Notes& notes) {
  if (scene.used_bands.empty()) fail(ErrorKind::value, "the cube has no bands");
  const bool is_cube = library.spectra.rank() == 3;
  Array spectra = is_cube ? cube_on_bands_of(scene, library, notes) : on_bands_of(scene, library, notes);
  note_matching_in_order(scene, library, notes);
  if (is_cube) return spectra;
  drop_lacking_bands(spectra, library, scene, purpose, notes);
  const std::vector<double> centres = in_rising_order(in_nanometres(scene.metadata).wavelengths);
  const bool is_same_sensor = share_a_sensor(library.wavelengths, centres) ||
                              is_same_axis(in_rising_order(library.wavelengths), centres);
  return match_units(spectra, library, scene, purpose, is_same_sensor, notes);
}

}  // namespace rowcol::detail
