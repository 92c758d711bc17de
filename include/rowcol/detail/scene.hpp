#pragma once

// The steps behind rowcol/scene.hpp, which the front ends take one by one. It is no part of the public
// interface, and may change in any release.

#include <cmath>

#include "rowcol/detail/raster.hpp"
#include "rowcol/detail/spectra.hpp"
#include "rowcol/scene.hpp"

namespace rowcol::detail {

/// A sentence for each thing that was assumed or left out.
using Notes = std::vector<std::string>;

// Bands

struct BandCentres {
  std::vector<double> wavelengths;
  std::vector<double> fwhm;
};

/// Without a known unit, wavelengths that are all below 100 are micrometres. Band numbers give none.
ROWCOL_API BandCentres in_nanometres(const Metadata& metadata);

/// Whether numbers that label bands are their wavelengths, and not their numbers or years. `unit` may be
/// empty.
ROWCOL_API bool are_wavelengths(const std::vector<double>& numbers, std::string_view unit);
/// Puts widths that are in `unit` into the unit of the wavelengths. An unknown unit changes nothing.
ROWCOL_API void convert_widths(Metadata& metadata, std::string_view unit);

/// For each band, whether the next one follows it without a gap or a step back.
ROWCOL_API std::vector<bool> joined_to_next(std::span<const double> wavelengths);

// Scenes

struct SceneData : Raster {
  Array cube;  ///< As stored, with the bands last.
  std::vector<std::int64_t> used_bands;
  bool is_scale_given = false;  ///< By the caller, in place of the file's.

  std::int64_t bands() const { return cube.shape[cube.rank() - 1]; }

  /// The options with this scene's mask, bands and ignore value.
  template <class Options>
  Options select(Options options) const {
    if constexpr (requires { options.mask; }) {
      if (mask) options.mask = *mask;
    }
    options.bands = used_bands;
    options.ignore_value = metadata.ignore_value;
    return options;
  }
};

/// All bands are used. The file's lists and map describe its own axes, so they go if the bands were not last.
ROWCOL_API SceneData scene_of(Array stored, const Raster& raster, int bands_axis = -1);
/// Without its bad and empty bands, and its pixels of all zeros.
ROWCOL_API SceneData read_scene(const std::filesystem::path& path, const LoadOptions& options, Notes& notes);

/// Such as "bands 1-2 (418-424 nm), 9 (460 nm)". They count from 1.
ROWCOL_API std::string band_list_text(const std::vector<std::int64_t>& bands, const SceneData& scene);

ROWCOL_API void set_scale(SceneData& scene, double scale);
/// Leaves out the pixels that are zero or NaN in `mask`.
ROWCOL_API void add_mask(SceneData& scene, const View& mask);
ROWCOL_API void drop_bad_bands(SceneData& scene, Notes& notes);
/// Leaves out the bands in which no pixel has data, and names those in which many have none.
ROWCOL_API void drop_empty_bands(SceneData& scene, Notes& notes);
/// Leaves out the pixels that are zero, or a fill value such as -9999, in all used bands.
ROWCOL_API void drop_zero_pixels(SceneData& scene, Notes& notes);

/// A result with the scene's map, and NaN as its ignore value if it is in floating point.
ROWCOL_API Raster result_raster(const Raster& scene, DType dtype, std::vector<std::string> band_names);
/// `spectral_angle` for a calibrated scene, with NaN where its mask is zero.
ROWCOL_API Array masked_angles(const SceneData& scene, const View& spectra,
                               const SpectralAngleOptions& options);

// Libraries

struct ClassColumn {
  std::string name;
  std::vector<std::string> classes;  ///< One for each spectrum.
};

struct LibraryData {
  Array spectra;  ///< Count x bands, as stored, with NaN for missing values.
  std::vector<std::string> names = {};
  std::vector<ClassColumn> classes = {};
  std::vector<double> wavelengths = {};  ///< In nanometres.
  std::vector<bool> good_bands = {};
  std::optional<double> scale = {};
  bool is_scale_given = false;  ///< By the caller, in place of the file's.
  /// A folder's files on their own bands, if those differ. They are in the units of `spectra`.
  std::vector<LibraryData> parts = {};
  bool is_from_file = false;  ///< A bare array is on the scene's bands by contract, but a file need not be.
  bool is_axis_guessed = false;  ///< No heading says that what became its axis is no spectrum.
};

/// "PREFIX 1" and so on.
ROWCOL_API std::vector<std::string> numbered_names(const std::string& prefix, std::int64_t count);

/// A scene's bands help to tell whether a matrix has a spectrum in each row or in each column. If
/// `may_be_cube`, a file with three axes gives what `cube_as_library` does. `spare_scale` is for those
/// files of a folder that need a scale to join the others; `is_scale_given` tells whether one took it.
ROWCOL_API LibraryData read_library(const std::filesystem::path& path, const LoadOptions& options,
                                    Notes& notes, const SceneData* scene = nullptr, bool may_be_cube = false,
                                    std::optional<double> spare_scale = {});
/// For angles alone: its spectra keep their three axes, and have no names.
ROWCOL_API LibraryData cube_as_library(SceneData cube);
/// One spectrum, or one in each row.
ROWCOL_API LibraryData library_of(const Array& spectra, const Raster& raster = {});
ROWCOL_API void set_scale(LibraryData& library, double scale);

/// `load_raster`, but a table's first column stays if it is the axis of the bands. `read_library` and
/// `scene_of_table` then find it.
ROWCOL_API Array load_spectra(const std::filesystem::path& path, LoadOptions options, Raster& raster,
                              FileInfo& info, Notes& notes, std::optional<std::int64_t> bands = {});
/// The other columns as pixels, if the first is the axis of the bands.
ROWCOL_API std::optional<SceneData> scene_of_table(const Array& table, const FileInfo& info, Notes& notes);

/// The way into the public types and out of them.
struct Handles {
  static const SceneData& data(const Scene& scene) { return *scene.data_; }
  static const LibraryData& data(const Library& library) { return *library.data_; }
  static Scene wrap(SceneData data) {
    Scene scene;
    scene.data_ = std::make_shared<const SceneData>(std::move(data));
    return scene;
  }
  static Library wrap(LibraryData data) {
    Library library;
    library.data_ = std::make_shared<const LibraryData>(std::move(data));
    return library;
  }
};

// A scene with a library

enum class Purpose : int {
  shares,     ///< Abundances that sum to one.
  amounts,    ///< Other abundances.
  ratios,     ///< Abundances that are divided by their sum, so that the spectra's scale does not matter.
  angles,     ///< The spectra's scale does not matter.
  reference,  ///< The same, and a band stays as long as any spectrum has it.
};

/// The library's spectra on the scene's bands and in its scaled units. The scene loses the bands they lack.
ROWCOL_API Array match_library(const LibraryData& library, SceneData& scene, Purpose purpose, Notes& notes);

/// Makes the cube fit for work on its stored values. It is scaled into a copy only if the bands' scales
/// differ, or if there are offsets that would change the result.
ROWCOL_API void calibrate(SceneData& scene, bool offsets_cancel);
/// Whether a search finds the same pixels whatever is added to all of them.
inline bool offsets_cancel_in(const EndmembersOptions& options) {
  return options.count &&
         (options.method == EndmemberMethod::sga || options.method == EndmemberMethod::nfindr);
}
inline Purpose purpose_of(Constraint constraint) {
  if (constraint == Constraint::scaled) return Purpose::ratios;
  return constraint == Constraint::full || constraint == Constraint::sum ? Purpose::shares : Purpose::amounts;
}
/// Both take spectra with the scene's bands last, and return them as they are if it has no scales.
ROWCOL_API Array in_stored_units(const Array& spectra, const SceneData& scene);
ROWCOL_API Array in_scaled_units(const Array& spectra, const SceneData& scene);
/// What a length in a calibrated scene's stored units is in its scaled ones.
inline double unit_length(const SceneData& scene) {
  return scene.scales.empty() ? 1 : std::abs(scene.scales[scene.used_bands[0]]);
}
/// In floating point, unless the factor is 1.
ROWCOL_API Array multiplied(const Array& values, double factor);
/// The endmembers of a calibrated scene, in its scaled units.
ROWCOL_API Endmembers in_scaled_units(Endmembers found, const SceneData& scene);

}  // namespace rowcol::detail
