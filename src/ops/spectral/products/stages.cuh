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

/// It follows the two stages.
__device__ __forceinline__ double* origin_in_shared(int pitch) {
  return reinterpret_cast<double*>(gpu::shared_memory()) + 2 * stage_pixels * pitch;
}

/// A thread reads every sixteenth band of one pixel of each stage.
template <class T, bool AreDifferences>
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

  /// From term `first` on. Unused bands, pixels that are left out and those past the end become zeros.
  __device__ __forceinline__ void fill(const Terms& terms, int64_t first, int pitch, double* stage) const {
    const int64_t number = first + pixel_;
    const bool exists = number < terms.count;
    const char* from = terms.cube.pixel(terms.first + (exists ? number : 0)) + band_ * terms.cube.band_stride;
    // The first loads do not wait for the base.
    const bool is_kept = exists && terms.keeps(number);
    uint32_t used = used_;
    ROWCOL_KEEP_LOOP
    for (int done = 0; done < pitch / step; done += batch, used >>= batch) {
      T own[batch];
      T other[batch];
      ROWCOL_UNROLL
      for (int i = 0; i < batch; ++i, from += step * terms.cube.band_stride) {
        const auto at = [&](int64_t offset) {
          return (used >> i & 1) != 0 ? gpu::load_constant(reinterpret_cast<const T*>(from + offset)) : T{0};
        };
        own[i] = at(0);
        other[i] = AreDifferences ? at(terms.neighbour) : T{0};
      }
      if (!is_kept) used = 0;
      const int left = pitch / step - done;
      const double* const origin = origin_in_shared(pitch) + done * step + band_;
      double* const to = stage + pixel_ * pitch + done * step + band_;
      // A read of the origin cannot pass a store, so several come first.
      ROWCOL_UNROLL
      for (int group = 0; group < batch; group += 4) {
        double y[4];
        ROWCOL_UNROLL
        for (int i = group; i < group + 4; ++i) {
          const double start =
              AreDifferences ? static_cast<double>(other[i]) * terms.scale : origin[i < left ? i * step : 0];
          y[i % 4] = fma(static_cast<double>(own[i]), terms.scale, -start);
        }
        ROWCOL_UNROLL
        for (int i = group; i < group + 4; ++i) {
          if (i < left) to[i * step] = (used >> i & 1) != 0 ? y[i % 4] : 0;
        }
      }
    }
  }

 private:
  static constexpr int batch = sizeof(T) == 8 ? 8 : 16;

  int pixel_;
  int band_;
  uint32_t used_ = 0;
};

/// Calls `work(stage, turn)` on each stage of the block's share, and `finish(turn)` once all warps have. Half
/// of the warps read the next stage before their work and half after it, so the two can overlap.
template <class T, bool AreDifferences, class Work, class Finish>
__device__ __forceinline__ void walk_stages(const Terms& terms, const TrianglePlan& plan,
                                            const TrianglePlace& place, const Work& work,
                                            const Finish& finish) {
  const StageReader<T, AreDifferences> reader(terms.cube);
  if (const int band = gpu::thread_index(); band < plan.pitch)
    origin_in_shared(plan.pitch)[band] = band < terms.cube.bands ? terms.origin[band] : 0;
  gpu::sync_block();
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
      reader.fill(terms, first + int64_t{turn + 1} * stage_pixels, plan.pitch, stage(turn + 1));
    }
    if ((half & 1) == 0) continue;
    gpu::sync_block();
    if (turn >= 0) finish(turn);
  }
}

}  // namespace rowcol::spectral
