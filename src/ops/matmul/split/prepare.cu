// The scan and split kernels. A block takes one step of one panel of either factor.

#include <cmath>

#include "ops/matmul/split/access.cuh"
#include "ops/matmul/split/hopper.cuh"

namespace rowcol::split {
namespace {

using namespace gpu;

constexpr int pitch = step_depth + 1;  // Odd, so that both rows and columns spread over the banks.
constexpr int shared_bytes = panel_rows * pitch * sizeof(float);

struct Piece {
  const Panels* panels;
  int64_t panel;
  int step;
};

/// Brings piece `number` into shared memory. Neighbouring pieces are neighbours in global memory.
__device__ __forceinline__ Piece stage_piece(const Round& round, uint32_t number, float* tile) {
  const auto steps = static_cast<uint32_t>(round.steps);
  const auto left_pieces = static_cast<uint32_t>(round.left.count) * steps;
  const bool is_left = number < left_pieces;
  const Panels& panels = is_left ? round.left : round.right;
  const Factor<float>& factor = is_left ? round.product.left : round.product.right;
  if (!is_left) number -= left_pieces;
  const auto per_matrix = static_cast<uint32_t>(panels.per_matrix);
  const uint32_t matrix = number / (per_matrix * steps);
  number -= matrix * per_matrix * steps;
  const uint32_t panel = factor.runs_along_depth() ? number / steps : number % per_matrix;
  const int step = static_cast<int>(factor.runs_along_depth() ? number % steps : number / per_matrix);

  const Fetch<step_depth> fetch(factor, matrix, panel, int64_t{step} * step_depth);
  float values[Fetch<step_depth>::count];
  fetch.load(values, round.product.depth - int64_t{step} * step_depth);
  fetch.store(values, tile, pitch);
  sync_block();
  return {&panels, matrix * per_matrix + panel, step};
}

/// Two threads take the halves of a row. Integer atomics give the same result in any order.
__device__ __forceinline__ void scan_piece(const Round& round) {
  auto* tile = reinterpret_cast<float*>(shared_memory());
  const Piece piece = stage_piece(round, block_index(), tile);
  const int row = thread_index() % panel_rows;
  const float* half = tile + row * pitch + thread_index() / panel_rows * (step_depth / 2);
  RowSummary summary{};
  ROWCOL_UNROLL
  for (int i = 0; i < step_depth / 2; ++i) {
    const uint32_t magnitude = bits_as<uint32_t>(half[i]) & 0x7fffffff;
    summary = {greatest(summary.largest, magnitude), summary.nonzeros + least(magnitude, 1U)};
  }
  RowSummary* whole = piece.panels->rows + piece.panel * panel_rows + row;
  raise_to(&whole->largest, summary.largest);
  add_to(&whole->nonzeros, summary.nonzeros);
}

/// Eight threads take a row, and write 16 bytes of each of its two halves.
__device__ __forceinline__ void split_piece(const Round& round, uint32_t pieces) {
  constexpr int lowest_exponent = scaled_exponent - 127;  // Below it, the scale is no float32.
  constexpr float least_precise = 0.25F;  // Below it, the low half is subnormal and loses bits.
  auto* tile = reinterpret_cast<float*>(shared_memory());
  // Backwards, so that it starts with what the scan left in the cache.
  const Piece piece = stage_piece(round, pieces - 1 - block_index(), tile);
  char* tiles = piece.panels->tiles + (piece.panel * round.steps + piece.step) * step_bytes;
  const int eighth = thread_index() % 8;
  uint32_t* doubts = piece.panels->doubts + piece.panel;
  ROWCOL_UNROLL
  for (int turn = 0; turn < panel_rows * 8 / fetch_threads; ++turn) {
    const int row = turn * (fetch_threads / 8) + thread_index() / 8;
    const RowSummary summary = piece.panels->rows[piece.panel * panel_rows + row];
    const bool scalable = summary.exponent() >= lowest_exponent && summary.exponent() < 128;
    const bool is_unsuitable = summary.nonzeros > 0 && (!scalable || summary.nonzeros < fewest_nonzeros);
    if (is_unsuitable && piece.step == 0 && eighth == 0) raise_to(doubts, unsuitable);
    uint32_t imprecise = 0;
    const float scale = scalable ? power_of_two<float>(scaled_exponent - summary.exponent()) : 0;
    Pack<uint32_t, 4> high;
    Pack<uint32_t, 4> low;
    ROWCOL_UNROLL
    for (int i = 0; i < 4; ++i) {
      float pair[2];
      ROWCOL_UNROLL
      for (int j = 0; j < 2; ++j) {
        const float value = tile[row * pitch + eighth * 8 + 2 * i + j];
        pair[j] = value * scale;
        if (value != 0 && std::fabs(pair[j]) < least_precise) ++imprecise;
      }
      high.values[i] = take_halves(pair[0], pair[1]);
      low.values[i] = take_halves(pair[0], pair[1]);
    }
    char* to = tiles + (row * 8 + (eighth ^ (row % 8))) * vector_bytes;
    store_whole(to, high);
    store_whole(to + half_tile_bytes, low);

    if (!any_in_warp(imprecise > 0)) continue;
    for (int mask = 4; mask > 0; mask /= 2) imprecise += exchange_word(imprecise, mask);
    if (eighth == 0 && imprecise > 0) {
      const uint32_t so_far =
          add_to(piece.panels->imprecise + piece.panel * panel_rows + row, imprecise) + imprecise;
      if (so_far > *doubts) raise_to(doubts, so_far);
    }
  }
}

__global__ void __launch_bounds__(fetch_threads, 4)
    scan_rows([[maybe_unused]] const __grid_constant__ Round round) {
  if constexpr (compiles_for_hopper) scan_piece(round);
}

__global__ void __launch_bounds__(fetch_threads, 4)
    split_rows([[maybe_unused]] const __grid_constant__ Round round, [[maybe_unused]] uint32_t pieces) {
  if constexpr (compiles_for_hopper) split_piece(round, pieces);
}

}  // namespace

void scan_and_split(Queue& queue, const Round& round) {
  const Grid grid{(round.left.count + round.right.count) * round.steps, fetch_threads, shared_bytes};
  launch(queue, scan_rows, grid, round);
  launch(queue, split_rows, grid, round, static_cast<uint32_t>(grid.blocks));
}

}  // namespace rowcol::split
