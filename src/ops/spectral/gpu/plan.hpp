#pragma once

// How the kernels share out a cube. Pure functions of the problem and the GPU's properties.

#include "gpu/device_properties.hpp"
#include "ops/spectral/cube.hpp"

namespace rowcol::spectral {

inline constexpr int pass_threads = 128;
inline constexpr int quad_size = 4;

/// What one load of a pass brings: an element, or a pack of neighbours.
enum class Reading { singly, along_bands, along_pixels };

constexpr int pack_length(int64_t element_bytes) { return element_bytes == 8 ? 2 : 4; }

constexpr bool has_wide_kernels(DType dtype) {
  return dtype == DType::uint16 || dtype == DType::int16 || dtype == DType::float32 ||
         dtype == DType::float64;
}

/// For `count` storage indices from `first` on.
inline Reading plan_reading(const Cube& cube, int64_t first, int64_t count) {
  const int64_t element = size_of(cube.dtype);
  const int64_t pack = pack_length(element) * element;
  if ((misalignment(cube.data, pack) | cube.line_stride) % pack != 0) return Reading::singly;
  if (cube.band_stride == element && (cube.pixel_stride | cube.bands * element) % pack == 0)
    return Reading::along_bands;
  const bool has_whole_packs = (cube.band_stride | (cube.line_length | first | count) * element) % pack == 0;
  return cube.pixel_stride == element && has_whole_packs ? Reading::along_pixels : Reading::singly;
}

/// A warp totals one share of the pixels: in one band if the cube is planar, else in a band for each lane.
struct TotalsPlan {
  int64_t share;
  int64_t shares;
  int64_t warps_in_share;
};

inline TotalsPlan plan_totals(const Cube& cube, const gpu::DeviceProperties& properties) {
  constexpr int64_t warps_for_multiprocessor = 256;
  const int64_t warps = cube.is_planar() ? cube.bands : ceil_div(cube.bands, gpu::warp_size);
  const int64_t wanted = ceil_div(properties.multiprocessors * warps_for_multiprocessor, warps);
  const int64_t share = round_up(ceil_div(cube.pixels, wanted), cube.is_planar() ? 1024 : 64);
  return {share, ceil_div(cube.pixels, share), warps};
}

/// What a warp that solves a pixel shares of each free spectrum, in the order of their ranks.
struct WarpRanks {
  struct alignas(16) Term {
    double abundance;
    const double* gram_row;
  };
  /// The factor's inverse times b, and times ones.
  struct alignas(16) Reduced {
    double b;
    double one;
  };
  /// Over the ranks before. Their ratio is the multiplier of the sum's constraint.
  struct alignas(16) Totals {
    double shortfall;
    double weight;
  };

  Term terms[gpu::warp_size];
  Reduced reduced[gpu::warp_size];
  Totals totals[gpu::warp_size + 1];
};

inline constexpr int solver_warps = 2;
inline constexpr int pixels_of_warp = 8;
/// A lane has a word with a bit for each spectrum that it examines.
inline constexpr int most_spectra_of_warp = 32 * gpu::warp_size;

/// With fewer spectra too many lanes would be idle.
constexpr bool suits_warps(int64_t count) { return count >= 12 && count <= most_spectra_of_warp; }

/// The factor's room first holds the pixel's products.
ROWCOL_HOST_DEVICE int warp_factor_words(int count) {
  const int ranks = count < gpu::warp_size ? count : gpu::warp_size;
  return max(count, ranks * (ranks + 1) / 2);
}
ROWCOL_HOST_DEVICE int warp_solver_bytes(int count) {
  return static_cast<int>(sizeof(WarpRanks) +
                          (warp_factor_words(count) + count + 1) / 2 * 2 * sizeof(double));
}

/// With many spectra a warp solves each pixel, and threads solve those that it had too few lanes for. A grid
/// without blocks does not run.
struct SolverPlan {
  gpu::Grid by_warps;
  gpu::Grid by_threads;  ///< A block is one warp, whose threads each have `words` numbers of their own.
  int64_t global_words;  ///< 0 if those fit shared memory.
};

inline SolverPlan plan_solver(int64_t pixels, int64_t count, bool is_bounded, int64_t words,
                              const gpu::DeviceProperties& properties) {
  SolverPlan plan{};
  if (is_bounded && suits_warps(count)) {
    plan.by_warps = {ceil_div(pixels, int64_t{solver_warps} * pixels_of_warp), solver_warps * gpu::warp_size,
                     solver_warps * warp_solver_bytes(static_cast<int>(count))};
    if (count <= gpu::warp_size) return plan;
  }
  constexpr int64_t most_global_bytes = int64_t{256} << 20;
  const int64_t bytes = words * gpu::warp_size * int64_t{sizeof(double)};
  const int64_t warps = ceil_div(pixels, gpu::warp_size);
  if (bytes <= gpu::max_default_shared_bytes)
    return {plan.by_warps, {warps, gpu::warp_size, static_cast<int>(bytes)}, 0};
  const int64_t blocks =
      min(min(warps, int64_t{16} * properties.multiprocessors), max<int64_t>(1, most_global_bytes / bytes));
  return {plan.by_warps, {blocks, gpu::warp_size, 0}, blocks * gpu::warp_size * words};
}

}  // namespace rowcol::spectral
