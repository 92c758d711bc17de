#pragma once

// Which GPU buffer each piece of each tile takes, and when it is free. Pure functions.

#include <array>

#include "gpu/runtime/pipeline.hpp"
#include "ops/runtime/streaming/job.hpp"

namespace rowcol {

inline constexpr std::size_t most_tile_operands = 9;

/// The inputs, then the outputs.
std::vector<View> operands_of(const Pieces& pieces);

struct Schedule {
  struct Use {
    int8_t buffer;
    bool is_first;  ///< Of the tiles in a row that share this piece.
    bool is_last;
  };
  struct Operand {
    int buffers = 1;
    int64_t bytes = 0;  ///< Of each buffer.
  };

  Schedule(const TiledJob& job, const Tiling& tiling);

  std::vector<Operand> operands;
  std::vector<std::array<Use, most_tile_operands>> uses;
  std::vector<gpu::Prerequisites> prerequisites;
};

/// The GPU memory of the schedule's buffers, from a few tiles. The kernels are allowed another copy of the
/// inputs.
int64_t estimate_bytes(const TiledJob& job, const Tiling& tiling);

}  // namespace rowcol
