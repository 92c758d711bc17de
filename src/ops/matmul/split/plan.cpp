#include "ops/matmul/split/plan.hpp"

namespace rowcol::split {
namespace {

// Below this, cuBLAS's sums are so short that its error is no larger than the split's.
constexpr int64_t least_depth = 256;

// Measured on an H200, and scaled to other Hopper cards by their float32 peak.
constexpr double launch_seconds = 16e-6;
constexpr double split_speedup = 3.5;      // Of the multiply kernel, over that peak.
constexpr double steps_per_tile_lost = 4;  // To filling the pipeline and writing the results.
constexpr double bytes_per_second = 3e12;
constexpr double vendor_launch_seconds = 8e-6;
constexpr double vendor_efficiency = 0.78;

bool pays(const RealProduct<float>& product, const gpu::Facts& facts) {
  Round round{product};
  lay_out(round, nullptr);
  const auto waves = static_cast<double>(ceil_div(round.tiles(), facts.multiprocessors));
  const double wave_flops = 2.0 * panel_rows * panel_rows * step_depth * (round.steps + steps_per_tile_lost) *
                            facts.multiprocessors;
  const double bytes_moved =
      3.0 * static_cast<double>(round.left.count + round.right.count) * round.steps * step_bytes;
  const double seconds = launch_seconds + waves * wave_flops / (split_speedup * facts.float32_flops) +
                         bytes_moved / bytes_per_second;
  const double flops = 2.0 * static_cast<double>(product.matrices * product.left.rows * product.right.rows) *
                       static_cast<double>(product.depth);
  return seconds < vendor_launch_seconds + flops / (vendor_efficiency * facts.float32_flops);
}

}  // namespace

int64_t workspace_bytes(const RealProduct<float>& product, const Chunk& chunk) {
  Round round{part_of(product, {}, chunk)};
  return lay_out(round, nullptr).bytes;
}

RealProduct<float> part_of(const RealProduct<float>& product, const Chunk& first, const Chunk& size) {
  RealProduct<float> part = product;
  part.left = product.left.part(first.matrices, first.left_rows, size.left_rows);
  part.right = product.right.part(first.matrices, first.right_rows, size.right_rows);
  part.matrices = least(size.matrices, product.matrices - first.matrices);
  part.c = product.result_row(first.matrices, first.left_rows) + first.right_rows;
  return part;
}

WorkspaceSize lay_out(Round& round, void* workspace) {
  const RealProduct<float>& product = round.product;
  round.steps = static_cast<int>(ceil_div(product.depth, step_depth));
  int64_t used = 0;
  const auto take = [&]<class T>(T*& pointer, int64_t count) {
    pointer = workspace == nullptr ? nullptr : static_cast<T*>(advance(workspace, used));
    used += round_up(count * int64_t{sizeof(T)}, 1024);
  };
  const auto lay_out_summaries = [&](Panels& panels, const Factor<float>& factor, int64_t multiple) {
    panels.per_matrix = round_up(ceil_div(factor.rows, panel_rows), multiple);
    panels.count = panels.per_matrix * (factor.batch_stride == 0 ? 1 : product.matrices);
    take(panels.rows, panels.count * panel_rows);
    take(panels.imprecise, panels.count * panel_rows);
    take(panels.doubts, panels.count);
  };
  take(round.repaired_tiles, 1);
  lay_out_summaries(round.left, product.left, pair_size);
  lay_out_summaries(round.right, product.right, 1);
  const int64_t cleared_bytes = used;
  take(round.marks, round.tiles() * strips_per_tile);
  for (Panels* panels : {&round.left, &round.right})
    take(panels->tiles, panels->count * round.steps * step_bytes);
  return {cleared_bytes, used};
}

std::optional<Chunk> plan_chunks(const RealProduct<float>& product, int64_t budget, const gpu::Facts& facts) {
  constexpr int64_t unit = int64_t{panel_rows} * pair_size;
  if (product.depth < least_depth || product.depth > budget / (4 * unit)) return std::nullopt;
  Chunk chunk{product.matrices, product.left.rows, product.right.rows};
  while (workspace_bytes(product, chunk) > budget) {
    int64_t& longer = chunk.left_rows > chunk.right_rows ? chunk.left_rows : chunk.right_rows;
    if (chunk.matrices > 1) {
      chunk.matrices = ceil_div(chunk.matrices, 2);
    } else if (longer > unit) {
      longer = round_up(ceil_div(longer, 2), unit);
    } else {
      return std::nullopt;
    }
  }
  if (!pays(part_of(product, {}, chunk), facts)) return std::nullopt;
  return chunk;
}

}  // namespace rowcol::split
