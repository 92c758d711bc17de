#include "ops/reduce/gpu/plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "gpu/arrivals.hpp"

namespace rowcol {
namespace {

using gpu::vector_bytes;
using gpu::warp_size;

constexpr int64_t smallest_block_bytes = 32 << 10;  // Less is not worth a second launch.

int log2_above(int64_t value) { return std::countr_zero(static_cast<uint64_t>(power_of_two_above(value))); }

/// Groups of lanes merge within a warp, or across the whole block.
int lanes_log2_for(int64_t wanted) {
  return log2_above(wanted > 2 * warp_size ? reduce_threads : min<int64_t>(wanted, warp_size));
}

constexpr int64_t plenty_block_bytes = 512 << 10;  ///< What a block should read, if the work is plenty.
constexpr int64_t short_line_bytes = 1408;  ///< Gapless lines up to this long are staged in shared memory.
constexpr int64_t stage_bytes = 32 << 10;
constexpr int64_t staged_lane_bytes = 176;  ///< The most that a thread takes of a staged line.
constexpr int64_t lane_bytes = 512;         ///< What a thread should take of any other line.
constexpr int64_t column_tile_bytes = 512;
constexpr int64_t most_few_terms = 20;

class Planner {
 public:
  Planner(const ReduceShape& shape, const gpu::DeviceProperties& properties)
      : shape_(shape),
        geometry_(shape.geometry),
        element_(shape.element_bytes),
        length_(geometry_.reduced.size),
        multiprocessors_(properties.multiprocessors),
        enough_blocks_(4 * multiprocessors_) {
    plan_.grid.threads = reduce_threads;
    plan_.share_length = length_;
  }

  ReducePlan plan() {
    const int64_t slab_bytes = geometry_.inner.size * length_ * element_;
    if (geometry_.runs_across_lines()) {
      const bool many_small_slabs = geometry_.outer.size > enough_blocks_ && slab_bytes < 4096;
      const bool wide = geometry_.lines() >= reduce_threads;
      return (length_ <= most_few_terms && wide) || many_small_slabs ? few_terms() : columns();
    }
    const bool gapless =
        geometry_.reduced.stride == 1 && geometry_.inner.stride == length_ && geometry_.outer.size == 1;
    return gapless && length_ * element_ <= short_line_bytes ? short_lines() : lines();
  }

 private:
  /// Cuts the lines so that the blocks fill the GPU a whole number of times, and so end together.
  void cut_lines(int64_t tiles, int64_t bytes_per_position, int64_t multiple) {
    const int64_t tile_bytes = length_ * bytes_per_position;
    if (tile_bytes < 2 * smallest_block_bytes) return;
    const int64_t wave = multiprocessors_ * shape_.resident_blocks(plan_.kernel, plan_.grid);
    const int64_t waves = ceil_div(tiles * tile_bytes, wave * plenty_block_bytes);
    const int64_t shares = std::clamp<int64_t>(waves * wave / tiles, 1, tile_bytes / smallest_block_bytes);
    plan_.share_length = round_up(ceil_div(length_, shares), multiple);
    plan_.shares = ceil_div(length_, plan_.share_length);
  }

  ReducePlan lines() {
    plan_.kernel = ReduceKernel::lines;
    const int64_t line_bytes = length_ * element_;
    const int64_t to_fill =
        min(enough_blocks_ * reduce_threads / geometry_.lines(), line_bytes / vector_bytes);
    const int64_t to_coalesce = min<int64_t>(8, line_bytes / 32);
    plan_.lanes_log2 = lanes_log2_for(std::max({line_bytes / lane_bytes, to_fill, to_coalesce}));
    const int lines_per_block = reduce_threads >> plan_.lanes_log2;
    plan_.grid.shared_bytes = static_cast<int>(reduce_threads / warp_size * shape_.local_bytes);
    if (lines_per_block == 1)
      cut_lines(geometry_.lines(), element_, reduce_threads * vector_bytes / element_);
    plan_.grid.blocks = ceil_div(geometry_.lines(), lines_per_block) * plan_.shares;
    return plan_;
  }

  ReducePlan short_lines() {
    plan_.kernel = ReduceKernel::short_lines;
    const int64_t line_bytes = length_ * element_;
    plan_.lanes_log2 = log2_above(min<int64_t>(warp_size, ceil_div(line_bytes, staged_lane_bytes)));
    const int64_t groups = reduce_threads >> plan_.lanes_log2;

    if (line_bytes % vector_bytes == 0 && shape_.misalignment == 0)
      plan_.line_vectors = static_cast<int>(line_bytes / vector_bytes);
    if (plan_.line_vectors > 0 && plan_.line_vectors % 2 == 0) {
      const int period = std::lcm(plan_.line_vectors, 8);
      plan_.padding = vector_bytes;
      plan_.vectors_per_padding = SmallDivisor(period);
      plan_.lines_per_padding_log2 = log2_above(period / plan_.line_vectors);
    }
    const int64_t pitch = line_bytes + (plan_.padding >> plan_.lines_per_padding_log2);
    int64_t turns = min(stage_bytes / (groups * pitch), geometry_.lines() / (groups * enough_blocks_));
    if (turns > staged_lines_at_once) turns -= turns % staged_lines_at_once;
    plan_.tile_lines = static_cast<int>(groups * max<int64_t>(1, turns));
    plan_.grid.blocks = ceil_div(geometry_.lines(), plan_.tile_lines);
    plan_.grid.shared_bytes = static_cast<int>(plan_.tile_lines * pitch + vector_bytes);
    return plan_;
  }

  ReducePlan columns() {
    const int64_t width = geometry_.inner.size;
    const int64_t pitch = geometry_.reduced.stride;
    const int64_t vector = vector_accumulators(element_);
    const bool starts_aligned = geometry_.inner.stride == 1 && geometry_.outer.stride % vector == 0 &&
                                shape_.misalignment % (vector * element_) == 0;
    // Rows without gaps are one stream, so a vector may run on from one row into the next.
    const int64_t row_multiple = vector / std::gcd(width, vector);
    const bool streams = pitch == width && width * row_multiple <= reduce_threads * vector;
    const bool vectors = starts_aligned && (streams || (pitch % vector == 0 && width % vector == 0));
    plan_.kernel = vectors ? ReduceKernel::vector_columns : ReduceKernel::columns;

    const int64_t accumulators = reduce_threads * (vectors ? vector : scalar_accumulators);
    // Short columns get wide tiles, so that a thread has several rows to add.
    const int64_t usual =
        max(column_tile_bytes / element_, accumulators / power_of_two_above(ceil_div(length_, 64)));
    const int64_t rows_multiple = vectors ? row_multiple : 1;
    const int64_t whole_rows = accumulators / (width * rows_multiple) * rows_multiple;
    const bool fills_window = width <= 2 * usual && 8 * whole_rows * width >= 7 * accumulators;
    const bool whole = (vectors && row_multiple > 1) || width <= min(usual, accumulators) || fills_window;
    const int64_t even_part =
        round_up(ceil_div(width, ceil_div(width, min(usual, accumulators))), gpu::sector_bytes / element_);
    const int64_t columns = whole ? width : even_part;
    plan_.tile_columns = SmallDivisor(columns);
    plan_.tile_rows =
        static_cast<int>(min(whole ? whole_rows : accumulators / columns, round_up(length_, rows_multiple)));
    const int64_t across = ceil_div(width, columns);
    plan_.tiles_across = static_cast<uint32_t>(across);
    plan_.grid.shared_bytes = static_cast<int>(accumulators * shape_.local_bytes);
    cut_lines(across * geometry_.outer.size, columns * element_, 4 * int64_t{plan_.tile_rows});
    plan_.grid.blocks = across * geometry_.outer.size * plan_.shares;
    return plan_;
  }

  ReducePlan few_terms() {
    plan_.kernel = ReduceKernel::few_terms;
    plan_.grid.blocks = ceil_div(geometry_.lines(), int64_t{reduce_threads} * few_terms_outputs(element_));
    return plan_;
  }

  const ReduceShape& shape_;
  const Geometry& geometry_;
  int64_t element_;
  int64_t length_;
  int64_t multiprocessors_;
  int64_t enough_blocks_;
  ReducePlan plan_{};
};

}  // namespace

ReducePlan plan_reduction(const ReduceShape& shape, const gpu::DeviceProperties& properties) {
  return Planner(shape, properties).plan();
}

MergePlan plan_merge(int64_t count, int64_t outputs, int64_t partial_bytes,
                     const gpu::DeviceProperties& properties) {
  constexpr int64_t most_per_block = 32 * reduce_threads;
  MergePlan plan{count, outputs, count / outputs <= most_per_block, 0, {}};
  // A multiple of the true outputs keeps each partial with its own.
  if (!plan.is_last) plan.outputs *= ceil_div(count / outputs, 8 * reduce_threads);
  const int64_t to_fill = int64_t{properties.multiprocessors} * 8 * reduce_threads / plan.outputs;
  plan.lanes_log2 = lanes_log2_for(min(to_fill, ceil_div(count, 4 * plan.outputs)));
  plan.grid = {ceil_div(plan.outputs, reduce_threads >> plan.lanes_log2), reduce_threads,
               static_cast<int>(reduce_threads / warp_size * partial_bytes)};
  return plan;
}

bool suits_one_launch(const ReducePlan& plan, const MergePlan& merge, const Geometry& geometry) {
  constexpr int64_t most_elements = 1 << 23;  // More keep the GPU busy while the host launches.
  constexpr int most_passes = 4;              // Of the last block over its tile's columns.
  if (!merge.is_last || geometry.lines() * geometry.reduced.size > most_elements) return false;
  if (plan.kernel == ReduceKernel::lines) return merge.outputs == 1;
  return plan.kernel == ReduceKernel::vector_columns && !geometry.folds_outer && geometry.outer.size == 1 &&
         plan.tiles_across <= gpu::arrival_counter_count && (1 << merge.lanes_log2) <= warp_size &&
         plan.tile_columns.value << merge.lanes_log2 <= most_passes * reduce_threads;
}

const char* name_of(ReduceKernel kernel) {
  constexpr std::array names{"lines", "short lines", "columns", "vector columns", "few terms"};
  return names[static_cast<std::size_t>(kernel)];
}

}  // namespace rowcol
