#include "ops/runtime/copy/gpu/plan.hpp"

#include <bit>
#include <numeric>

namespace rowcol {
namespace {

using gpu::sector_bytes;
using gpu::vector_bytes;

constexpr int64_t smallest_tiled_matrix_bytes = 2048;
constexpr int64_t largest_stacked_matrix_bytes = 8 << 10;
constexpr int64_t longest_period_bytes = 32 << 10;

/// The tile size, a multiple of `step` and at most about `largest`, that cuts `size` most evenly.
int even_share(int64_t size, int64_t largest, int64_t step) {
  const int64_t tiles = ceil_div(size, max(step, largest / step * step));
  return static_cast<int>(round_up(ceil_div(size, tiles), step));
}

void choose_tile(TransposePlan& plan, int64_t word, const TransposeTuning& tuning) {
  const int64_t capacity = tuning.tile_bytes / word;
  const int64_t row_step = tuning.write_bytes / word;
  const int64_t column_step = sector_bytes / word;
  if (plan.writes_one_run) {
    plan.tile_rows = static_cast<int>(plan.rows);
    plan.run_rows = SmallDivisor(plan.rows);
    plan.tile_columns = SmallDivisor(even_share(plan.columns, capacity / plan.rows, column_step));
    return;
  }
  const int64_t rows = plan.rows + plan.halo;

  const int64_t columns =
      plan.reads_one_run ? plan.columns : even_share(plan.columns, capacity / row_step, column_step);
  plan.tile_columns = SmallDivisor(columns);
  // A staged row also takes its share of a gap and, unless the tile is one run, up to two more vectors.
  const int64_t staged_row_bytes = (columns + 1) * word + (plan.reads_one_run ? 0 : 2 * vector_bytes);
  const int64_t most_rows = min(capacity / columns, (40 << 10) / staged_row_bytes - plan.halo);
  plan.tile_rows = even_share(rows, most_rows, row_step);
}

void lay_out_shared_memory(TransposePlan& plan, int64_t word, bool source_is_aligned) {
  const int length = static_cast<int>(vector_bytes / word);
  const int row_bytes = plan.tile_columns.value * static_cast<int>(word);
  if (plan.reads_one_run) {
    plan.shared_pitch = row_bytes;
    plan.vectors_per_row = plan.tile_columns;
  } else {
    plan.vectors_per_row = SmallDivisor(row_bytes / vector_bytes + (source_is_aligned ? 0 : 1));
    plan.shared_pitch = plan.vectors_per_row.value * vector_bytes + static_cast<int>(plan.from_pitch & 15);
    if (plan.writes_one_run && plan.shared_pitch % 32 == 0) plan.shared_pitch += vector_bytes;
  }
  plan.gap = plan.writes_one_run || length * plan.shared_pitch % 32 != 0 ? 0 : vector_bytes;
  const int rows = plan.tile_rows + plan.halo;
  plan.grid.shared_bytes = rows * plan.shared_pitch + rows / length * plan.gap + vector_bytes;
}

}  // namespace

TransposeTuning transpose_tuning(int64_t word_bytes) {
  if (word_bytes == 1) return {32 << 10, 128, 128};
  return {32 << 10, word_bytes < 8 ? 256 : 512, 256};
}

std::optional<TransposePlan> plan_transpose(const CopyProblem& problem, const Transposition& shape,
                                            const TransposeTuning& tuning) {
  const int64_t word = problem.word_bytes;
  if (shape.rows * shape.columns * word < smallest_tiled_matrix_bytes) return std::nullopt;
  Loops<2> others = shape.batch;
  const auto batch = others.take(others.count - 1);
  int64_t to_bits = misalignment(problem.to, sector_bytes);
  int64_t from_bits = misalignment(problem.from, sector_bytes);
  for (int level = 0; level < shape.batch.count; ++level) {
    to_bits |= shape.batch[level].strides[0];
    from_bits |= shape.batch[level].strides[1];
  }

  TransposePlan plan{};
  plan.from = problem.from;
  plan.to = problem.to;
  plan.rows = shape.rows;
  plan.columns = shape.columns;
  plan.from_pitch = shape.from_pitch;
  plan.to_pitch = shape.to_pitch;
  plan.from_batch_stride = batch.strides[1];
  plan.to_batch_stride = batch.strides[0];
  plan.conjugate = problem.conjugate;
  const auto is_one_run = [&](int64_t width, int64_t pitch, int64_t bits) {
    return pitch == width * word && pitch < tuning.narrow_bytes && bits % vector_bytes == 0;
  };
  plan.writes_one_run = shape.rows < shape.columns && is_one_run(shape.rows, shape.to_pitch, to_bits);
  plan.reads_one_run = !plan.writes_one_run && is_one_run(shape.columns, shape.from_pitch, from_bits);
  const bool writes_whole_sectors = plan.writes_one_run || (to_bits | shape.to_pitch) % sector_bytes == 0;
  plan.halo = writes_whole_sectors ? 0 : static_cast<int>(sector_bytes / word);
  plan.lanes_per_row_log2 = std::countr_zero(static_cast<unsigned>(tuning.write_bytes / vector_bytes));

  choose_tile(plan, word, tuning);
  lay_out_shared_memory(plan, word, (from_bits | shape.from_pitch) % vector_bytes == 0);

  const int64_t down = ceil_div(shape.rows + plan.halo, plan.tile_rows);
  const int64_t across = ceil_div(shape.columns, plan.tile_columns.value);
  plan.tiles_down = static_cast<uint32_t>(down);
  plan.tiles_across = static_cast<uint32_t>(across);

  plan.grid.blocks = down * across * batch.size;
  plan.grid.threads = copy_threads;
  return plan;
}

std::optional<StackTransposePlan> plan_stack_transpose(const CopyProblem& problem,
                                                       const Transposition& shape) {
  constexpr int block_bytes = 16 << 10;
  const int64_t word = problem.word_bytes;
  const int64_t matrix_bytes = shape.rows * shape.columns * word;
  if (!shape.is_gapless_batch(word) || matrix_bytes > largest_stacked_matrix_bytes ||
      misalignment(problem.to, vector_bytes) != 0)
    return std::nullopt;
  const int64_t period_bytes = std::lcm(matrix_bytes, vector_bytes);
  if (period_bytes == 0 || period_bytes > longest_period_bytes) return std::nullopt;

  StackTransposePlan plan{problem.from,
                          problem.to,
                          shape.batch.turns() * matrix_bytes / word,
                          problem.conjugate,
                          SmallDivisor(shape.rows),
                          SmallDivisor(shape.columns)};
  const int64_t round_bytes = max<int64_t>(1, copy_threads * vector_bytes / period_bytes) * period_bytes;
  plan.round_words = static_cast<int>(round_bytes / word);
  const int64_t bytes = max<int64_t>(1, block_bytes / round_bytes) * round_bytes;
  plan.block_words = static_cast<int>(bytes / word);
  plan.grid = {ceil_div(plan.words, plan.block_words), copy_threads, static_cast<int>(bytes) + vector_bytes};
  return plan;
}

}  // namespace rowcol
