// A round on the GPU. A thread fits each pixel, with up to 16 spectra in registers. Then a block stages its
// share of the pixels a tile at a time, and each of its threads adds up one column of the sums.

#include <algorithm>

#include "ops/spectral/gpu/warps.cuh"
#include "ops/spectral/purified/round.hpp"

namespace rowcol::spectral::purified {
namespace {

using Number = double;

ROWCOL_HOST_DEVICE double splat(double value) { return value; }
ROWCOL_HOST_DEVICE double load(const double* from) { return *from; }
ROWCOL_HOST_DEVICE void store(double value, double* to) { *to = value; }
ROWCOL_HOST_DEVICE double mul_add(double a, double b, double c) { return fma(a, b, c); }
ROWCOL_HOST_DEVICE double neg_mul_add(double a, double b, double c) { return fma(-a, b, c); }
ROWCOL_HOST_DEVICE double larger(double a, double b) { return max(a, b); }
ROWCOL_HOST_DEVICE double root(double a) { return sqrt(a); }
ROWCOL_HOST_DEVICE double reciprocal(double a) { return 1 / a; }
ROWCOL_HOST_DEVICE double is_below(double a, double b) { return a < b ? 1 : 0; }
ROWCOL_HOST_DEVICE bool any_positive(double a) { return a > 0; }

#include "ops/spectral/purified/pixel-inl.hpp"

constexpr int round_threads = block_warps * gpu::warp_size;
constexpr int tile_pixels = gpu::warp_size;
constexpr int weight_group = 10;

/// As a kernel's argument, its entries are operands that take no register.
template <int Fixed>
struct Gram {
  double entries[Fixed * Fixed];
};

template <int Fixed>
__global__ void __launch_bounds__(round_threads, 2)
    fit_in_registers(const __grid_constant__ Round round, const __grid_constant__ Gram<Fixed> gram) {
  double words[Round::solver_words(Fixed)];
  const int64_t index = int64_t{gpu::block_index()} * round_threads + gpu::thread_index();
  if (index < round.z.pixels) fit_pixel<Fixed, 1>(round, gram.entries, index, words);
}

/// A thread's words alternate with those of its warp's other threads.
__global__ void __launch_bounds__(round_threads)
    fit_in_memory(const __grid_constant__ Round round, int64_t warps, double* room) {
  double* const words =
      room + warp_index() * gpu::warp_size * Round::solver_words(round.padded) + lane_index();
  for (int64_t index = warp_index() * gpu::warp_size + lane_index(); index < round.z.pixels;
       index += warps * gpu::warp_size)
    fit_pixel<0, gpu::warp_size>(round, round.gram, index, words);
}

/// A block has one share of the pixels, one group of weights and one run of columns.
struct SumsPlan {
  int64_t share;
  int64_t shares;
  int groups;
  int runs;
  int rows;  ///< The most features that a block stages.
};

struct alignas(gpu::vector_bytes) PixelWeights {
  double values[weight_group];
};
/// The spare number keeps the rows in different banks.
using FeatureRow = double[tile_pixels + 1];

/// `partial` is shares x weights x columns.
__global__ void __launch_bounds__(round_threads)
    sum_shares(const __grid_constant__ Round round, SumsPlan plan, double* partial) {
  auto* const weights = reinterpret_cast<PixelWeights*>(gpu::shared_memory());
  auto* const rows = reinterpret_cast<FeatureRow*>(weights + tile_pixels);
  const int64_t share = gpu::block_index() / (plan.groups * plan.runs);
  const int first_weight = static_cast<int>(gpu::block_index() / plan.runs % plan.groups) * weight_group;
  const int first_column = static_cast<int>(gpu::block_index() % plan.runs) * round_threads;
  const int column = first_column + gpu::thread_index();
  // Single features are needed by their own columns alone. The row after the staged ones holds ones.
  const int first_feature = round.stage == Stage::spreads ? 0 : first_column;
  const int staged = min(plan.rows, round.features() - first_feature);
  const Round::Factors factors = round.factors_of(column);
  const double* const first = rows[min(factors.first - first_feature, staged)];
  const double* const second = rows[min(factors.second - first_feature, staged)];
  if (gpu::thread_index() < tile_pixels) rows[staged][gpu::thread_index()] = 1;

  double totals[weight_group] = {};
  const int warp = gpu::thread_index() / gpu::warp_size;
  const int64_t last = min((share + 1) * plan.share, round.z.pixels);
  for (int64_t start = share * plan.share; start < last; start += tile_pixels) {
    const bool exists = start + lane_index() < last;
    const int64_t index = exists ? start + lane_index() : start;
    for (int row = warp; row < staged; row += block_warps) {
      gpu::start_copy_to_shared<sizeof(double)>(
          &rows[row][lane_index()], round.feature_planes() + (first_feature + row) * round.z.pixels + index);
    }
    for (int j = warp; j < weight_group; j += block_warps) {
      weights[lane_index()].values[j] =
          exists && first_weight + j < round.weights() ? weight_of(round, first_weight + j, index) : 0;
    }
    gpu::finish_copies_to_shared();
    if (column < round.columns()) {
      ROWCOL_UNROLL_BY(4)
      for (int pixel = 0; pixel < tile_pixels; ++pixel) {
        const double product = first[pixel] * second[pixel];
        const PixelWeights own = weights[pixel];
        ROWCOL_UNROLL
        for (int j = 0; j < weight_group; ++j) totals[j] = fma(own.values[j], product, totals[j]);
      }
    }
    gpu::sync_block();
  }
  ROWCOL_UNROLL
  for (int j = 0; j < weight_group; ++j) {
    if (column < round.columns() && first_weight + j < round.weights())
      partial[(share * round.weights() + first_weight + j) * round.columns() + column] = totals[j];
  }
}

__global__ void merge_sums(const double* partial, int64_t size, int64_t shares, double* sums) {
  if (warp_index() >= size) return;
  double total = 0;
  for (int64_t share = lane_index(); share < shares; share += gpu::warp_size)
    total += partial[share * size + warp_index()];
  total = gpu::fold_lanes<gpu::warp_size>(total, [](double a, double b) { return a + b; });
  if (lane_index() == 0) sums[warp_index()] = total;
}

double* scratch_numbers(gpu::Queue& queue, int64_t count) {
  return static_cast<double*>(queue.scratch(count * int64_t{sizeof(double)}));
}

template <int Fixed>
void launch_in_registers(const gpu::Queue& queue, const Round& round) {
  Gram<Fixed> gram{};
  std::copy_n(round.host_gram, Fixed * Fixed, gram.entries);
  gpu::launch(queue, fit_in_registers<Fixed>, {ceil_div(round.z.pixels, round_threads), round_threads}, round,
              gram);
}

void fit_pixels(gpu::Queue& queue, const Round& round) {
  if (round.padded == 5) return launch_in_registers<5>(queue, round);
  if (round.padded == 10) return launch_in_registers<10>(queue, round);
  if (round.padded == 16) return launch_in_registers<16>(queue, round);
  constexpr int64_t most_words = 1 << 25;
  const int64_t words = gpu::warp_size * Round::solver_words(round.padded);
  const int64_t wanted =
      min(ceil_div(round.z.pixels, gpu::warp_size), int64_t{16} * queue.properties().multiprocessors);
  const int64_t warps = round_up(min(wanted, ceil_div(most_words, words)), block_warps);
  gpu::launch(queue, fit_in_memory, grid_of_warps(warps), round, warps,
              scratch_numbers(queue, warps * words));
}

SumsPlan plan_sums(const Round& round, const gpu::DeviceProperties& properties) {
  constexpr int64_t blocks_for_multiprocessor = 16;
  const auto groups = static_cast<int>(ceil_div(round.weights(), weight_group));
  const auto runs = static_cast<int>(ceil_div(round.columns(), round_threads));
  const int64_t wanted =
      ceil_div(properties.multiprocessors * blocks_for_multiprocessor, int64_t{groups} * runs);
  const int64_t share = round_up(ceil_div(round.z.pixels, wanted), int64_t{8} * tile_pixels);
  return {share, ceil_div(round.z.pixels, share), groups, runs, min(round.features(), round_threads)};
}

}  // namespace

void run_round_on_gpu(gpu::Queue& queue, const Round& round, double* sums) {
  if (round.stage != Stage::means) fit_pixels(queue, round);
  const SumsPlan plan = plan_sums(round, queue.properties());
  const int64_t size = int64_t{round.weights()} * round.columns();
  double* const partial = scratch_numbers(queue, plan.shares * size);
  const auto shared_bytes =
      static_cast<int>(tile_pixels * sizeof(PixelWeights) + (plan.rows + 1) * sizeof(FeatureRow));
  gpu::launch(queue, sum_shares, {plan.shares * plan.groups * plan.runs, round_threads, shared_bytes}, round,
              plan, partial);
  gpu::launch(queue, merge_sums, grid_of_warps(size), partial, size, plan.shares, sums);
}

}  // namespace rowcol::spectral::purified
