#pragma once

// The GPU's kernels that give each matrix a block of threads, and keep it in shared memory or registers.

#include "ops/linalg/decompose/problems.hpp"

namespace rowcol::linalg {

/// The most rows or columns that a block takes.
inline constexpr int largest_in_blocks = 128;
/// The same for triangular systems, and for Cholesky factors in float32.
inline constexpr int largest_triangle_in_blocks = 256;

/// Each returns the algorithm's name. It returns null, and has written no result, unless the context is on a
/// GPU, the longer side is within those limits, the card has room, and the other tiers are no faster. None
/// waits.
const char* try_in_blocks(Context& context, const Problem& problem);
const char* try_in_blocks(Context& context, const CholeskyProblem& problem);
const char* try_in_blocks(Context& context, const TriangularSolveProblem& problem);
const char* try_in_blocks(Context& context, const QrProblem& problem);
const char* try_in_blocks(Context& context, const SvdProblem& problem);
const char* try_in_blocks(Context& context, const EighProblem& problem);

}  // namespace rowcol::linalg
