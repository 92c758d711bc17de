#pragma once

// Batches of tiny products, whose time is that of moving their operands.

#include "ops/matmul/gemm.hpp"

namespace rowcol {

inline constexpr int largest_tiny_side = 16;

/// Whether it is a batch of tiny products, or one tall product whose groups of rows make such a batch.
bool is_tiny(const Gemm& gemm);

/// On the GPU if there is a queue. Returns the algorithm's name, or null with nothing done if OpenBLAS is
/// faster.
const char* run_tiny_gemm(const gpu::Queue* queue, const Gemm& gemm);

/// Whether it is one product that the GPU finishes in about the time of a launch.
inline bool is_small(const Gemm& gemm) {
  return gemm.batch.count == 0 && gemm.k <= 64 && gemm.m * gemm.n <= 64 * 64;
}
void small_gemm_on_gpu(const gpu::Queue& queue, const Gemm& gemm);

/// For sides up to `largest_tiny_side`.
void tiny_gemm_on_cpu(const Gemm& gemm);
void tiny_gemm_on_gpu(const gpu::Queue& queue, const Gemm& gemm);

}  // namespace rowcol
