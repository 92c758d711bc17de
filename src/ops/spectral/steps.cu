#include "ops/spectral/angle_steps.hpp"
#include "ops/spectral/steps.hpp"
#include "ops/spectral/warps.cuh"

namespace rowcol::spectral {
namespace {

template <class Step>
__global__ void take_step(int64_t count, const __grid_constant__ Step step) {
  if (const int64_t index = warp_index() * gpu::warp_size + lane_index(); index < count) step(index);
}

}  // namespace

template <class Step>
void run_steps_on_gpu(const gpu::Queue& queue, int64_t count, const Step& step) {
  gpu::launch(queue, take_step<Step>, grid_of_warps(ceil_div(count, gpu::warp_size)), count, step);
}

template void run_steps_on_gpu(const gpu::Queue&, int64_t, const WriteWords&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const ReadMask&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const GatherPixels&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const WriteEndmembers&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const WriteFrame&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const MarkRivals&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const ListDirections&);
template void run_steps_on_gpu(const gpu::Queue&, int64_t, const WriteAngles&);

}  // namespace rowcol::spectral
