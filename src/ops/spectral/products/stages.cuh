#pragma once

// Brings a block's share of the pixels through shared memory, as rows of float64.

#include "gpu/device/kernel.cuh"
#include "ops/spectral/products/plan.hpp"
#include "ops/spectral/products/terms.hpp"

namespace rowcol::spectral {

/// What a warp of the triangle's kernels works on.
struct TrianglePlace {
  int warp = gpu::thread_index() / gpu::warp_size;
  int group;
  int64_t share;
  int tile;
  bool has_tile;
  int first_row = 0;
  int first_column;

  __device__ __forceinline__ explicit TrianglePlace(const TrianglePlan& plan)
      : group(static_cast<int>(gpu::block_index() % plan.groups)),
        share(gpu::block_index() / plan.groups),
        tile(group * plan.group_tiles + warp),
        has_tile(warp < plan.group_tiles && tile < plan.tiles),
        first_column(tile * triangle_tile) {
    while (first_column > first_row) {
      first_row += triangle_tile;
      first_column -= first_row;
    }
  }
};

/// A thread reads every sixteenth band of one pixel of each stage.
template <class T>
class StageReader {
 public:
  static constexpr int step = triangle_threads / stage_pixels;

  /// A warp reads whole sectors in either layout, and its stores have no bank conflicts.
  __device__ __forceinline__ explicit StageReader(const Cube& cube) {
    const int thread = gpu::thread_index();
    pixel_ = cube.is_planar() ? thread / 4 % stage_pixels : thread / step;
    band_ = cube.is_planar() ? thread % 4 + thread / (4 * stage_pixels) * 4 : thread % step;
    for (int i = 0; i * step < cube.padded_bands(); ++i)
      used_ |= (cube.uses(band_ + i * step) ? 1U : 0U) << i;
  }

  /// Unused bands, pixels that are left out and those past the end are zeros.
  template <bool AreDifferences>
  __device__ __forceinline__ void fill(const Terms& terms, int64_t first, int pitch, double* stage) const {
    constexpr int batch = sizeof(T) == 8 ? 4 : AreDifferences ? 8 : 16;
    const int64_t number = first + pixel_;
    const bool exists = number < terms.count;
    const char* from = terms.cube.pixel(terms.first + (exists ? number : 0)) + band_ * terms.cube.band_stride;
    const int64_t stride = step * terms.cube.band_stride;
    // The loads do not wait for the base.
    const bool is_kept = exists && terms.keeps(number);
    uint32_t used = used_;
    double* to = stage + pixel_ * pitch + band_;
    const double* origin = terms.origin + band_;
    ROWCOL_KEEP_LOOP
    for (int left = pitch / step; left > 0; left -= batch) {
      T own[batch] = {};
      T other[batch] = {};
      ROWCOL_UNROLL
      for (int i = 0; i < batch; ++i, from += stride) {
        if ((used >> i & 1) == 0) continue;
        own[i] = gpu::load_constant(reinterpret_cast<const T*>(from));
        if (AreDifferences) other[i] = gpu::load_constant(reinterpret_cast<const T*>(from + terms.neighbour));
      }
      if (!is_kept) used = 0;
      ROWCOL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const bool counts = (used >> i & 1) != 0;
        const double start = AreDifferences ? static_cast<double>(other[i]) * terms.scale
                             : counts       ? gpu::load_constant(origin + i * step)
                                            : 0;
        const double y = fma(static_cast<double>(own[i]), terms.scale, -start);
        if (i < left) to[i * step] = counts ? y : 0;
      }
      used >>= batch;
      to += batch * step;
      origin += batch * step;
    }
  }

 private:
  int pixel_;
  int band_;
  uint32_t used_ = 0;
};

/// Calls `work(stage, turn)` on each stage of the block's share, and `finish(turn)` once all warps have. Half
/// of the warps read the next stage before their work and half after it, so the tensor cores stay busy.
template <class T, bool AreDifferences, class Work, class Finish>
__device__ __forceinline__ void walk_stages(const Terms& terms, const TrianglePlan& plan,
                                            const TrianglePlace& place, const Work& work,
                                            const Finish& finish) {
  const StageReader<T> reader(terms.cube);
  const auto stage = [&](int turn) {
    return reinterpret_cast<double*>(gpu::shared_memory()) + (turn & 1) * stage_pixels * plan.pitch;
  };
  const int64_t first = place.share * plan.share;
  const int turns = static_cast<int>(ceil_div(min(plan.share, terms.count - first), stage_pixels));
  ROWCOL_KEEP_LOOP
  for (int half = -2; half < 2 * turns; ++half) {
    const int turn = half >> 1;
    if (((half ^ place.warp / 4) & 1) == 0) {
      if (turn >= 0 && place.has_tile) work(stage(turn), turn);
    } else if (turn + 1 < turns) {
      reader.template fill<AreDifferences>(terms, first + int64_t{turn + 1} * stage_pixels, plan.pitch,
                                           stage(turn + 1));
    }
    if ((half & 1) == 0) continue;
    gpu::sync_block();
    if (turn >= 0) finish(turn);
  }
}

}  // namespace rowcol::spectral
