#pragma once

// Whether a product by residues pays, which moduli the GPU may choose among, and where the workspace lies.

#include <optional>

#include "ops/matmul/residues/job.hpp"

namespace rowcol::residues {

/// ROWCOL_RESIDUES. The last two take every shape that they can, and the last leaves wgmma unused.
enum class Use { automatic, always, cublas };

struct Request {
  bool is_high;
  bool uses_wgmma;
  bool is_forced;
};

/// For each matrix of a batch.
struct Plan {
  Request request;
  int slice_terms;  ///< A longer k is cut into slices, whose products are added up.
  int least_moduli;
  int most_moduli;
  Prices prices;
  /// The most that a chunk covers. The bits do not depend on it.
  int64_t chunk_lines[2];
  int64_t workspace_bytes;
};

int64_t most_workspace(const gpu::DeviceProperties& properties);

/// Nothing if the product is faster another way, or does not fit.
std::optional<Plan> plan_product(const Gemm& gemm, Request request, const gpu::DeviceProperties& properties);
/// The same plan in chunks that need at most `budget` bytes, if it then still pays.
std::optional<Plan> plan_within(const Gemm& gemm, Plan plan, int64_t budget,
                                const gpu::DeviceProperties& properties);

/// With only what the plain kernel needs, for one matrix.
Job plain_job(const Gemm& gemm);

struct Layout {
  Job job;
  Chunk chunk;  ///< The first.
  int* sums;    ///< For cuBLAS's product of two planes.
  int64_t workspace_bytes;
};

/// For one matrix and slice. `workspace` may be null, to learn its size.
Layout lay_out(const Gemm& gemm, const Plan& plan, void* workspace);

}  // namespace rowcol::residues
