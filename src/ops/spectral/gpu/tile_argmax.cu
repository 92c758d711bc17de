// The argmax and the runner-up of each tile of scores, with a warp to a tile.

#include "ops/spectral/endmembers/tile_argmax.hpp"
#include "ops/spectral/gpu/warps.cuh"

namespace rowcol::spectral {
namespace {

__global__ void find_maxima(int64_t count, const __grid_constant__ FindTileMaxima find) {
  if (warp_index() >= count) return;
  const TileMax maximum = gpu::fold_lanes<gpu::warp_size>(
      find.among(warp_index(), lane_index(), gpu::warp_size),
      [](const TileMax& a, const TileMax& b) { return TileMax::merged(a, b); });
  if (lane_index() == 0) find.maxima[warp_index()] = maximum;
}

}  // namespace

void find_tile_maxima_on_gpu(const gpu::Queue& queue, int64_t count, const FindTileMaxima& find) {
  gpu::launch(queue, find_maxima, grid_of_warps(count), count, find);
}

}  // namespace rowcol::spectral
