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

/// Hears of a long call's advance, on the calling thread. It may throw, which ends the call; a
/// `std::exception` arrives as an `Error`.
struct Progress {
  void (*report)(void* context, std::int64_t done, std::int64_t total) = nullptr;
  void* context = nullptr;
};

enum class EndmemberMethod : int {
  sga,     ///< Simplex growing: each vertex is the pixel farthest from the affine hull of those before it.
  nfindr,  ///< Simplex growing, then swaps until none grows the volume.
  atgp,    ///< Each target is the pixel farthest from the linear span of those before it.
  vca,     ///< Vertex component analysis: the extremes along random directions.
};

struct EndmembersOptions {
  std::size_t struct_size = sizeof(EndmembersOptions);
  std::optional<std::int64_t> count = {};  ///< By default `count_endmembers`, and at least 1.
  EndmemberMethod method = EndmemberMethod::sga;
  /// The first pixel; not for vca. By default the farthest from the mean, or for atgp the brightest.
  std::optional<std::int64_t> first = {};
  std::uint64_t seed = 0;  ///< For vca.
  std::optional<View> mask = {};
  Bands bands = {};
  std::optional<double> ignore_value = {};
  Progress progress = {};
  Out out = {};  ///< For the indices.
  Out out_spectra = {};
  Out out_log_volumes = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

struct Endmembers {
  Array indices;      ///< int64 positions, in the order found.
  Array spectra;      ///< Count x bands: those pixels, with all the cube's bands and in its type.
  Array log_volumes;  ///< float64: the natural log of the simplex's volume after each vertex.
};

/// The purest pixels. Throws if the data spans fewer than `count`. Waits for the GPU.
ROWCOL_API Endmembers endmembers(const View& cube, const EndmembersOptions& options = {});

struct CountEndmembersOptions {
  std::size_t struct_size = sizeof(CountEndmembersOptions);
  std::optional<View> mask = {};
  Bands bands = {};
  std::optional<double> ignore_value = {};
  Device device = {};
  Stream stream = nullptr;
};

/// The HySime estimate, which needs more pixels than bands. Waits for the GPU.
ROWCOL_API std::int64_t count_endmembers(const View& cube, const CountEndmembersOptions& options = {});

enum class Constraint : int {
  full,  ///< Non-negative, and summing to one.
  nonnegative,
  none,
};

struct UnmixOptions {
  std::size_t struct_size = sizeof(UnmixOptions);
  Constraint constraint = Constraint::full;
  std::optional<View> mask = {};
  Bands bands = {};
  std::optional<double> ignore_value = {};
  Progress progress = {};  ///< Counts pixels; on the GPU, those that are queued.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// The least-squares abundances of `spectra` (count x bands): the cube's shape with count in place of bands.
/// float64 for a float64 cube, else float32; NaN for pixels left out.
ROWCOL_API Array unmix(const View& cube, const View& spectra, const UnmixOptions& options = {});

struct SpectralAngleOptions {
  std::size_t struct_size = sizeof(SpectralAngleOptions);
  Bands bands = {};
  std::optional<double> ignore_value = {};  ///< For `a` alone.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// Radians between every spectrum of `a` and every spectrum of `b`, each a spectrum or a cube: `a`'s shape
/// and then `b`'s, without the bands. float32 if the types promote to it, else float64. NaN for a spectrum
/// that is zero or left out.
ROWCOL_API Array spectral_angle(const View& a, const View& b, const SpectralAngleOptions& options = {});

ROWCOL_API EndmemberMethod parse_endmember_method(std::string_view name);
ROWCOL_API Constraint parse_constraint(std::string_view name);

}  // namespace rowcol
