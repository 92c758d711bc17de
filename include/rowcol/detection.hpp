#pragma once

// Classes, components and detectors of hyperspectral cubes. spectral.hpp says what a cube is, and which
// pixels are left out. Those pixels take no part in a mean or a covariance.

#include "rowcol/spectral.hpp"

namespace rowcol {

struct ClassifyOptions {
  std::size_t struct_size = sizeof(ClassifyOptions);
  std::optional<double> max_angle = {};     ///< In radians. A pixel farther from all spectra gets -1.
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// Finds for each pixel the first spectrum at the smallest angle. The result is int32, and has the cube's
/// shape without the bands. A pixel that is zero or left out gets -1. A spectrum that is zero or not finite
/// is never chosen.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @param spectra Count x bands.
/// @throws value The numbers of bands differ, there is no spectrum, or `max_angle` is negative or NaN.
/// @throws type An input is complex.
ROWCOL_API Array classify(const View& cube, const View& spectra, const ClassifyOptions& options = {});

struct ComponentsOptions {
  std::size_t struct_size = sizeof(ComponentsOptions);
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data.
  Out out = {};                             ///< For the scores.
  Out out_components = {};                  ///< Like `out`, for the components.
  Out out_variances = {};                   ///< Like `out`, for the variances.
  Out out_mean = {};                        ///< Like `out`, for the mean.
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// A score is the product of a component with the pixel less the mean. A component's entry of largest
/// magnitude is positive; of several within 1e-6 of it, the first.
struct Components {
  /// The cube's shape, with the count in place of the bands. They are float64 for a float64 cube and float32
  /// otherwise, and NaN for the pixels that are left out.
  Array scores;
  Array components;  ///< float64, count x bands, with zeros in the unused bands.
  Array variances;   ///< float64 and descending: those of the scores, with n - 1 as the divisor.
  Array mean;        ///< float64, with zeros in the unused bands.
};

/// Computes the principal components: the unit directions of largest variance. The call waits for the GPU.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @param count How many to keep, from 1 to the number of used bands.
/// @throws value `count` is out of range, or fewer than two pixels are left.
/// @throws type The input is complex.
ROWCOL_API Components pca(const View& cube, std::int64_t count, const ComponentsOptions& options = {});

/// Computes the minimum noise fraction transform: the directions of largest variance among those in which the
/// noise has the variance 1. The noise's covariance is half that of the differences between each pixel and
/// its neighbour to the lower right. The call waits for the GPU.
/// @param cube Rows x columns x bands.
/// @param count How many to keep, from 1 to the rank of the noise's covariance.
/// @throws value `count` is out of range, the cube is no image, or fewer than two pairs of pixels are left.
/// @throws type The input is complex.
ROWCOL_API Components mnf(const View& cube, std::int64_t count, const ComponentsOptions& options = {});

/// With x and t for the pixel and the target less the cube's mean, and G for the pseudo-inverse of its
/// covariance.
enum class Detector : int {
  automatic,  ///< ACE with a target, and RX without.
  rx,         ///< Reed and Xiaoli's anomaly detector: x' G x.
  ace,        ///< The adaptive coherence estimator: (t' G x)^2 / (t' G t x' G x), from 0 to 1.
  matched,    ///< The matched filter: t' G x / t' G t, which is 0 at the mean and 1 at the target.
};

struct DetectOptions {
  std::size_t struct_size = sizeof(DetectOptions);
  /// A spectrum, or count x bands. Only ACE takes several, and then looks for any of their mixtures.
  std::optional<View> target = {};
  Detector method = Detector::automatic;    ///< The detector.
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data in the cube.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// Scores each pixel as an anomaly or as a target, against the background of all pixels. The result has the
/// cube's shape without the bands. It is float64 for a float64 cube and float32 otherwise. Pixels that are
/// left out give NaN. The call waits for the GPU.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @throws value The target does not suit the method, has other bands, is not finite or is the cube's mean;
/// or fewer than two pixels are left.
/// @throws type An input is complex.
ROWCOL_API Array detect(const View& cube, const DetectOptions& options = {});

/// Returns the detector that `name` spells: "auto", "rx", "ace" or "matched".
/// @throws value The name is unknown.
ROWCOL_API Detector parse_detector(std::string_view name);

}  // namespace rowcol
