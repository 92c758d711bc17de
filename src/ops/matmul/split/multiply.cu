// The tensor-core kernel. Each pair of blocks stays on its multiprocessors and works through pairs of tiles.
//
// In a block, one warp has the copy engine fill a ring of stages, each with one step of the block's left
// panel and of the pair's right one, of which each block fetches half for both. Two warpgroups take 64 rows
// each. Tensor cores truncate as they add, so after each step its sums move to the totals, with ordinary
// rounding; what that loses stays behind and joins the next step, as in Kahan's summation. The warpgroups
// take turns, so that one adds while the other multiplies.

#include "ops/matmul/split/access.cuh"
#include "ops/matmul/split/guards.cuh"

namespace rowcol::split {
namespace {

using namespace gpu;

constexpr int stages = 3;
constexpr int stage_bytes = 2 * step_bytes;
constexpr int consumer_warps = strips_per_tile;
constexpr int threads =
    3 * 4 * warp_size;  // The producer's whole warpgroup lends its registers to the others.
constexpr int shared_bytes = 1024 + stages * (stage_bytes + 16);

/// Tiles go down this many pairs of panels before they move on, so that those in flight share their panels.
constexpr uint32_t band_pairs = 6;

/// A position in the ring. A stage is full when its bytes have come, and empty when the consumer warps of
/// both blocks have read it.
struct Ring {
  uint32_t base;
  int stage = 0;
  uint32_t parity = 0;

  __device__ uint32_t data() const { return base + stage * stage_bytes; }
  __device__ uint32_t full() const { return base + stages * stage_bytes + stage * 16; }
  __device__ uint32_t empty() const { return full() + 8; }
  __device__ void advance() {
    if (++stage == stages) *this = {base, 0, parity ^ 1};
  }
};

struct Tile {
  uint32_t matrix;
  uint32_t left;
  uint32_t right;

  __device__ Tile(const Round& round, uint32_t pair) {
    const auto down = static_cast<uint32_t>(round.left.per_matrix / pair_size);
    const auto across = static_cast<uint32_t>(round.right.per_matrix);
    matrix = pair / (down * across);
    pair -= matrix * down * across;
    const uint32_t top = pair / (band_pairs * across) * band_pairs;
    pair -= top * across;
    const uint32_t height = least(uint32_t{band_pairs}, down - top);
    left = (top + pair % height) * pair_size + block_index() % pair_size;
    right = pair / height;
  }
};

template <class Work>
__device__ __forceinline__ void for_each_tile(const Round& round, uint32_t pairs_at_once, Work work) {
  const auto pairs = static_cast<uint32_t>(round.tiles() / pair_size);
  ROWCOL_KEEP_LOOP
  for (uint32_t pair = block_index() / pair_size; pair < pairs; pair += pairs_at_once)
    work(Tile(round, pair));
}

__device__ __forceinline__ void produce(const Round& round, const Tile& tile, Ring& ring) {
  const uint32_t own_half = block_index() % pair_size * half_tile_bytes;
  const char* left = round.left.tiles + round.left.number(tile.matrix, tile.left) * round.steps * step_bytes;
  const char* right =
      round.right.tiles + round.right.number(tile.matrix, tile.right) * round.steps * step_bytes;
  ROWCOL_KEEP_LOOP
  for (int step = 0; step < round.steps; ++step, left += step_bytes, right += step_bytes, ring.advance()) {
    await_phase(ring.empty(), ring.parity ^ 1);
    arrive_expecting(ring.full(), stage_bytes);
    start_bulk_copy(ring.data(), left, step_bytes, ring.full());
    start_bulk_copy_to_pair(ring.data() + step_bytes + own_half, right + own_half, half_tile_bytes,
                            ring.full());
  }
}

/// The small products come first, so that only the last four instructions truncate anything that matters.
__device__ __forceinline__ void start_step(float (&sums)[sums_per_thread], uint32_t stage, int group) {
  constexpr int low = half_tile_bytes >> 4;
  const uint64_t left = tile_descriptor(stage + group * (half_tile_bytes / 2));
  const uint64_t right = tile_descriptor(stage + step_bytes);
  begin_products();
  ROWCOL_UNROLL
  for (int product = 0; product < 3; ++product) {
    ROWCOL_UNROLL
    for (int slice = 0; slice < step_depth / 16; ++slice) {
      start_product(sums, left + (product == 0 ? low : 0) + 2 * slice,
                    right + (product == 1 ? low : 0) + 2 * slice);
    }
  }
  commit_products();
}

/// Marks the warp's strip for repair, or writes it.
__device__ __forceinline__ void finish_strip(const Round& round, const Tile& tile,
                                             const float (&totals)[sums_per_thread], uint64_t doubtful,
                                             bool is_unsuitable) {
  const RealProduct<float>& product = round.product;
  const int warp = thread_index() / warp_size;
  const int lane = thread_index() % warp_size;
  const int row = warp * strip_rows + lane / 4;
  const int column = lane % 4 * 2;
  const RowSummary* rows = round.left.rows + round.left.number(tile.matrix, tile.left) * panel_rows + row;
  const RowSummary* columns =
      round.right.rows + round.right.number(tile.matrix, tile.right) * panel_rows + column;

  // A row or column of zeros, which includes those outside the matrix, gives exact zeros.
  bool needs_repair = is_unsuitable;
  ROWCOL_KEEP_LOOP
  for (int i = 0; doubtful != 0 && !needs_repair; ++i, doubtful >>= 1) {
    needs_repair =
        (doubtful & 1) != 0 && rows[i / 2 % 2 * 8].nonzeros > 0 && columns[i / 4 * 8 + i % 2].nonzeros > 0;
  }
  needs_repair = any_in_warp(needs_repair);
  const int64_t tile_number =
      (tile.matrix * round.left.per_matrix + tile.left) * round.right.per_matrix + tile.right;
  if (lane == 0) round.marks[tile_number * strips_per_tile + warp] = needs_repair ? 1 : 0;
  if (needs_repair) return;

  const int64_t first_row = int64_t{tile.left} * panel_rows + row;
  const int64_t first_column = int64_t{tile.right} * panel_rows + column;
  const int columns_left = static_cast<int>(least<int64_t>(product.right.rows - first_column, panel_rows));
  const int row_exponents[] = {load_constant(rows).exponent(), load_constant(rows + 8).exponent()};
  Pack<RowSummary, 2> column_pairs[sums_per_thread / 4];
  ROWCOL_UNROLL
  for (int i = 0; i < sums_per_thread / 4; ++i)
    column_pairs[i] = load_constant(reinterpret_cast<const Pack<RowSummary, 2>*>(columns + i * 8));
  ROWCOL_UNROLL
  for (int half = 0; half < 2; ++half) {
    if (first_row + 8 * half >= product.left.rows) return;
    float* to = product.result_row(tile.matrix, first_row + 8 * half) + first_column;
    ROWCOL_UNROLL
    for (int i = 0; i < sums_per_thread / 4; ++i) {
      // In two factors, since their product may be no float32.
      const auto unscaled = [&](int j) {
        const int exponent =
            greatest(row_exponents[half] + column_pairs[i].values[j].exponent() - 2 * scaled_exponent, -252);
        return totals[4 * i + 2 * half + j] * power_of_two<float>(exponent >> 1) *
               power_of_two<float>(exponent - (exponent >> 1));
      };
      if (i * 8 < columns_left)
        write_pair(product, to + i * 8, i * 8 + 1 < columns_left, unscaled(0), unscaled(1));
    }
  }
}

__device__ __forceinline__ void consume(const Round& round, const Tile& tile, Ring& ring, int group) {
  const uint32_t left_doubts = round.left.doubts[round.left.number(tile.matrix, tile.left)];
  const uint32_t right_doubts = round.right.doubts[round.right.number(tile.matrix, tile.right)];
  // An imprecise element is off by up to 2^-25 and meets one below 2^15. That is harmless for a result whose
  // terms' magnitudes add up to 2^23 times as much, and they add up to at least any of its partial sums.
  const float bound =
      0x1p13F * static_cast<float>((left_doubts & ~unsuitable) + (right_doubts & ~unsuitable));
  uint64_t doubtful = bound > 0 ? ~uint64_t{0} : 0;

  Concentration concentration;
  float totals[sums_per_thread] = {};
  float sums[sums_per_thread] = {};
  int step = 0;
  const auto run_step = [&](const float(&before)[sums_per_thread], float(&after)[sums_per_thread]) {
    await_phase(ring.full(), ring.parity);
    await_turn(1 + group);
    start_step(sums, ring.data(), group);
    give_turn(2 - group);
    await_products();
    pin(sums);
    if (thread_index() % warp_size < pair_size) arrive_at(ring.empty(), thread_index() % warp_size);
    ring.advance();
    concentration.watch(sums);
    ROWCOL_UNROLL
    for (int i = 0; i < sums_per_thread; ++i) {
      after[i] = before[i] + sums[i];
      sums[i] -= after[i] - before[i];
    }
    pin(sums);
    ++step;
    if (((step & (step - 1)) == 0 || step == 3 || step == round.steps) && any_in_warp(doubtful != 0)) {
      doubtful &= totals_below(after, sums, bound, round.product.is_complex);
    }
  };
  // In pairs of steps the totals go back and forth between two sets of registers, and are never moved.
  if (round.steps % 2 == 1) {
    const float zeros[sums_per_thread] = {};
    run_step(zeros, totals);
  }
  ROWCOL_KEEP_LOOP
  while (step < round.steps) {
    float between[sums_per_thread];
    run_step(totals, between);
    run_step(between, totals);
  }
  // The few results in a matrix's last corner would look concentrated by chance.
  const RealProduct<float>& product = round.product;
  const int64_t rows =
      product.left.rows - int64_t{tile.left} * panel_rows - thread_index() / warp_size * strip_rows;
  const bool can_judge = rows * least<int64_t>(8, product.right.rows - int64_t{tile.right} * panel_rows) >= 8;
  const bool is_concentrated =
      can_judge && concentration.is_high(static_cast<float>(product.depth) / step_depth);
  finish_strip(round, tile, totals, doubtful,
               is_concentrated || ((left_doubts | right_doubts) & unsuitable) != 0);
}

__device__ __forceinline__ void multiply_pairs(const Round& round, uint32_t pairs_at_once) {
  Ring ring{(shared_address(shared_memory()) + 1023) & ~1023U};
  if (thread_index() < stages) {
    const Ring own{ring.base, thread_index()};
    init_barrier(own.full(), 1);
    init_barrier(own.empty(), pair_size * consumer_warps);
  }
  sync_cluster();  // The other block's barriers are ready.

  const int group = thread_index() / (4 * warp_size);
  if (group < 2) {
    take_registers();
    if (group == 1) give_turn(1);
    for_each_tile(round, pairs_at_once, [&](const Tile& tile) { consume(round, tile, ring, group); });
    if (group == 0) await_turn(1);
    sync_cluster();  // The other block no longer signals this one's barriers.
  } else {
    give_up_registers();
    if (thread_index() == consumer_warps * warp_size) {
      for_each_tile(round, pairs_at_once, [&](const Tile& tile) { produce(round, tile, ring); });
    }
    sync_cluster();
  }
}

// Code for other GPUs allows a single thread, which is how `is_supported` tells.
__global__ void ROWCOL_CLUSTER(pair_size) __launch_bounds__(compiles_for_hopper ? threads : 1, 1)
    multiply_tiles([[maybe_unused]] const __grid_constant__ Round round,
                   [[maybe_unused]] uint32_t pairs_at_once) {
  if constexpr (compiles_for_hopper) multiply_pairs(round, pairs_at_once);
}

}  // namespace

bool is_supported(const Facts& facts) {
  return facts.major == 9 && facts.minor == 0 && most_threads(multiply_tiles) >= threads;
}

void multiply(Queue& queue, const Round& round) {
  const int64_t pairs = least<int64_t>(round.tiles(), queue.facts().multiprocessors) / pair_size;
  launch(queue, multiply_tiles, {pairs * pair_size, threads, shared_bytes}, round,
         static_cast<uint32_t>(pairs));
}

}  // namespace rowcol::split
