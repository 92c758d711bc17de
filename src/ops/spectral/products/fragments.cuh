#pragma once

// A warp's product of 16 x 4 and 4 x 8 in float64. Sum e of lane l is row l / 4 + 8 (e / 2) and column
// 2 (l % 4) + e % 2. The factors are made from a function of a row or column, and of a term.

#include "gpu/device/kernel.cuh"

namespace rowcol::spectral {

using FragmentSums = double[4];

__device__ __forceinline__ int row_of_sum(int e) { return gpu::lane_index() / 4 + 8 * (e / 2); }
__device__ __forceinline__ int column_of_sum(int e) { return 2 * (gpu::lane_index() % 4) + e % 2; }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
struct RowFragment {
  double upper;
  double lower;

  template <class At>
  static __device__ __forceinline__ RowFragment of(const At& at) {
    return {at(row_of_sum(0), gpu::lane_index() % 4), at(row_of_sum(2), gpu::lane_index() % 4)};
  }
};

struct ColumnFragment {
  double value;

  template <class At>
  static __device__ __forceinline__ ColumnFragment of(const At& at) {
    return {at(gpu::lane_index() / 4, gpu::lane_index() % 4)};
  }
};

__device__ __forceinline__ void add_product(FragmentSums& sums, RowFragment rows, ColumnFragment columns) {
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(rows.upper), "d"(rows.lower), "d"(columns.value));
}
#else
/// Without tensor cores, a lane holds all the terms of its own two rows or columns.
template <bool IsOfRows>
struct PlainFragment {
  double values[2][4];

  template <class At>
  static __device__ __forceinline__ PlainFragment of(const At& at) {
    PlainFragment result;
    for (int i = 0; i < 8; ++i)
      result.values[i / 4][i % 4] = at(IsOfRows ? row_of_sum(i / 4 * 2) : column_of_sum(i / 4), i % 4);
    return result;
  }
};
using RowFragment = PlainFragment<true>;
using ColumnFragment = PlainFragment<false>;

ROWCOL_DEVICE_CALL void add_product(FragmentSums& sums, const RowFragment& rows,
                                    const ColumnFragment& columns) {
  for (int i = 0; i < 16; ++i) sums[i / 4] += rows.values[i / 8][i % 4] * columns.values[i / 4 % 2][i % 4];
}
#endif

}  // namespace rowcol::spectral
