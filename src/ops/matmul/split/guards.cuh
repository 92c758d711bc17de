#pragma once

// What a warp watches while it multiplies, to tell whether its strip's results can be trusted.

#include <cmath>

#include "ops/matmul/split/hopper.cuh"

namespace rowcol::split {

inline constexpr int sums_per_thread = 64;

/// Bit i is set if total i is below `bound`. Using the residues here also keeps the compiler from computing
/// them later, during the warpgroup's turn at the tensor cores.
__device__ __forceinline__ uint64_t totals_below(const float (&totals)[sums_per_thread],
                                                 const float (&residues)[sums_per_thread], float bound,
                                                 bool is_complex) {
  uint64_t below = 0;
  ROWCOL_UNROLL
  for (int i = 0; i < sums_per_thread; ++i)
    below |= std::fabs(totals[i] + residues[i]) < bound ? uint64_t{1} << i : 0;
  // A complex number is as large as either of its parts.
  const uint64_t both = below & below >> 1 & 0x5555555555555555;
  return is_complex ? both | both << 1 : below;
}

/// Notices a strip whose results come from only a few steps. Tensor cores cut bits off every term beside a
/// dominant one. Plain arithmetic loses more than that if many terms follow, but here few may.
class Concentration {
 public:
  /// The first and last eight columns stand for the strip. The whole warp must call it.
  __device__ __forceinline__ void watch(const float (&sums)[sums_per_thread]) {
    float size = 0;
    ROWCOL_UNROLL
    for (int i = 0; i < 4; ++i) size += std::fabs(sums[i]) + std::fabs(sums[sums_per_thread - 1 - i]);
    ROWCOL_UNROLL
    for (int mask = gpu::warp_size / 2; mask > 0; mask /= 2) size += gpu::exchange_in_warp(size, mask);
    total_ += size;
    squares_ += size * size;
  }

  /// Compares the number of equal steps that would give this spread with what even data has.
  __device__ __forceinline__ bool is_high(float steps) const {
    return total_ * total_ < std::fmin(0.6F * steps, 16.0F) * squares_;
  }

 private:
  float total_ = 0;
  float squares_ = 0;
};

}  // namespace rowcol::split
