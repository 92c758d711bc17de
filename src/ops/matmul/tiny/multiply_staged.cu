// Tiny products staged in shared memory, many to a block, with a tile of a result in each thread's registers.
// The results leave through shared memory too, so global memory is only touched in order.

#include <cmath>

#include "core/visit.hpp"
#include "gpu/device/kernel.cuh"
#include "ops/matmul/tiny/plan.hpp"
#include "ops/matmul/tiny/scaling.hpp"
#include "ops/matmul/tiny/tiny.hpp"

namespace rowcol {
namespace {

using namespace gpu;

/// The block's products.
struct TinyShare {
  int64_t first;
  int count;
};

using TinyOffsets = std::array<int64_t, 3>;

__device__ __forceinline__ void list_offsets(const TinyPlan& plan, TinyShare share) {
  if (thread_index() < share.count) {
    TinyOffsets offsets{};
    int64_t turn = share.first + thread_index();
    ROWCOL_KEEP_LOOP
    for (int level = plan.batch.count - 1; level >= 0; --level) {
      const auto& loop = plan.batch.loops[level];
      const int64_t rest = level == 0 ? 0 : turn / loop.size;
      ROWCOL_UNROLL
      for (int which = 0; which < 3; ++which)
        offsets[which] += (turn - rest * loop.size) * loop.strides[which];
      turn = rest;
    }
    reinterpret_cast<TinyOffsets*>(shared_memory())[thread_index()] = offsets;
  }
  sync_block();
}

/// Calls `move(Tag<Pack>, shared, global)` for the block's part of a stack, in vectors where it can.
template <class T, int Which, class Move>
__device__ __forceinline__ void for_each_piece(const TinyPlan& plan, TinyShare share, const Move& move) {
  constexpr int length = vector_length<T>;
  constexpr int size = sizeof(T);
  const TinyStack& stack = plan.stacks[Which];
  char* const shared = shared_memory() + stack.start;
  const int elements = (stack.pitch == 0 ? 1 : share.count) * stack.area.value;
  if (stack.is_one_run && elements % length == 0) {
    const char* const run = stack.data + share.first * stack.stride;
    ROWCOL_KEEP_LOOP
    for (int i = thread_index() * length; i < elements; i += plan.grid.threads * length) {
      const int gaps = stack.columns.quotient(i) * stack.row_gap + stack.area.quotient(i) * stack.matrix_gap;
      move(Tag<Pack<T, length>>{}, shared + i * size + gaps, run + i * size);
    }
    return;
  }
  ROWCOL_KEEP_LOOP
  for (int i = thread_index(); i < elements; i += plan.grid.threads) {
    const int matrix = stack.area.quotient(i);
    const int within = i - matrix * stack.area.value;
    const int row = stack.columns.quotient(within);
    const int byte = (within - row * stack.columns.value) * size;
    const int64_t offset = plan.lists_offsets ? reinterpret_cast<TinyOffsets*>(shared_memory())[matrix][Which]
                                              : (share.first + matrix) * stack.stride;
    move(Tag<Pack<T, 1>>{}, shared + matrix * stack.pitch + row * stack.row_pitch + byte,
         stack.data + offset + row * stack.leading + byte);
  }
}

template <class T>
__device__ __forceinline__ T staged_term(const char* address, const TinySteps& steps) {
  T term = load_whole<T>(address);
  if constexpr (is_complex_v<T>) term.im = steps.is_conjugated ? -term.im : term.im;
  return term;
}

template <class T>
__device__ __forceinline__ void add_term(T& sum, T a, T b) {
  if constexpr (is_complex_v<T>) {
    sum = {std::fma(-a.im, b.im, std::fma(a.re, b.re, sum.re)),
           std::fma(a.im, b.re, std::fma(a.re, b.im, sum.im))};
  } else {
    sum = std::fma(a, b, sum);
  }
}

template <class T, int Side>
class TinyTile {
 public:
  __device__ __forceinline__ explicit TinyTile(const TinyPlan& plan)
      : plan_(plan), product_(plan.tiles.quotient(thread_index())) {
    const int tile = thread_index() - product_ * plan.tiles.value;
    row_ = plan.across.quotient(tile);
    column_ = tile - row_ * plan.across.value;
  }

  __device__ __forceinline__ int product() const { return product_; }

  /// Rows and columns beyond the matrix repeat its last.
  __device__ __forceinline__ void multiply() {
    int rows[Side];
    int columns[Side];
    ROWCOL_UNROLL
    for (int i = 0; i < Side; ++i) {
      rows[i] = start_of(1) + min(row(i), plan_.m - 1) * plan_.a_steps.line;
      columns[i] = start_of(2) + min(column(i), plan_.n - 1) * plan_.b_steps.line;
    }
    const char* a = shared_memory();
    const char* b = shared_memory();
    ROWCOL_KEEP_LOOP
    for (int term = 0; term < plan_.k; ++term, a += plan_.a_steps.term, b += plan_.b_steps.term) {
      T right[Side];
      ROWCOL_UNROLL
      for (int j = 0; j < Side; ++j) right[j] = staged_term<T>(b + columns[j], plan_.b_steps);
      ROWCOL_UNROLL
      for (int i = 0; i < Side; ++i) {
        const T left = staged_term<T>(a + rows[i], plan_.a_steps);
        ROWCOL_UNROLL
        for (int j = 0; j < Side; ++j) add_term(sums_[i][j], left, right[j]);
      }
    }
  }

  __device__ __forceinline__ void stage_sums() const {
    ROWCOL_UNROLL
    for (int i = 0; i < Side; ++i) {
      T* const to = reinterpret_cast<T*>(shared_memory() + start_of(0) + row(i) * plan_.stacks[0].row_pitch);
      ROWCOL_UNROLL
      for (int j = 0; j < Side; ++j) {
        if (row(i) < plan_.m && column(j) < plan_.n) to[column(j)] = sums_[i][j];
      }
    }
  }

 private:
  __device__ __forceinline__ int row(int i) const { return row_ + i * plan_.down; }
  __device__ __forceinline__ int column(int j) const { return column_ + j * plan_.across.value; }
  __device__ __forceinline__ int start_of(int which) const {
    return plan_.stacks[which].start + product_ * plan_.stacks[which].pitch;
  }

  const TinyPlan& plan_;
  int product_;
  int row_;
  int column_;
  T sums_[Side][Side] = {};
};

template <class T, int Side>
__global__ void __launch_bounds__(most_tiny_threads)
    multiply_staged(const __grid_constant__ TinyPlan plan, Scaling<T> scaling) {
  const int64_t first = int64_t{block_index()} * plan.products;
  const TinyShare share{first, static_cast<int>(min<int64_t>(plan.products, plan.count - first))};
  if (plan.lists_offsets) list_offsets(plan, share);
  const auto stage = [](auto piece, char* shared, const char* global) {
    start_copy_to_shared<sizeof(typename decltype(piece)::type)>(shared, global);
  };
  for_each_piece<T, 1>(plan, share, stage);
  for_each_piece<T, 2>(plan, share, stage);
  TinyTile<T, Side> tile(plan);
  finish_copies_to_shared();
  if (tile.product() < share.count) tile.multiply();
  sync_block();
  if (tile.product() < share.count) tile.stage_sums();
  sync_block();
  for_each_piece<T, 0>(plan, share, [&](auto piece, const char* shared, const char* global) {
    using Piece = typename decltype(piece)::type;
    auto sums = load_whole<Piece>(shared);
    if (scaling.reads_old()) {
      const Piece old = *reinterpret_cast<const Piece*>(global);
      ROWCOL_UNROLL
      for (std::size_t i = 0; i < sizeof(Piece) / sizeof(T); ++i)
        sums.values[i] = scaling(sums.values[i], old.values[i]);
    } else {
      ROWCOL_UNROLL
      for (T& sum : sums.values) sum = scaling(sum);
    }
    store_whole(const_cast<char*>(global), sums);
  });
}

/// Gapless matrices times vectors. No element of a matrix is used twice, so nothing is staged.
template <class T>
__global__ void __launch_bounds__(most_tiny_threads)
    multiply_unstaged(const __grid_constant__ TinyPlan plan, Scaling<T> scaling) {
  constexpr int length = vector_length<T>;
  using Terms = Pack<T, length>;
  const auto& [c, a, b] = plan.stacks;
  const int64_t first = int64_t{block_index()} * plan.products;
  const int elements = static_cast<int>(min<int64_t>(plan.products, plan.count - first)) * a.area.value;
  const auto element = [&](int turn) { return (thread_index() + turn * plan.grid.threads) * length; };
  T sums[unstaged_vectors] = {};
  ROWCOL_UNROLL
  for (int turn = 0; turn < unstaged_vectors; ++turn) {
    const int i = min(element(turn), elements - length);
    const int term = a.area.quotient(i) * plan.k + (i & (plan.k - 1));
    const Terms left = load_once(reinterpret_cast<const Terms*>(a.data + first * a.stride) + i / length);
    const Terms right =
        load_constant(reinterpret_cast<const Terms*>(b.data + first * b.stride) + term / length);
    ROWCOL_UNROLL
    for (int e = 0; e < length; ++e) add_term(sums[turn], left.values[e], right.values[e]);
  }
  T* const results = reinterpret_cast<T*>(const_cast<char*>(c.data) + first * c.stride);
  ROWCOL_UNROLL
  for (int turn = 0; turn < unstaged_vectors; ++turn) {
    T sum = sums[turn];
    for (int mask = 1; mask < plan.row_lanes; mask *= 2) sum += exchange_in_warp(sum, mask);
    if (element(turn) >= elements || (element(turn) & (plan.k - 1)) != 0) continue;
    T* const result = results + a.columns.quotient(element(turn));
    store_whole(result, scaling.reads_old() ? scaling(sum, *result) : scaling(sum));
  }
}

void launch_tiny(const Queue& queue, DType dtype, const TinyPlan& plan) {
  visit_floating(dtype, [&]<class T>(Tag<T>) {
    if constexpr (!is_complex_v<T>) {
      if (plan.row_lanes > 0)
        return launch(queue, multiply_unstaged<T>, plan.grid, plan, Scaling<T>(plan.alpha, plan.beta));
    }
    const std::array kernels{multiply_staged<T, 1>, multiply_staged<T, 2>, multiply_staged<T, 3>,
                             multiply_staged<T, largest_tiny_tile>};
    launch(queue, kernels.at(plan.tile_side - 1), plan.grid, plan, Scaling<T>(plan.alpha, plan.beta));
  });
}

}  // namespace

void tiny_gemm_on_gpu(const Queue& queue, const Gemm& gemm) {
  launch_tiny(queue, gemm.dtype, plan_tiny_gemm(gemm));
}

}  // namespace rowcol
