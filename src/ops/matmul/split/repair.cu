// Computes a tile with marked strips from the original factors, on the float64 tensor cores.
//
// A block takes one tile, and each of its eight warps 64 x 32 of that. While the warps multiply one step from
// shared memory, the next is on its way into registers, and then goes to the other buffer.
// Half the warps do that before they multiply and half after, so that the tensor cores always have work.

#include "ops/matmul/split/access.cuh"
#include "ops/matmul/split/hopper.cuh"

namespace rowcol::split {
namespace {

using namespace gpu;

constexpr int depth = 16;
constexpr int pitch = depth + 4;  // Half a warp reads four doubles of four rows, and so every bank once.
constexpr int tile_doubles = panel_rows * pitch;
constexpr int shared_bytes = 4 * tile_doubles * sizeof(double);
constexpr int warp_strips = 4;
constexpr int warp_columns = 32;

using Sums = double[warp_strips][warp_columns / 8][4];

/// The pointers are this thread's first elements of the two tiles.
__device__ __forceinline__ void multiply_half_step(Sums& sums, const double* left, const double* right) {
  double columns[warp_columns / 8][2];
  ROWCOL_UNROLL
  for (int j = 0; j < warp_columns / 8; ++j) {
    columns[j][0] = right[j * 8 * pitch];
    columns[j][1] = right[j * 8 * pitch + 4];
  }
  ROWCOL_UNROLL
  for (int i = 0; i < warp_strips; ++i) {
    const double* first = left + i * strip_rows * pitch;
    const double rows[] = {first[0], first[8 * pitch], first[4], first[8 * pitch + 4]};
    ROWCOL_UNROLL
    for (int j = 0; j < warp_columns / 8; ++j) add_float64_product(sums[i][j], rows, columns[j]);
  }
}

__device__ __forceinline__ void repair_tile(const Round& round) {
  const uint64_t marks = reinterpret_cast<const uint64_t*>(round.marks)[block_index()];
  if (marks == 0) return;

  const RealProduct<float>& product = round.product;
  const uint32_t right_panel = block_index() % static_cast<uint32_t>(round.right.per_matrix);
  const uint32_t rest = block_index() / static_cast<uint32_t>(round.right.per_matrix);
  const uint32_t left_panel = rest % static_cast<uint32_t>(round.left.per_matrix);
  const uint32_t matrix = rest / static_cast<uint32_t>(round.left.per_matrix);
  if (int64_t{left_panel} * panel_rows >= product.left.rows) return;
  if (thread_index() == 0) add_to(round.repaired_tiles, 1);
  const int warp = thread_index() / warp_size;
  const int lane = thread_index() % warp_size;
  const int row = warp / 4 * warp_strips * strip_rows + lane / 4;
  const int first_column = warp % 4 * warp_columns;

  Fetch<depth> left(product.left, matrix, left_panel, 0);
  Fetch<depth> right(product.right, matrix, right_panel, 0);
  float left_values[Fetch<depth>::count];
  float right_values[Fetch<depth>::count];
  auto* const shared = reinterpret_cast<double*>(shared_memory());
  int unloaded = static_cast<int>(product.depth);
  const auto load = [&] {
    left.load(left_values, unloaded);
    right.load(right_values, unloaded);
    left.advance(product.left);
    right.advance(product.right);
    unloaded -= depth;
  };
  const auto store = [&](int buffer) {
    left.store(left_values, shared + buffer, pitch);
    right.store(right_values, shared + buffer + tile_doubles, pitch);
  };

  Sums sums = {};
  const bool stores_first = warp < 4;
  load();
  store(0);
  if (stores_first) load();
  ROWCOL_KEEP_LOOP
  for (int depth_left = static_cast<int>(product.depth), buffer = 0; depth_left > 0; depth_left -= depth) {
    sync_block();  // This buffer is written, and the other has been read.
    const double* left_tile = shared + buffer + row * pitch + lane % 4;
    const double* right_tile = shared + buffer + tile_doubles + (first_column + lane / 4) * pitch + lane % 4;
    buffer = 2 * tile_doubles - buffer;
    if (stores_first) store(buffer);
    load();
    multiply_half_step(sums, left_tile, right_tile);
    multiply_half_step(sums, left_tile + 8, right_tile + 8);
    if (!stores_first) store(buffer);
  }

  ROWCOL_UNROLL
  for (int i = 0; i < 2 * warp_strips; ++i) {
    const int64_t result_row = int64_t{left_panel} * panel_rows + row + 8 * i;
    if ((marks >> (row / strip_rows + i / 2) * 8 & 1) == 0 || result_row >= product.left.rows) continue;
    ROWCOL_UNROLL
    for (int j = 0; j < warp_columns / 8; ++j) {
      const int64_t column = int64_t{right_panel} * panel_rows + first_column + j * 8 + lane % 4 * 2;
      if (column >= product.right.rows) continue;
      const double* pair = sums[i / 2][j] + i % 2 * 2;
      write_pair(product, product.result_row(matrix, result_row) + column, column + 1 < product.right.rows,
                 pair[0], pair[1]);
    }
  }
}

__global__ void __launch_bounds__(fetch_threads, 1)
    repair_tiles([[maybe_unused]] const __grid_constant__ Round round) {
  if constexpr (compiles_for_hopper) repair_tile(round);
}

}  // namespace

void repair(Queue& queue, const Round& round) {
  launch(queue, repair_tiles, {round.tiles(), fetch_threads, shared_bytes}, round);
}

}  // namespace rowcol::split
