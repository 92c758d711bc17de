#pragma once

// How the GPU shares out a symmetric matrix of bands x bands. A warp keeps one tile of the lower triangle in
// its registers. A block has a group of tiles, and walks through a share of the pixels a stage at a time.

#include "ops/spectral/gpu/plan.hpp"

namespace rowcol::spectral {

inline constexpr int triangle_tile = bands_in_word;
inline constexpr int triangle_warps = 16;
inline constexpr int triangle_threads = triangle_warps * gpu::warp_size;
inline constexpr int stage_pixels = 32;

struct TrianglePlan {
  int tiles;
  int groups;
  int group_tiles;
  int pitch;  ///< Of a stage's pixels. The padding keeps four of them in different banks.
  int shared_bytes;
  int64_t share;
  int64_t shares;

  gpu::Grid grid() const { return {shares * groups, triangle_threads, shared_bytes}; }
};

/// There are two stages and the origin. For a quadratic form, each stage also has a number for each warp and
/// pixel.
inline int64_t triangle_shared_bytes(const Cube& cube, bool is_form) {
  return ((cube.padded_bands() + 4) * (2 * stage_pixels + 1) +
          (is_form ? 2 * triangle_warps * stage_pixels : 0)) *
         int64_t{sizeof(double)};
}

/// The kernels are made for Hopper's float64 tensor cores.
inline bool suits_triangle_kernels(const Cube& cube, bool is_form, const gpu::DeviceProperties& properties) {
  return properties.major == 9 && has_wide_kernels(cube.dtype) &&
         triangle_shared_bytes(cube, is_form) <= properties.shared_bytes();
}

inline TrianglePlan plan_triangle(const Cube& cube, int64_t pixels, bool is_form,
                                  const gpu::DeviceProperties& properties) {
  constexpr int64_t least_share = 512;
  const int64_t side = cube.padded_bands() / triangle_tile;
  const int64_t tiles = side * (side + 1) / 2;
  const int64_t groups = ceil_div(tiles, triangle_warps);
  const int64_t wanted = max<int64_t>(1, properties.multiprocessors / groups);
  const int64_t share = max(least_share, round_up(ceil_div(pixels, wanted), stage_pixels));
  return {static_cast<int>(tiles),
          static_cast<int>(groups),
          static_cast<int>(ceil_div(tiles, groups)),
          static_cast<int>(cube.padded_bands() + 4),
          static_cast<int>(triangle_shared_bytes(cube, is_form)),
          share,
          ceil_div(pixels, share)};
}

}  // namespace rowcol::spectral
