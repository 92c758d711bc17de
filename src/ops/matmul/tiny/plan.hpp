#pragma once

// How the GPU multiplies a batch of tiny matrices: a pure function of the problem.

#include "gpu/device_properties.hpp"
#include "ops/matmul/gemm.hpp"

namespace rowcol {

inline constexpr int most_tiny_threads = 256;
inline constexpr int largest_tiny_tile = 4;
/// Of the matrices, for each thread that takes them without staging.
inline constexpr int unstaged_vectors = 4;

/// The matrices of c, a or b as they are stored, and their place in shared memory. Sizes are in bytes.
struct TinyStack {
  const char* data;
  int64_t leading;
  int64_t stride;   ///< From matrix to matrix, if the batch has one loop or the stack is one run.
  bool is_one_run;  ///< Aligned and gapless, so that it moves in vectors.
  SmallDivisor columns;
  SmallDivisor area;

  int start;
  int row_pitch;
  int pitch;  ///< 0 if all products share one matrix.
  /// In a run, these gaps after each row and each matrix spread the threads' reads over the banks.
  int row_gap;
  int matrix_gap;
};

/// From row to row of op(a), or from column to column of op(b), and from term to term, in shared memory.
struct TinySteps {
  int line;
  int term;
  bool is_conjugated;
};

/// A block stages `products` products, and a thread computes a square tile of one. A tile's rows are `down`
/// apart and its columns `across`, so neighbouring threads read neighbouring rows and columns.
struct TinyPlan {
  std::array<TinyStack, 3> stacks;  ///< c, a and b. The results take the operands' place.
  TinySteps a_steps;
  TinySteps b_steps;
  int m;
  int n;
  int k;
  Complex<double> alpha;
  Complex<double> beta;

  int64_t count;
  int products;
  int tile_side;
  int down;
  SmallDivisor across;
  SmallDivisor tiles;  ///< Of one product.

  /// If not 0, each product is a matrix times a vector that needs no staging, and so many lanes share a row.
  int row_lanes;

  Loops<3> batch;
  /// If the batch has several loops, shared memory starts with the three offsets of each product.
  bool lists_offsets;

  gpu::Grid grid;
};

TinyPlan plan_tiny_gemm(const Gemm& gemm);

}  // namespace rowcol
