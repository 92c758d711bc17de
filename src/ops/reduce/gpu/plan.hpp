#pragma once

// How the GPU reduces: a pure function of the problem and the card.

#include "gpu/gpu.hpp"
#include "ops/reduce/problem.hpp"

namespace rowcol {

inline constexpr int reduce_threads = 256;
inline constexpr int scalar_accumulators = 4;  ///< A thread's accumulators in `ReduceKernel::columns`.

inline constexpr int staged_lines_at_once = 4;

/// A thread's lines in `ReduceKernel::few_terms`.
ROWCOL_HOST_DEVICE constexpr int few_terms_outputs(int64_t element_bytes) {
  return element_bytes <= 4 ? 8 : 4;
}

/// A thread's accumulators in `ReduceKernel::vector_columns`. Each takes registers, so bytes get only 8.
ROWCOL_HOST_DEVICE constexpr int vector_accumulators(int64_t element_bytes) {
  return static_cast<int>(min<int64_t>(8, gpu::vector_bytes / element_bytes));
}

enum class ReduceKernel { lines, short_lines, columns, vector_columns, few_terms };

struct ReducePlan {
  ReduceKernel kernel;
  gpu::Grid grid;
  int64_t shares = 1;  ///< The parts into which each line is cut.
  int64_t share_length = 0;
  int lanes_log2 = 0;  ///< `lines` and `short_lines`: the threads that work on one line.

  // `short_lines`. If its lines are an even number of whole vectors, one vector of padding follows each run
  // of lines that fills the banks a whole number of times, so that neighbouring lines start in different
  // banks.
  int tile_lines = 0;
  int line_vectors = 0;  ///< 0 if the lines are not whole, aligned vectors.
  int padding = 0;
  int lines_per_padding_log2 = 0;
  SmallDivisor vectors_per_padding;

  SmallDivisor tile_columns;  ///< The two `columns` kernels.
  int tile_rows = 0;
  uint32_t tiles_across = 0;
};

struct ReduceShape {
  Geometry geometry;
  int64_t element_bytes;
  int64_t local_bytes;                              ///< The size of the reducer's `Local`.
  int misalignment;                                 ///< Of the input, from 16 bytes.
  int (*resident_blocks)(ReduceKernel, gpu::Grid);  ///< On one multiprocessor.
};

ReducePlan plan_reduction(const ReduceShape& shape, const gpu::DeviceProperties& properties);

/// One launch that merges `count` partials, of which number i belongs to output i modulo `outputs`.
struct MergePlan {
  int64_t count;
  int64_t outputs;
  bool is_last;  ///< Otherwise the outputs are partials again.
  int lanes_log2;
  gpu::Grid grid;
};

MergePlan plan_merge(int64_t count, int64_t outputs, int64_t partial_bytes,
                     const gpu::DeviceProperties& properties);

/// Whether the blocks that end last should do the merge, in one_launch.cuh.
bool suits_one_launch(const ReducePlan& plan, const MergePlan& merge, const Geometry& geometry);

const char* name_of(ReduceKernel kernel);

/// Each returns the algorithm's name.
const char* sum_on_gpu(gpu::Queue& queue, const ReduceProblem& problem);
const char* extremum_on_gpu(gpu::Queue& queue, const ReduceProblem& problem);
const char* reduce_numbers_on_gpu(gpu::Queue& queue, const ReduceProblem& problem);
const char* moments_on_gpu(gpu::Queue& queue, const ReduceProblem& problem);

void sum_exactly_on_gpu(gpu::Queue& queue, const ReduceProblem& problem);

}  // namespace rowcol
