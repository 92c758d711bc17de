#pragma once

// Loops and reductions over a block's threads.

#include "gpu/device/kernel.cuh"
#include "ops/linalg/block/launch.hpp"

namespace rowcol::linalg::block {

inline constexpr int most_warps = largest_in_blocks / gpu::warp_size;

/// Calls `write(i, j, read(i, j))` for the thread's share of a matrix. A thread keeps to a column, and makes
/// `Batch` reads before their writes. It may read an element twice.
template <int Batch = 4, class Read, class Write>
__device__ __forceinline__ void move_elements(int threads, int rows, int columns, const Read& read,
                                              const Write& write) {
  const int step = max(threads / columns, 1);
  const int first = gpu::thread_index() / columns;
  ROWCOL_KEEP_LOOP
  for (int j = gpu::thread_index() - first * columns; j < columns && first < step; j += threads) {
    ROWCOL_KEEP_LOOP
    for (int i = first; i < rows; i += Batch * step) {
      decltype(read(i, j)) held[Batch];
      ROWCOL_UNROLL
      for (int b = 0; b < Batch; ++b) held[b] = read(min(i + b * step, rows - 1), j);
      ROWCOL_UNROLL
      for (int b = 0; b < Batch; ++b) {
        if (i + b * step < rows) write(i + b * step, j, held[b]);
      }
    }
  }
}

/// Writes `element(i, j)` as the matrix at `position` of a batch.
template <class T, class Element>
__device__ __forceinline__ void store_matrix(int threads, void* batch, int64_t position, int rows,
                                             int columns, const Element& element) {
  T* const to = static_cast<T*>(batch) + position * rows * columns;
  move_elements(threads, rows, columns, element,
                [&](int i, int j, T value) { gpu::store_whole(to + (i * columns + j), value); });
}

/// The whole warp must call it.
__device__ __forceinline__ uint32_t max_in_warp(uint32_t word) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(0xffffffffU, word);
#else
  return gpu::fold_lanes<gpu::warp_size>(word, [](uint32_t x, uint32_t y) { return max(x, y); });
#endif
}

/// Gives all threads the combination of their values. It is a barrier, and another must pass before
/// `partials` is used again.
template <class Value, int Warps, class Combine>
__device__ __forceinline__ Value fold_block(int threads, Value value, Value (&partials)[Warps],
                                            const Combine& combine) {
  value = gpu::fold_lanes<gpu::warp_size>(value, combine);
  if (gpu::lane_index() == 0) partials[gpu::thread_index() / gpu::warp_size] = value;
  gpu::sync_block();
  value = partials[0];
  ROWCOL_UNROLL
  for (int warp = 1; warp < Warps; ++warp) {
    const Value other = partials[warp];
    if (warp * gpu::warp_size < threads) value = combine(value, other);
  }
  return value;
}

/// `at(i) = change(at(i), i)` over a range. The compiler moves no load ahead of a store, so this does.
template <int Batch, class At, class Change>
__device__ __forceinline__ void transform(int first, int end, const At& at, const Change& change) {
  ROWCOL_KEEP_LOOP
  for (; first + Batch <= end; first += Batch) {
    std::remove_reference_t<decltype(at(0))> changed[Batch];
    ROWCOL_UNROLL
    for (int i = 0; i < Batch; ++i) changed[i] = change(at(first + i), first + i);
    ROWCOL_UNROLL
    for (int i = 0; i < Batch; ++i) at(first + i) = changed[i];
  }
  if constexpr (Batch > 1) transform<Batch / 2>(first, end, at, change);
}

}  // namespace rowcol::linalg::block
