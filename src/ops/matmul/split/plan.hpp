#pragma once

// float32 products on Hopper's float16 tensor cores; docs/accuracy.md has the method and its bound.
//
// Each factor is cut into panels of 128 rows, and those into steps of 64 in depth. Four kernels run in turn:
//   scan       finds each row's largest magnitude and counts its non-zeros
//   split      scales the rows, and writes each step as a high and a low float16 tile, laid out for the cores
//   multiply   writes each strip of 16 x 128 results that it can vouch for, and marks the others
//   repair     computes the marked strips in float64

#include <optional>

#include "ops/matmul/real_product.hpp"

namespace rowcol::split {

inline constexpr int panel_rows = 128;
inline constexpr int step_depth = 64;
inline constexpr int half_tile_bytes = panel_rows * step_depth * 2;
inline constexpr int step_bytes = 2 * half_tile_bytes;
inline constexpr int strip_rows = 16;
inline constexpr int strips_per_tile = panel_rows / strip_rows;
/// Blocks work in pairs, on two left panels and the same right one.
inline constexpr int pair_size = 2;

/// A row is scaled so that its largest magnitude has this exponent.
inline constexpr int scaled_exponent = 14;
/// A row with fewer non-zeros has too few terms for the split's errors to hide behind the sum's.
inline constexpr uint32_t fewest_nonzeros = 32;
/// In `Panels::doubts`: the panel cannot be split at all.
inline constexpr uint32_t unsuitable = 1U << 31;

struct RowSummary {
  uint32_t largest;  ///< The bits of the largest magnitude.
  uint32_t nonzeros;

  ROWCOL_SHARED int exponent() const { return static_cast<int>(largest >> 23) - 127; }
};

/// One factor's workspace. A factor that the whole batch shares is stored once.
struct Panels {
  int64_t per_matrix;
  int64_t count;
  RowSummary* rows;
  uint32_t* imprecise;  ///< For each row, the elements too small to keep their precision.
  uint32_t* doubts;     ///< For each panel, the largest of those counts, or `unsuitable`.
  char* tiles;

  ROWCOL_SHARED int64_t number(int64_t matrix, int64_t panel) const {
    return (count == per_matrix ? 0 : matrix * per_matrix) + panel;
  }
};

/// One round of the four kernels.
struct Round {
  RealProduct<float> product;
  int steps;
  Panels left;
  Panels right;
  uint8_t* marks;  ///< For each strip of each tile, whether it needs repair.
  uint32_t* repaired_tiles;

  ROWCOL_SHARED int64_t tiles() const { return product.matrices * left.per_matrix * right.per_matrix; }
};

/// The most that one round covers.
struct Chunk {
  int64_t matrices;
  int64_t left_rows;
  int64_t right_rows;
};

struct WorkspaceSize {
  int64_t cleared_bytes;  ///< From the start; each round needs them zero.
  int64_t bytes;
};

RealProduct<float> part_of(const RealProduct<float>& product, const Chunk& first, const Chunk& size);

/// Points `round`'s arrays into `workspace`, which may be null to learn the size.
WorkspaceSize lay_out(Round& round, void* workspace);
int64_t workspace_bytes(const RealProduct<float>& product, const Chunk& chunk);

/// The largest chunk that needs at most `budget` bytes, if working in such chunks beats cuBLAS.
std::optional<Chunk> plan_chunks(const RealProduct<float>& product, int64_t budget, const gpu::Facts& facts);

/// Whether the current GPU can run this build's kernels.
bool is_supported(const gpu::Facts& facts);
void scan_and_split(gpu::Queue& queue, const Round& round);
void multiply(gpu::Queue& queue, const Round& round);
void repair(gpu::Queue& queue, const Round& round);

}  // namespace rowcol::split
