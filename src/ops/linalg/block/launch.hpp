#pragma once

#include "ops/linalg/block/block.hpp"

namespace rowcol::linalg::block {

/// Each returns false if the matrix does not fit in a block.
bool launch(gpu::Queue& queue, const CholeskyProblem& problem);
bool launch(gpu::Queue& queue, const QrProblem& problem);
bool launch(gpu::Queue& queue, const SvdProblem& problem);
bool launch(gpu::Queue& queue, const EighProblem& problem);
/// For any job but `Job::solve`.
bool launch_elimination(gpu::Queue& queue, const Problem& problem);

/// How many of each matrix's right-hand sides a block should take.
int strip_columns(int64_t matrices, int64_t columns, int element_bytes, int widest,
                  const gpu::DeviceProperties& properties);

/// These stream the factors through shared memory, so up to `largest_in_blocks` they always fit.
bool launch(gpu::Queue& queue, const TriangularSolveProblem& problem);
/// Solves from given LU factors.
void launch_substitution(gpu::Queue& queue, const Problem& problem);

}  // namespace rowcol::linalg::block
