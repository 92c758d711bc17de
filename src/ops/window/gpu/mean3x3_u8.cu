// The 3x3 mean of 8-bit images, where memory leaves time for few instructions. A thread walks down a column
// of four bytes, and adds them in pairs of 16-bit lanes. The images of a stack lie side by side among the
// threads.

#include "gpu/device/kernel.cuh"
#include "ops/window/gpu/plan.hpp"

namespace rowcol::window {
namespace {

constexpr uint32_t even_bytes = 0x00ff00ff;

struct Lanes {
  uint32_t even;
  uint32_t odd;
};

/// The four bytes from `shift` bits into the pair.
__device__ __forceinline__ uint32_t shifted(uint32_t low, uint32_t high, int shift) {
  return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> shift);
}

/// With it, `sum * reciprocal >> 16` is exact for any sum of up to nine bytes.
__device__ __forceinline__ uint32_t reciprocal_of(int count) {
  return count == 9 ? 7282 : count == 6 ? 10923 : 16384;
}

/// `LooksFar` is for "mirror" and "wrap", which put another pixel than the edge's own past the edge.
template <bool AtEdge, bool LooksFar>
__device__ __forceinline__ void smooth_band(const Pass& pass, int64_t words, int64_t top, InStack column) {
  const Image source = pass.source.from(column.image);
  const Image target = pass.target.from(column.image);
  const int64_t word = column.index;
  const int channels = static_cast<int>(source.channels);
  const int pixel_bits = 8 * channels;
  const bool is_first = word == 0;
  const bool is_last = word == words - 1;
  // One cell past the edge, "reflect" and "nearest" are the same.
  const bool repeats_edge = repeats_cells(pass.across.border);
  const bool mirrors = pass.across.border == Border::mirror;
  const bool shrinks = pass.finish.across.shrinking_radius > 0;
  const uint32_t half = pass.finish.rounding == Rounding::nearest ? 1U << 15 : 0;
  int columns[4];
  ROWCOL_UNROLL
  for (int k = 0; k < 4; ++k)
    columns[k] = shrinks && ((is_first && k < channels) || (is_last && k >= 4 - channels)) ? 2 : 3;

  Lanes sums[Mean3x3Plan::rows + 2];
  ROWCOL_UNROLL
  for (int j = 0; j < Mean3x3Plan::rows + 2; ++j) {
    const int64_t row = AtEdge ? pass.down.stretch_at(min(top + j - 1, source.rows)).first : top + j - 1;
    sums[j] = {};
    if (AtEdge && row < 0) continue;
    const auto* from = reinterpret_cast<const uint32_t*>(source.data + row * source.pitch) + word;
    const uint32_t own = gpu::load_constant(from);
    const uint32_t edge = repeats_edge ? own : 0;
    uint32_t before = 0;
    uint32_t after = 0;
    if constexpr (LooksFar) {
      before = gpu::load_constant(from + (is_first ? words - 1 : -1));
      after = gpu::load_constant(from + (is_last ? 1 - words : 1));
      if (mirrors && is_first) before = shifted(0, shifted(own, after, pixel_bits), pixel_bits);
      if (mirrors && is_last) after = shifted(shifted(before, own, 32 - pixel_bits), 0, 32 - pixel_bits);
    } else {
      before = is_first ? shifted(0, edge, pixel_bits) : gpu::load_constant(from - 1);
      after = is_last ? shifted(edge, 0, 32 - pixel_bits) : gpu::load_constant(from + 1);
    }
    const uint32_t left = shifted(before, own, 32 - pixel_bits);
    const uint32_t right = shifted(own, after, pixel_bits);
    sums[j] = {(left & even_bytes) + (own & even_bytes) + (right & even_bytes),
               (left >> 8 & even_bytes) + (own >> 8 & even_bytes) + (right >> 8 & even_bytes)};
  }
  ROWCOL_UNROLL
  for (int j = 0; j < Mean3x3Plan::rows; ++j) {
    if (AtEdge && top + j >= source.rows) continue;
    const int rows = AtEdge ? static_cast<int>(pass.finish.down.at(top + j)) : 3;
    const uint32_t even = sums[j].even + sums[j + 1].even + sums[j + 2].even;
    const uint32_t odd = sums[j].odd + sums[j + 1].odd + sums[j + 2].odd;
    const auto scaled = [&](uint32_t sum, int k) { return sum * reciprocal_of(rows * columns[k]) + half; };
    const uint32_t even_means = scaled(even & 0xffff, 0) >> 16 | (scaled(even >> 16, 2) & 0xff0000);
    const uint32_t odd_means = scaled(odd & 0xffff, 1) >> 16 | (scaled(odd >> 16, 3) & 0xff0000);
    gpu::store_whole(target.data + (top + j) * target.pitch + 4 * word, even_means | odd_means << 8);
  }
}

template <bool LooksFar>
__global__ void __launch_bounds__(Mean3x3Plan::threads, 3)
    smooth_bytes(const __grid_constant__ Pass pass, const __grid_constant__ Mean3x3Plan plan) {
  const auto across = static_cast<uint32_t>(plan.blocks_across);
  const int64_t top = int64_t{gpu::block_index() / across} * Mean3x3Plan::rows;
  const InStack column =
      locate_in(pass.source, int64_t{gpu::block_index() % across} * plan.grid.threads + gpu::thread_index(),
                plan.words);
  if (column.index >= plan.words || column.image >= pass.source.images) return;
  if (top == 0 || top + Mean3x3Plan::rows >= pass.source.rows)
    return smooth_band<true, LooksFar>(pass, plan.words, top, column);
  smooth_band<false, LooksFar>(pass, plan.words, top, column);
}

}  // namespace

void run_mean3x3(gpu::Queue& queue, const Pass& pass, const Mean3x3Plan& plan) {
  const bool looks_far = pass.across.border == Border::mirror || pass.across.border == Border::wrap;
  gpu::launch(queue, looks_far ? smooth_bytes<true> : smooth_bytes<false>, plan.grid, pass, plan);
}

}  // namespace rowcol::window
