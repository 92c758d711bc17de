#pragma once

// Which kernel runs a pass, and on what grid. Each kernel's file explains its plan.

#include <optional>

#include "gpu/gpu.hpp"
#include "ops/window/pass.hpp"

namespace rowcol::window {

/// Splits the channels evenly among the fewest blocks that take at most `most` each.
inline int channels_per_block(int64_t channels, int most) {
  return static_cast<int>(ceil_div(channels, ceil_div(channels, most)));
}

struct Mean3x3Plan {
  static constexpr int threads = 256;
  static constexpr int rows = 16;
  int64_t words;  ///< In a row of one image.
  int64_t blocks_across;
  gpu::Grid grid;
};

struct DirectPlan {
  static constexpr int threads = 256;
  static constexpr int rows = 8;
  int64_t blocks_across;
  int taps_at_once;
  int image_step;  ///< Elements from one image of the target to the next.
  gpu::Grid grid;
};

struct SeparablePlan {
  static constexpr int threads = 256;
  static constexpr int run = 16;
  static constexpr int largest_window = run + 1;
  static constexpr int most_channels = 8;
  /// Room for a padded plane for each channel. Odd, so that a tile's column lies in different banks.
  static constexpr int pitch = threads + most_channels * 15 + 1;
  SmallDivisor channels;  ///< Of one block.
  int plane;              ///< Cells from one channel's part of a tile's row to the next's.
  int outputs;            ///< Pixels of a row that one block writes.
  int64_t span;           ///< Pixels from one image of a stack to the next, as the strips see them.
  int64_t strips;
  int64_t channel_groups;
  int64_t band_rows;
  gpu::Grid grid;
};

struct LongRowsPlan {
  static constexpr int threads = 256;
  static constexpr int run = 17;  ///< Odd, so that neighbouring runs start in different banks.
  static constexpr int line_bytes = 128;
  SmallDivisor channels;
  int runs;            ///< Of each channel in a piece.
  bool is_far;         ///< Whether the windows end too far away for shared memory to hold all between.
  int runs_in_window;  ///< Whole ones; for a far window, those of a piece.
  int staged_bytes;    ///< The room for cells or results in shared memory.
  int totals;          ///< Of runs, in each of two more buffers there.
  int starts;
  int pieces;            ///< Those of a row in which windows start.
  int pieces_in_window;  ///< Whole ones.
  gpu::Grid grid;
};

/// The image as [outer][position][inner], with the window along the positions. The images of a stack follow
/// each other as outers.
struct VanHerkPlan {
  static constexpr int run_bytes = 128;  ///< Of the words in which a thread's cells travel.
  static constexpr int most_threads = 512;

  bool is_vertical;
  bool is_short;  ///< Whether every position fits 32 bits.
  AxisWindow axis;
  AxisCount count;
  int64_t source_step;  ///< Bytes from one position to the next.
  int64_t target_step;
  int64_t source_jump;  ///< Bytes from one segment to the next.
  int64_t target_jump;
  int64_t image_outers;  ///< Of one image.
  int64_t outers;
  int64_t inners;
  int block_outers;
  SmallDivisor block_inners;
  SmallDivisor chunks;  ///< Threads on one line.
  int fetch_group;      ///< Lines whose cells one copy moves: 8 or 16 bytes of them, or a single line.
  int64_t outer_blocks;
  int64_t inner_blocks;
  int64_t parts;  ///< Blocks on one segment.
  int64_t parts_with_outputs;
  int64_t segments;  ///< Those in which windows start; they end in one more.
  int block_segments;
  gpu::Grid grid;
  gpu::Grid totals_grid;
};

std::optional<Mean3x3Plan> plan_mean3x3(const Pass& pass);
std::optional<DirectPlan> plan_direct(const Pass& pass);
std::optional<SeparablePlan> plan_separable(const Pass& pass, const gpu::DeviceProperties& properties);
std::optional<LongRowsPlan> plan_long_rows(const Pass& pass, const gpu::DeviceProperties& properties);
/// For any window along one axis.
VanHerkPlan plan_van_herk(const Pass& pass, const gpu::DeviceProperties& properties);

void run_mean3x3(gpu::Queue& queue, const Pass& pass, const Mean3x3Plan& plan);
void run_direct(gpu::Queue& queue, const Pass& pass, const DirectPlan& plan);
void run_separable(gpu::Queue& queue, const Pass& pass, const SeparablePlan& plan);
void run_long_rows(gpu::Queue& queue, const Pass& pass, const LongRowsPlan& plan);
void run_van_herk(gpu::Queue& queue, const Pass& pass, const VanHerkPlan& plan);

}  // namespace rowcol::window
