#pragma once

// A warp's product of 16 x 8 and 8 x 8 in float64. Sum e of lane l is row l / 4 + 8 (e / 2) and column
// 2 (l % 4) + e % 2. The factors are made from a function of a row or column, and of a term.

#include "gpu/device/kernel.cuh"

namespace rowcol::spectral {

inline constexpr int fragment_terms = 8;
using FragmentSums = double[4];

__device__ __forceinline__ int row_of_sum(int e) { return gpu::lane_index() / 4 + 8 * (e / 2); }
__device__ __forceinline__ int column_of_sum(int e) { return 2 * (gpu::lane_index() % 4) + e % 2; }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
struct RowFragment {
  double values[fragment_terms / 2];

  template <class At>
  static __device__ __forceinline__ RowFragment of(const At& at) {
    RowFragment result;
    ROWCOL_UNROLL
    for (int i = 0; i < fragment_terms / 2; ++i)
      result.values[i] = at(row_of_sum(i % 2 * 2), gpu::lane_index() % 4 + i / 2 * 4);
    return result;
  }
};

struct ColumnFragment {
  double values[fragment_terms / 4];

  template <class At>
  static __device__ __forceinline__ ColumnFragment of(const At& at) {
    ColumnFragment result;
    ROWCOL_UNROLL
    for (int i = 0; i < fragment_terms / 4; ++i)
      result.values[i] = at(gpu::lane_index() / 4, gpu::lane_index() % 4 + i * 4);
    return result;
  }
};

__device__ __forceinline__ void add_product(FragmentSums& sums, RowFragment rows, ColumnFragment columns) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(rows.values[0]), "d"(rows.values[1]), "d"(rows.values[2]), "d"(rows.values[3]),
        "d"(columns.values[0]), "d"(columns.values[1]));
}
#else
/// Without tensor cores, a lane holds all the terms of its own two rows or columns.
template <bool IsOfRows>
struct PlainFragment {
  double values[2][fragment_terms];

  template <class At>
  static __device__ __forceinline__ PlainFragment of(const At& at) {
    PlainFragment result;
    ROWCOL_KEEP_LOOP
    for (int term = 0; term < fragment_terms; ++term) {
      for (int i = 0; i < 2; ++i)
        result.values[i][term] = at(IsOfRows ? row_of_sum(2 * i) : column_of_sum(i), term);
    }
    return result;
  }
};
using RowFragment = PlainFragment<true>;
using ColumnFragment = PlainFragment<false>;

ROWCOL_DEVICE_CALL void add_product(FragmentSums& sums, const RowFragment& rows,
                                    const ColumnFragment& columns) {
  for (int term = 0; term < fragment_terms; ++term) {
    for (int e = 0; e < 4; ++e) sums[e] += rows.values[e / 2][term] * columns.values[e % 2][term];
  }
}
#endif

}  // namespace rowcol::spectral
