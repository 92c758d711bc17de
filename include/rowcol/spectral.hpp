#pragma once

// Hyperspectral cubes: rows x columns x bands, or pixels x bands, of any real type.
//
// A pixel is left out if it is zero in `mask`, or holds NaN, infinity or `ignore_value` in a used band.
// Positions are flat and row-major, and always refer to the whole cube.

#include <span>

#include "rowcol/array.hpp"

namespace rowcol {

/// The bands to use, counted from 0, in host memory. Without it, all are used.
using Bands = std::optional<std::span<const std::int64_t>>;

/// A callback that a long call uses to report its progress, on the calling thread. It may throw, which ends
/// the call; a `std::exception` arrives as an `Error`.
struct Progress {
  void (*report)(void* context, std::int64_t done, std::int64_t total) = nullptr;
  void* context = nullptr;  ///< Passed to `report`.
};

enum class EndmemberMethod : int {
  sga,       ///< Simplex growing: each vertex is the pixel farthest from the affine hull of those before it.
  nfindr,    ///< Simplex growing, then swaps until none grows the volume.
  atgp,      ///< Each target is the pixel farthest from the linear span of those before it.
  vca,       ///< Vertex component analysis: the extremes along random directions.
  purified,  ///< Each spectrum is a weighted mean of the nearly pure pixels.
};

enum class CountMethod : int {
  hysime,  ///< The directions in which the signal is stronger than the noise.
  misfit,  ///< A suggestion, from how the misfit of purified endmembers falls with their count.
};

struct EndmembersOptions {
  std::size_t struct_size = sizeof(EndmembersOptions);
  std::optional<std::int64_t> count = {};  ///< By default an estimate: misfit if purified, else HySime.
  EndmemberMethod method = EndmemberMethod::sga;  ///< The search algorithm.
  /// The first pixel; not for vca and purified. By default the farthest from the mean, or for atgp the
  /// brightest.
  std::optional<std::int64_t> first = {};
  std::uint64_t seed = 0;                   ///< For vca.
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data.
  Progress progress = {};                   ///< Called as the search advances.
  Out out = {};                             ///< For the indices.
  Out out_spectra = {};                     ///< Like `out`, for the spectra.
  Out out_log_volumes = {};                 ///< Like `out`, for the logarithms of the volumes.
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// For purified endmembers, the spectra are means in floating point, and the indices are the pixels of
/// greatest weight.
struct Endmembers {
  Array indices;      ///< int64 positions, in the order found.
  Array spectra;      ///< Count x bands: those pixels, with all the cube's bands and in its type.
  Array log_volumes;  ///< float64: the natural log of the simplex's volume after each vertex.
};

/// Finds the endmembers of a cube, that is, its purest pixels. The call waits for the GPU.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @throws value The data spans fewer than `count` vertices, or `first` is out of range or is given for VCA
/// or purified.
/// @throws type The input is complex.
ROWCOL_API Endmembers endmembers(const View& cube, const EndmembersOptions& options = {});

struct CountEndmembersOptions {
  std::size_t struct_size = sizeof(CountEndmembersOptions);
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data.
  Device device = {};
  Stream stream = nullptr;
  int bands_axis = -1;                                  ///< The axis of the cube's bands.
  alignas(8) CountMethod method = CountMethod::hysime;  ///< How to estimate.
};

/// Estimates the number of endmembers. The call waits for the GPU.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @throws value The cube has too few pixels: HySime needs more than it has bands.
/// @throws type The input is complex.
ROWCOL_API std::int64_t count_endmembers(const View& cube, const CountEndmembersOptions& options = {});

enum class Constraint : int {
  full,  ///< Non-negative, and summing to one.
  nonnegative,
  none,
  scaled,  ///< Non-negative, and then divided by their sum, so that shading does not matter.
  sum,     ///< Summing to one, with any signs.
};

struct UnmixOptions {
  std::size_t struct_size = sizeof(UnmixOptions);
  Constraint constraint = Constraint::full;  ///< What the abundances must satisfy.
  std::optional<View> mask = {};             ///< Pixels where it is zero are left out.
  Bands bands = {};                          ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};   ///< The value that marks missing data.
  Progress progress = {};                    ///< Counts pixels; on the GPU, those that are queued.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// Computes the least-squares abundance of each spectrum in each pixel. The result has the cube's shape, with
/// the count of spectra in place of the bands. It is float64 for a float64 cube and float32 otherwise. Pixels
/// that are left out give NaN.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @param spectra The endmembers: count x bands.
/// @throws value The numbers of bands differ.
/// @throws type The input is complex.
ROWCOL_API Array unmix(const View& cube, const View& spectra, const UnmixOptions& options = {});

struct ResidualOptions {
  std::size_t struct_size = sizeof(ResidualOptions);
  std::optional<View> mask = {};            ///< Pixels where it is zero are left out.
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< The value that marks missing data.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the cube's bands.
};

/// Computes the root mean square, over the used bands, of what the mixture leaves of each pixel. The result
/// has the cube's shape without the bands. It is float64 for a float64 cube and float32 otherwise. Pixels
/// that are left out give NaN.
/// @param cube Rows x columns x bands, or pixels x bands.
/// @param spectra The endmembers: count x bands.
/// @param abundances As `unmix` returns them.
/// @throws value The shapes do not match.
/// @throws type An input is complex.
ROWCOL_API Array residual(const View& cube, const View& spectra, const View& abundances,
                          const ResidualOptions& options = {});

struct SpectralAngleOptions {
  std::size_t struct_size = sizeof(SpectralAngleOptions);
  Bands bands = {};                         ///< The bands to use, counted from 0; by default all.
  std::optional<double> ignore_value = {};  ///< For `a` alone.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  int bands_axis = -1;  ///< The axis of the bands in `a`.
};

/// Computes the angle in radians between every spectrum of `a` and every spectrum of `b`. The result has the
/// shape of `a` followed by that of `b`, without the bands. It is float32 if the types promote to that, and
/// float64 otherwise. A spectrum that is zero or left out gives NaN.
/// @param a A spectrum or a cube.
/// @param b A spectrum or a cube.
/// @throws value The numbers of bands differ.
/// @throws type The input is complex.
ROWCOL_API Array spectral_angle(const View& a, const View& b, const SpectralAngleOptions& options = {});

/// Returns the method that `name` spells: "sga", "nfindr", "atgp", "vca" or "purified".
/// @throws value The name is unknown.
ROWCOL_API EndmemberMethod parse_endmember_method(std::string_view name);

/// Returns the method that `name` spells: "hysime" or "misfit".
/// @throws value The name is unknown.
ROWCOL_API CountMethod parse_count_method(std::string_view name);

/// Returns the constraint that `name` spells: "full", "nonnegative", "none", "scaled" or "sum".
/// @throws value The name is unknown.
ROWCOL_API Constraint parse_constraint(std::string_view name);

}  // namespace rowcol
