#pragma once

// The best score in each tile of each plane.

#include "gpu/gpu.hpp"
#include "ops/runtime/for_each.hpp"
#include "ops/spectral/cube.hpp"

namespace rowcol::spectral {

struct TileMax {
  double score;
  double runner_up;  ///< The best score of any other pixel.
  int64_t position;  ///< The lowest with that score.

  /// Where all pixels are left out.
  static ROWCOL_HOST_DEVICE TileMax none() { return {-HUGE_VAL, -HUGE_VAL, -1}; }

  static ROWCOL_HOST_DEVICE TileMax merged(const TileMax& a, const TileMax& b) {
    const bool a_leads = a.score > b.score || (a.score == b.score && a.position < b.position);
    return {a_leads ? a.score : b.score, a_leads ? max(a.runner_up, b.score) : max(b.runner_up, a.score),
            a_leads ? a.position : b.position};
  }
};

struct FindTileMaxima {
  Cube cube;
  const double* planes;
  int64_t tile;  ///< Its storage indices.
  int64_t tiles;
  TileMax* maxima;  ///< Planes x tiles.

  /// Among every `step`th storage index of a tile, from its storage index `start` on.
  ROWCOL_HOST_DEVICE TileMax among(int64_t index, int start, int step) const {
    constexpr int depth = 8;
    const double* const plane = planes + index / tiles * cube.pixels;
    const int64_t last = min((index % tiles + 1) * tile, cube.pixels);
    TileMax maximum = TileMax::none();
    for (int64_t first = index % tiles * tile + start; first < last; first += depth * step) {
      double scores[depth];
      ROWCOL_UNROLL
      for (int i = 0; i < depth; ++i)
        scores[i] = first + i * step < last ? plane[first + i * step] : not_a_number();
      ROWCOL_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (scores[i] >= maximum.runner_up)
          maximum = TileMax::merged(maximum, {scores[i], -HUGE_VAL, cube.position_of(first + i * step)});
      }
    }
    return maximum;
  }

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const { maxima[index] = among(index, 0, 1); }
};

/// With a warp for each of the `count` tiles.
void find_tile_maxima_on_gpu(const gpu::Queue& queue, int64_t count, const FindTileMaxima& find);

inline void find_tile_maxima([[maybe_unused]] const gpu::Queue* queue, int64_t count,
                             const FindTileMaxima& find) {
  if constexpr (gpu::is_built) {
    if (queue != nullptr) return find_tile_maxima_on_gpu(*queue, count, find);
  }
  for_each_index_on_cpu(count, find.tile, find);
}

}  // namespace rowcol::spectral
