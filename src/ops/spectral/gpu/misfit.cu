// A warp takes a pixel, and a lane every 32nd band.

#include "ops/spectral/gpu/warps.cuh"
#include "ops/spectral/unmix/misfit.hpp"

namespace rowcol::spectral {
namespace {

__global__ void __launch_bounds__(block_warps* gpu::warp_size)
    write_misfits(const __grid_constant__ Misfit misfit) {
  if (warp_index() >= misfit.cube.pixels) return;
  misfit.write<gpu::warp_size, 8>(warp_index(), lane_index(), [](double sum) {
    return gpu::fold_lanes<gpu::warp_size>(sum, [](double a, double b) { return a + b; });
  });
}

}  // namespace

void write_misfits_on_gpu(const gpu::Queue& queue, const Misfit& misfit) {
  gpu::launch(queue, write_misfits, grid_of_warps(misfit.cube.pixels), misfit);
}

}  // namespace rowcol::spectral
