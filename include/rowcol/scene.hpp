#pragma once

// Scenes and spectral libraries as their files describe them. These calls live in librowcol_io.
//
// Include this header besides rowcol.hpp. It overloads the calls on cubes, and a program that takes the
// address of one would otherwise have to say which.

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "rowcol/detection.hpp"

namespace rowcol {

namespace detail {
struct SceneData;
struct LibraryData;
struct Handles;
}  // namespace detail

/// A cube with what its file says about it, as `open_scene` returns it. Copies share the cube. A list is
/// empty if the file lacks it, and otherwise has an entry for each band.
class ROWCOL_API Scene {
 public:
  /// The values as stored: rows x columns x bands, or pixels x bands.
  Array cube() const;
  /// The centres of the bands, in nanometres.
  std::vector<double> wavelengths() const;
  /// The full widths at half maximum, in nanometres.
  std::vector<double> fwhm() const;
  /// False for each band that the file marks as bad, or in which no pixel has data. It is never empty.
  std::vector<bool> good_bands() const;
  /// The stored value that marks missing data.
  std::optional<double> ignore_value() const;
  /// A stored value stands for value * scale + offset.
  std::vector<double> scales() const;
  /// What is added after the scale.
  std::vector<double> offsets() const;
  /// The coordinate reference system as well-known text, or empty.
  std::string crs() const;
  /// The six numbers that place the pixels on the map, in GDAL's order.
  std::optional<std::array<double, 6>> geotransform() const;

  /// Writes `array`, which has the scene's rows and columns, to `path` with the scene's map. A floating-point
  /// array has NaN declared as its nodata value.
  /// @param band_names One for each of the array's bands, or none.
  /// @param notes Receives what the format cannot hold. Without it, that is an error.
  /// @throws io The file cannot be written.
  /// @throws value The array has other rows and columns, or the format cannot hold it.
  void save(const std::filesystem::path& path, const View& array,
            const std::vector<std::string>& band_names = {}, std::vector<std::string>* notes = nullptr) const;

 private:
  friend detail::Handles;
  Scene() = default;
  std::shared_ptr<const detail::SceneData> data_;
};

/// Named spectra, as `open_library` returns them. Copies share the spectra.
class ROWCOL_API Library {
 public:
  /// Count x bands, as stored, with NaN for missing values.
  Array spectra() const;
  /// One for each spectrum.
  std::vector<std::string> names() const;
  /// The headings of the columns of classes.
  std::vector<std::string> class_columns() const;
  /// Each spectrum's class in that `column`.
  /// @throws value There is no such column.
  std::vector<std::string> classes(std::string_view column) const;
  /// The centres of the bands in nanometres, or none.
  std::vector<double> wavelengths() const;
  /// What the stored values are multiplied by, if that is declared.
  std::optional<double> scale() const;

 private:
  friend detail::Handles;
  Library() = default;
  std::shared_ptr<const detail::LibraryData> data_;
};

struct OpenOptions {
  std::size_t struct_size = sizeof(OpenOptions);
  std::string_view variable = {};    ///< Of a file that holds several arrays.
  std::optional<double> scale = {};  ///< Multiplies the stored values, in place of the file's own scale.
  std::vector<std::string>* notes = nullptr;  ///< Receives a sentence for each thing assumed or left out.
};

/// Opens the cube at `path`, in any format that `load` reads. Calls on the scene leave out its bad bands, the
/// bands in which no pixel has data, and the pixels that are masked, missing, or all zeros or fill.
/// @throws io The file cannot be opened or read.
/// @throws value The file is malformed or has more than three axes, or the scale is not above 0.
ROWCOL_API Scene open_scene(const std::filesystem::path& path, const OpenOptions& options = {});

/// Opens the spectra at `path`: an ENVI library, a table or matrix, a text file of the ECOSTRESS or the USGS
/// library, or a folder of those.
/// @throws io The file cannot be opened or read.
/// @throws value The file is malformed or holds no spectra, or the scale is not above 0.
ROWCOL_API Library open_library(const std::filesystem::path& path, const OpenOptions& options = {});

/// Finds the endmembers of a `scene`. If it has scales, the spectra are scaled and float64, and `out_spectra`
/// and `out_log_volumes` cannot be used. The options' mask and bands narrow the scene's own.
ROWCOL_API Endmembers endmembers(const Scene& scene, const EndmembersOptions& options = {});

/// Estimates the number of endmembers in a `scene`.
ROWCOL_API std::int64_t count_endmembers(const Scene& scene, const CountEndmembersOptions& options = {});

/// Computes the abundances of a `library` in a `scene`, after resampling it to the scene's bands and units.
/// @param notes Receives a sentence for each thing assumed or left out, and a warning if the units differ.
/// @throws value They share no band, or their units differ and the abundances must sum to one.
ROWCOL_API Array unmix(const Scene& scene, const Library& library, const UnmixOptions& options = {},
                       std::vector<std::string>* notes = nullptr);

/// Computes the abundances in a `scene` of `spectra` that have its bands, such as its endmembers.
/// @param notes As for a library.
ROWCOL_API Array unmix(const Scene& scene, const View& spectra, const UnmixOptions& options = {},
                       std::vector<std::string>* notes = nullptr);

/// Computes the angle between each pixel of a `scene` and each spectrum of a `library`.
/// @param notes Receives a sentence for each thing assumed or left out.
/// @throws value They share no band.
ROWCOL_API Array spectral_angle(const Scene& scene, const Library& library,
                                const SpectralAngleOptions& options = {},
                                std::vector<std::string>* notes = nullptr);

/// Finds for each pixel of a `scene` the spectrum of a `library` at the smallest angle.
/// @param notes Receives a sentence for each thing assumed or left out.
/// @throws value They share no band.
ROWCOL_API Array classify(const Scene& scene, const Library& library, const ClassifyOptions& options = {},
                          std::vector<std::string>* notes = nullptr);

/// Classifies the pixels of a `scene` by `spectra` that have its bands, such as its endmembers.
/// @param notes As for a library.
ROWCOL_API Array classify(const Scene& scene, const View& spectra, const ClassifyOptions& options = {},
                          std::vector<std::string>* notes = nullptr);

/// Computes `count` principal components of a `scene`, in its scaled units.
ROWCOL_API Components pca(const Scene& scene, std::int64_t count, const ComponentsOptions& options = {});

/// Computes `count` components of the minimum noise fraction transform of a `scene`, in its scaled units.
ROWCOL_API Components mnf(const Scene& scene, std::int64_t count, const ComponentsOptions& options = {});

/// Scores each pixel of a `scene` as an anomaly, or as the options' target, which has the scene's bands.
/// @param notes Receives a sentence for each thing assumed or left out, and a warning if the units differ.
ROWCOL_API Array detect(const Scene& scene, const DetectOptions& options = {},
                        std::vector<std::string>* notes = nullptr);

/// Scores each pixel of a `scene` as the `target`, after resampling that to the scene's bands and units.
/// @param notes As without a library.
/// @throws value They share no band, or the options have a target too.
ROWCOL_API Array detect(const Scene& scene, const Library& target, const DetectOptions& options = {},
                        std::vector<std::string>* notes = nullptr);

/// Returns `spectra` on other bands, as float64 on the host. A band that the source does not cover is NaN:
/// one outside `wavelengths`, in a gap between them, or beside a value that is NaN.
/// @param spectra Any shape, with the bands last.
/// @param wavelengths The centre of each of those bands, in any order.
/// @param to The centres of the new bands, in the same unit.
/// @param fwhm The full width at half maximum of each new band's Gaussian response, or one width for all.
/// Without it, the spectra are interpolated linearly.
/// @throws value A list has the wrong length or is not finite, or a width is negative.
/// @throws type The input is complex.
ROWCOL_API Array resample(const View& spectra, std::span<const double> wavelengths,
                          std::span<const double> to, std::span<const double> fwhm = {});

}  // namespace rowcol
