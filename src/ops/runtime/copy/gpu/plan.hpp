#pragma once

// How the GPU transposes: a pure function of the problem.

#include "gpu/device_properties.hpp"
#include "ops/runtime/copy/problem.hpp"

namespace rowcol {

inline constexpr int copy_threads = 256;

struct TransposeTuning {
  int tile_bytes;
  int write_bytes;   ///< What a tile gives each destination row, unless the matrix is narrow.
  int narrow_bytes;  ///< Gapless rows shorter than this move as one run.
};

TransposeTuning transpose_tuning(int64_t word_bytes);

/// A block stages one tile of the source in shared memory and writes it out turned. Global memory is only
/// touched in aligned 16-byte vectors, except at the matrix's edges.
///
/// Source row r of the tile starts at byte r * shared_pitch + r / vector_length * gap. That pitch equals the
/// source's modulo 16, so vectors that are aligned on one side are aligned on the other; the gap spreads the
/// rows that neighbouring threads read over the banks.
struct TransposePlan {
  const char* from;
  char* to;
  int64_t rows;
  int64_t columns;
  int64_t from_pitch;
  int64_t to_pitch;
  int64_t from_batch_stride;
  int64_t to_batch_stride;
  bool conjugate;

  bool reads_one_run;   ///< The tile is gapless in the source.
  bool writes_one_run;  ///< The tile is gapless in the destination.
  int tile_rows;
  SmallDivisor tile_columns;
  /// Rows staged above the tile, so that each destination row can start its share at a sector's boundary.
  int halo;
  int shared_pitch;
  int gap;
  SmallDivisor vectors_per_row;  ///< With `reads_one_run`, per `vector_length` rows.
  SmallDivisor run_rows;         ///< `rows`, with `writes_one_run`.
  int lanes_per_row_log2;        ///< Neighbouring threads that write one destination row.

  uint32_t tiles_down;
  uint32_t tiles_across;

  gpu::Grid grid;
};

/// Covers the last level of `shape.batch`. Nothing if tiles would be too empty to beat a plain copy.
std::optional<TransposePlan> plan_transpose(const CopyProblem& problem, const Transposition& shape,
                                            const TransposeTuning& tuning);

void transpose_on_gpu(gpu::Queue& queue, const TransposePlan& plan, int64_t word_bytes);

/// A gapless batch of small matrices, of which a block stages many. After each *period* of words a matrix and
/// a 16-byte vector end together, so a thread can gather a vector of each period by the same offsets.
struct StackTransposePlan {
  const char* from;
  char* to;
  int64_t words;
  bool conjugate;

  SmallDivisor rows;
  SmallDivisor columns;
  int round_words;  ///< Whole periods, with about a vector for each thread.
  int block_words;

  gpu::Grid grid;
};

/// Nothing if the batch is of another kind.
std::optional<StackTransposePlan> plan_stack_transpose(const CopyProblem& problem,
                                                       const Transposition& shape);

void transpose_on_gpu(gpu::Queue& queue, const StackTransposePlan& plan, int64_t word_bytes);

}  // namespace rowcol
